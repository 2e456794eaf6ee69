"""What is asked of a conversion."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, TypedDict

from oldbones.d3d.declaration import Declaration
from oldbones.d3d.tokens import MOST_VERTEX_BYTES
from oldbones.d3d.vs.rules import CONSTANTS, MOST_CONSTANTS
from oldbones.errors import UsageError

type Strategy = Literal["compact", "widen"]


class OptionValues(TypedDict, total=False):
    """The fields of `Options`, as keywords."""

    strategy: Strategy
    ubyte4: bool
    fixed_function: bool
    strides: int | Mapping[int, int] | None
    constants: int
    palette: Sequence[int] | None
    reserved: Sequence[int]


@dataclass(frozen=True, kw_only=True)
class Options:
    strategy: Strategy = "compact"  # keep the data small and fix it up in the shader, or widen it to floats
    ubyte4: bool = True  # False for a device with D3DVTXPCAPS_NO_VSDT_UBYTE4
    fixed_function: bool = False  # repack to meet its rules
    strides: int | Mapping[int, int] | None = None  # of the original streams, where they are padded
    constants: int = CONSTANTS  # the device's MaxVertexShaderConst
    palette: Sequence[int] | None = None  # the constants that a0 can reach, where the caller knows
    reserved: Sequence[int] = ()  # constants that the program keeps for other shaders

    def __post_init__(self) -> None:
        if self.strategy not in ("compact", "widen"):
            raise UsageError(f"the strategy must be 'compact' or 'widen', not {self.strategy!r}")
        if not CONSTANTS <= self.constants <= MOST_CONSTANTS:
            raise UsageError(f"a device has {CONSTANTS} to {MOST_CONSTANTS} constants, not {self.constants}")

    def original_strides(self, declaration: Declaration) -> dict[int, int]:
        least = declaration.strides
        given = {} if self.strides is None else self.strides
        if not isinstance(given, Mapping):
            if len(least) > 1:
                raise UsageError(f"the declaration has the streams {list(least)}: give each stride with its number")
            given = {min(least): given}
        for stream, stride in given.items():
            if stream not in least:
                raise UsageError(f"a stride is given for stream {stream}, but the declaration has only {list(least)}")
            if not least[stream] <= stride <= MOST_VERTEX_BYTES:
                raise UsageError(
                    f"the stride of stream {stream} must be from {least[stream]} to {MOST_VERTEX_BYTES}, not {stride}"
                )
        return least | dict(given)
