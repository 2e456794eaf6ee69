"""The records as JSON, and as a C header."""

import re
from enum import Enum
from math import isnan
from typing import Any

import numpy as np

from oldbones.d3d.planning import Blending
from oldbones.d3d.states import RenderState, StageState, TextureOp, VertexBlend
from oldbones.export.d3d8 import records
from oldbones.export.floats import LARGEST

TYPES_HEADER = "oldbones_d3d8.h"

_PREFIXES = {RenderState: "D3DRS_", StageState: "D3DTSS_", TextureOp: "D3DTOP_", Blending: "OB_"}
_NOT_PLAIN = re.compile(rb"[^A-Za-z0-9 _.,:()+=-]")
_LONGEST_SYMBOL = 40


def as_json(value: Any) -> Any:
    if isinstance(value, float):
        return float(_shortest(value))
    if isinstance(value, list | tuple):
        items = list(map(as_json, value))
        return dict(zip(value._fields, items, strict=True)) if hasattr(value, "_fields") else items
    if isinstance(value, dict):
        return {_constant(state): int(setting) for state, setting in value.items()}
    return value


def as_header(model: records.Model) -> str:
    """The model's own name reaches C only as a string, and as the letters and digits of one symbol."""
    symbol = "ob_model_" + "_".join(re.findall("[a-z0-9]+", model.name.lower()))[:_LONGEST_SYMBOL]
    tables = _Tables(symbol)
    whole = tables.initializer(model, ",\n    ")
    return "\n".join(
        [
            "/* A model ported by oldbones. */",
            f"#ifndef {symbol.upper()}_H\n#define {symbol.upper()}_H\n",
            f'#include "{TYPES_HEADER}"\n',
            *tables.definitions,
            f"static const ObModel {symbol} = {whole};\n",
            f"#ifndef OB_MODEL\n#define OB_MODEL {symbol} /* the first model that is included */\n#endif\n",
            "#endif\n",
        ]
    )


class _Tables:
    """C89 has no literals for arrays, so each list becomes a named one. Equal lists share it."""

    def __init__(self, symbol: str) -> None:
        self._symbol = symbol
        self._names: dict[tuple[str, str], str] = {}
        self.definitions: list[str] = []

    def initializer(self, record: Any, separator: str = ", ") -> str:
        return "{" + separator.join(map(self._value, record, record._fields, strict=True)) + "}"

    def _value(self, value: Any, field: str) -> str:
        if not isinstance(value, list | tuple | dict):
            return _scalar(value)
        if hasattr(value, "_fields"):
            return self.initializer(value)
        if isinstance(value, tuple):
            return "{" + ", ".join(f"{_shortest(each)}f" for each in value) + "}"
        if isinstance(value, dict):
            return self._array("ObState", field, [f"{{{_constant(key)}, {_scalar(value[key])}}}" for key in value])
        if isinstance(value, records.Words):
            return self._array("DWORD", field, [f"0x{word:08X}" for word in value], in_a_row=8)
        if value and hasattr(value[0], "_fields"):
            return self._array(f"Ob{type(value[0]).__name__}", field, [self.initializer(each) for each in value])
        return self._array("int", field, [_scalar(each) for each in value], in_a_row=20)

    def _array(self, kind: str, field: str, items: list[str], in_a_row: int = 1) -> str:
        if not items:
            return "0, 0"
        body = ",\n    ".join(", ".join(items[start : start + in_a_row]) for start in range(0, len(items), in_a_row))
        if (kind, body) not in self._names:
            name = self._names[kind, body] = f"{self._symbol}_{field}{len(self._names)}"
            self.definitions.append(f"static const {kind} {name}[] = {{\n    {body}\n}};\n")
        return f"{len(items)}, {self._names[kind, body]}"


def _scalar(value: Any) -> str:
    if type(value) in _PREFIXES:
        return _constant(value)
    if isinstance(value, VertexBlend):
        return value.constant
    if isinstance(value, str):
        escaped = _NOT_PLAIN.sub(lambda match: b"\\%03o" % match[0][0], value.encode(errors="replace"))
        return f'"{escaped.decode()}"'
    if isinstance(value, float):
        return f"{_shortest(value)}f"
    return "-1" if value is None else f"0x{value:X}" if value > 0xFFFFFF else str(int(value))


def _constant(member: Enum) -> str:
    return _PREFIXES[type(member)] + member.name


def _shortest(value: float) -> str:
    """The fewest digits that give the same float32."""
    return str(np.float32(max(-LARGEST, min(value, LARGEST)))) if value and not isnan(value) else "0.0"
