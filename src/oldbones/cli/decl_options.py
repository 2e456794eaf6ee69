"""The options of `oldbones decl`."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from cyclopts import Parameter

from oldbones.errors import UsageError

if TYPE_CHECKING:
    from oldbones.d3d import Declaration
    from oldbones.d3d.converting.options import OptionValues


@Parameter(name="*", group="The Direct3D 8 device and its data")
@dataclass(frozen=True)
class DeviceOptions:
    strategy: Literal["compact", "widen"] = "compact"
    "For the types that Direct3D 8 lacks: keep the data small and fix it up in the shader, or widen it to floats."

    no_ubyte4: Annotated[bool, Parameter(name="--no-ubyte4")] = False
    "The device lacks UBYTE4, as the GeForce 3 does."

    fixed_function: bool = False
    "Repack to meet the rules of the fixed-function pipeline."

    stride: Annotated[Sequence[str], Parameter(metavar="BYTES")] = ()
    "The size of the original vertices, if they are padded. Repeat it for each stream in order, or give STREAM=BYTES."

    constants: Annotated[int, Parameter(metavar="N")] = 96
    "The device's MaxVertexShaderConst."

    palette: Annotated[str | None, Parameter(metavar="RANGES")] = None
    "The constants that the shader reaches through a0, as 9-68. By default, all from its lowest base up."

    reserve: Annotated[str | None, Parameter(metavar="RANGES")] = None
    "Constants that fix-ups must leave alone, as 90-95,12."

    def values(self, declaration: Declaration) -> OptionValues:
        strides = by_stream(self.stride, declaration, "--stride")
        if wrong := [text for text in strides.values() if not re.fullmatch("[0-9]{1,9}", text)]:
            raise UsageError(f"--stride: {wrong[0]!r} is not a number of bytes")
        return {
            "strategy": self.strategy,
            "ubyte4": not self.no_ubyte4,
            "fixed_function": self.fixed_function,
            "strides": {stream: int(text) for stream, text in strides.items()},
            "constants": self.constants,
            "palette": None if self.palette is None else _registers(self.palette, "--palette"),
            "reserved": () if self.reserve is None else _registers(self.reserve, "--reserve"),
        }


@Parameter(name="*", group="Reading source text")
@dataclass(frozen=True)
class SourceOptions:
    name: Annotated[str | None, Parameter(metavar="NAME|LINE")] = None
    "The array or FVF to convert, by name or line, where the file has several."

    define: Annotated[Sequence[str], Parameter(alias="-D", metavar="MACRO")] = ()
    "A macro, as NAME or NAME=VALUE. Repeatable."

    include: Annotated[Sequence[Path], Parameter(alias=("-I", "--data"), metavar="DIR")] = ()
    "Another folder for #include to look in. Repeatable."

    def defines(self) -> dict[str, str]:
        pairs = (text.partition("=") for text in self.define)
        return {name: value if equals else "1" for name, equals, value in pairs}


def by_stream(texts: Sequence[str], declaration: Declaration, option: str) -> dict[int, str]:
    """Values given as STREAM=VALUE, or else for the declaration's streams in order."""
    numbered = [match for text in texts if (match := re.fullmatch("([0-9]{1,9})=(.+)", text))]
    values = {int(match[1]): match[2] for match in numbered} or dict(zip(declaration.strides, texts, strict=False))
    if len(values) < len(texts):
        streams = list(declaration.strides)
        raise UsageError(f"{option}: give at most one for each of the streams {streams}, all with STREAM= or none")
    return values


def _registers(text: str, option: str) -> list[int]:
    numbers: list[int] = []
    for part in text.split(","):
        match = re.fullmatch("c?([0-9]{1,3})(?:-c?([0-9]{1,3}))?", part.strip())
        if not match or int(match[2] or match[1]) < int(match[1]):
            raise UsageError(f"{option}: {part!r} is not a constant or a range of them, such as 9-68")
        numbers += range(int(match[1]), int(match[2] or match[1]) + 1)
    return numbers
