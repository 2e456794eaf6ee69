"""A conversion as data for JSON, and as the files that a program needs."""

import json
import math
from collections.abc import Buffer
from itertools import batched
from typing import Any

from oldbones.d3d.converting.comparing import Check
from oldbones.d3d.converting.conversion import Conversion, Input
from oldbones.d3d.converting.upgrade import Upgrade
from oldbones.d3d.declaration import elements_bytes
from oldbones.d3d.elements import Element
from oldbones.d3d.fvf import fvf_source
from oldbones.d3d.words import Words, c_array, pack

type Result = Conversion | Upgrade


def conversion_report(result: Result, as_fvf: bool = False) -> dict[str, Any]:
    """What `oldbones decl --json` prints."""
    return {
        "to": "fvf" if as_fvf else "d3d8" if isinstance(result, Conversion) else "d3d9",
        **(_d3d8(result) if isinstance(result, Conversion) else _d3d9(result)),
        "source": result.source,
        "fvf": result.fvf,
        "strides": {str(stream): stride for stream, stride in result.strides.items()},
        "shader": _shader(result),
        "changes": list(result.changes),
        "warnings": [{"kind": notice.kind.value, "message": notice.message} for notice in result.notices],
        "check": _check(result.check),
    }


def _header(result: Result) -> str:
    """C source with everything that creating and binding the shader takes."""
    name = result.original.name
    parts = [result.source] if result.source else []
    if result.bytecode:
        rows = batched(_words(result.bytecode), 6, strict=False)
        parts.append(c_array("DWORD", f"{name}_shader", (" ".join(f"0x{word:08X}," for word in row) for row in rows)))
    defines = [f"#define {name}_stride{stream} {stride}\n" for stream, stride in result.strides.items()]
    defines += [] if result.fvf is None else [f"#define {name}_fvf ({fvf_source(result.fvf)})\n"]
    return "\n".join([*parts, "".join(defines)])


def conversion_files(result: Result, as_fvf: bool = False) -> dict[str, Buffer]:
    """What `oldbones decl -o` writes, by name."""
    contents: dict[str, Buffer] = {"declaration.h": _header(result).encode()}
    if binary := pack(result.tokens) if isinstance(result, Conversion) else elements_bytes(result.elements):
        contents["declaration.bin"] = binary
    if result.assembly and result.bytecode:
        contents |= {"shader.vsh": result.assembly.encode(), "shader.vso": result.bytecode}
    if isinstance(result, Conversion):
        contents |= {f"stream{stream}.bin": rows.reshape(-1).data for stream, rows in result.buffers.items()}
    return contents | {"report.json": json.dumps(conversion_report(result, as_fvf), indent=2).encode() + b"\n"}


def _d3d8(conversion: Conversion) -> dict[str, Any]:
    constants = conversion.declaration.constants if conversion.declaration else {}
    return {
        "tokens": conversion.tokens,
        "registers": list(map(_input, conversion.inputs)),
        "constants": {str(number): list(values) for number, values in sorted(constants.items())},
        "fixed_function": conversion.fixed_function,
        "original_strides": {str(stream): stride for stream, stride in conversion.original_strides.items()},
        "repacked": [number for number, stream in conversion.streams.items() if not stream.untouched],
    }


def _d3d9(upgrade: Upgrade) -> dict[str, Any]:
    return {"elements": list(map(_element, upgrade.elements))}


def _input(each: Input) -> dict[str, Any]:
    fixup = each.route.fixup._asdict() | {"swizzle": list(each.route.fixup.swizzle)} if each.route.fixup else None
    return {"register": each.register, **_element(each.after), "original": _element(each.before), "fixup": fixup}


def _element(element: Element) -> dict[str, Any]:
    return element._asdict() | {"type": element.type.name, "method": element.method.name, "usage": element.usage.name}


def _shader(result: Result) -> dict[str, Any] | None:
    if not (result.shader and result.bytecode):
        return None
    return {"assembly": result.assembly, "bytecode": _words(result.bytecode), "slots": result.shader.slots}


def _check(check: Check) -> dict[str, Any]:
    """JSON has no infinity."""
    infinite = [name for name in ("difference", "relative") if math.isinf(getattr(check, name))]
    return check._asdict() | dict.fromkeys(infinite)


def _words(data: bytes) -> list[int]:
    return list(Words(data, "bytecode").take_many(len(data) // 4))
