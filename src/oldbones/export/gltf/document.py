"""A glTF file in the making: its JSON, and its one buffer."""

import struct
from base64 import b64encode
from collections import defaultdict
from collections.abc import Buffer, Sequence
from enum import IntEnum
from typing import Any

import numpy as np
import orjson

from oldbones.arrays import Array
from oldbones.errors import OldbonesError

type Json = dict[str, Any]

_COMPONENT_TYPES = {np.uint8: 5121, np.uint16: 5123, np.uint32: 5125, np.float32: 5126}
_ELEMENT_TYPES = {1: "SCALAR", 2: "VEC2", 3: "VEC3", 4: "VEC4", 16: "MAT4"}
_GLB_HEADERS = 28


class Target(IntEnum):
    VERTICES = 34962
    INDICES = 34963


class Document:
    """Values may be NumPy scalars and C-ordered arrays."""

    def __init__(self, origin: str) -> None:
        self.json: Json = {"asset": {"version": "2.0", "generator": "oldbones"}}
        self._origin = origin
        self._pieces: list[Buffer] = []
        self._length = 0
        self._names: dict[str, int] = {}
        self._counts: dict[str, int] = defaultdict(int)

    def add(self, kind: str, *items: Json) -> int:
        """Append to a top-level list, such as "nodes". Returns the index of the first item."""
        return self._append(kind, items, len(items))

    def add_table(self, kind: str, template: str, columns: Sequence[Array]) -> int:
        """As `add`, with an item for each row of numbers. `template` is its JSON, with a `%` field for each column."""
        count = len(columns[0])
        numbers = np.array(columns, object).T.ravel().tolist()
        return self._append(kind, [orjson.Fragment(",".join([template] * count) % tuple(numbers))], count)

    def add_node(self, name: str, parent: int | None, **fields: Any) -> int:
        """A node with no parent is a root of the scene. Names are made unique, as engines bind tracks by them."""
        node = self.add("nodes", {"name": self._unique(plain_text(name)), **fields})
        if parent is None:
            self.json.setdefault("scene", 0)
            self.json.setdefault("scenes", [{"nodes": []}])[0]["nodes"].append(node)
        else:
            self.json["nodes"][parent].setdefault("children", []).append(node)
        return node

    def add_view(self, data: Array | bytes, **fields: Any) -> int:
        piece = data if isinstance(data, bytes) else np.ascontiguousarray(data).data.cast("B")
        view = {"buffer": 0, "byteOffset": self._length, "byteLength": len(piece), **fields}
        padding = -len(piece) % 4
        self._pieces += [piece, bytes(padding)]
        self._length += len(piece) + padding
        return self.add("bufferViews", view)

    def add_accessor(self, rows: Array, **view: Any) -> int:
        """`rows` is (count, width), and gets a view of its own."""
        return self.add("accessors", {"bufferView": self.add_view(rows, **view), "count": len(rows), **layout(rows)})

    def extend(self, owner: Json, extension: str, value: Json) -> None:
        """Give an object an extension, and declare its use. None is ever required."""
        owner.setdefault("extensions", {})[extension] = value
        if extension not in (used := self.json.setdefault("extensionsUsed", [])):
            used.append(extension)

    def as_glb(self) -> bytes:
        text = self._text({})
        padding = b" " * (-len(text) % 4)
        text_length = len(text) + len(padding)
        if _GLB_HEADERS + text_length + self._length >= 1 << 32:
            raise OldbonesError(f"{self._origin}: is past the 4 GB that a GLB can hold; export fewer animations")
        binary = [struct.pack("<I4s", self._length, b"BIN"), *self._pieces] if self._length else []
        length = 20 + text_length + (8 + self._length if binary else 0)
        return b"".join([struct.pack("<4sIII4s", b"glTF", 2, length, text_length, b"JSON"), text, padding, *binary])

    def as_gltf(self) -> bytes:
        """One file, with the buffer in a data URI."""
        return self._text({"uri": "data:application/octet-stream;base64," + b64encode(b"".join(self._pieces)).decode()})

    def _append(self, kind: str, entries: Sequence[object], count: int) -> int:
        if count:  # glTF allows no empty list
            self.json.setdefault(kind, []).extend(entries)
        self._counts[kind] += count
        return self._counts[kind] - count

    def _text(self, buffer: Json) -> bytes:
        buffers = {"buffers": [{"byteLength": self._length, **buffer}]} if self._length else {}
        return orjson.dumps(self.json | buffers, option=orjson.OPT_SERIALIZE_NUMPY)

    def _unique(self, wanted: str) -> str:
        name = wanted
        while name in self._names:
            self._names[wanted] += 1
            name = f"{wanted}_{self._names[wanted]}"
        self._names[name] = 1
        return name


def layout(rows: Array) -> Json:
    """The fields that describe an accessor's elements."""
    return {"componentType": _COMPONENT_TYPES[rows.dtype.type], "type": _ELEMENT_TYPES[rows.shape[1]]}


def plain_text(name: str) -> str:
    """A name that came from a file's path may hold bytes that are no text."""
    return name.encode(errors="replace").decode()
