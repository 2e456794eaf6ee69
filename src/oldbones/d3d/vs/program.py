"""A vs_1_1 shader as plain records, and the one table of its instructions."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from enum import Enum, IntEnum
from pathlib import Path
from typing import NamedTuple

from oldbones.d3d.elements import Semantic
from oldbones.errors import OldbonesError

type Vector = tuple[float, ...]  # four floats
type Components = tuple[int, ...]  # 0 to 3 for x to w

XYZW: Components = (0, 1, 2, 3)


class Op(Enum):
    """Each instruction's opcode, sources and slots, and for a matrix macro its columns and rows."""

    NOP = 0, 0, 1
    MOV = 1, 1, 1
    ADD = 2, 2, 1
    SUB = 3, 2, 1
    MAD = 4, 3, 1
    MUL = 5, 2, 1
    RCP = 6, 1, 1
    RSQ = 7, 1, 1
    DP3 = 8, 2, 1
    DP4 = 9, 2, 1
    MIN = 10, 2, 1
    MAX = 11, 2, 1
    SLT = 12, 2, 1
    SGE = 13, 2, 1
    EXP = 14, 1, 12  # 10 slots in Direct3D 9's documents, but 12 in those of 8.0
    LOG = 15, 1, 12
    LIT = 16, 1, 1
    DST = 17, 2, 1
    FRC = 19, 1, 3
    M4X4 = 20, 2, 4, 4, 4
    M4X3 = 21, 2, 3, 4, 3
    M3X4 = 22, 2, 4, 3, 4
    M3X3 = 23, 2, 3, 3, 3
    M3X2 = 24, 2, 2, 3, 2
    EXPP = 78, 1, 1
    LOGP = 79, 1, 1

    def __init__(self, code: int, sources: int, slots: int, columns: int = 0, rows: int = 0) -> None:
        self.code, self.sources, self.slots, self.columns, self.rows = code, sources, slots, columns, rows

    def __str__(self) -> str:
        return self.name.lower()

    @property
    def is_scalar(self) -> bool:
        """It reads one component: the last of its source's swizzle."""
        return self in (Op.RCP, Op.RSQ, Op.EXP, Op.LOG, Op.EXPP, Op.LOGP)


class Bank(IntEnum):
    """D3DSPR, the kinds of register."""

    TEMPORARY = 0
    INPUT = 1
    CONSTANT = 2
    ADDRESS = 3
    RASTER = 4
    COLOR = 5
    TEXCOORD = 6


PREFIXES = {
    Bank.TEMPORARY: "r",
    Bank.INPUT: "v",
    Bank.CONSTANT: "c",
    Bank.ADDRESS: "a",
    Bank.COLOR: "oD",
    Bank.TEXCOORD: "oT",
}
RASTER_NAMES = ("oPos", "oFog", "oPts")
MOST_REGISTER_NUMBER = 0x7FF  # what bytecode has room for


class Register(NamedTuple):
    bank: Bank
    number: int

    def __str__(self) -> str:
        return RASTER_NAMES[self.number] if self.bank is Bank.RASTER else f"{PREFIXES[self.bank]}{self.number}"


A0 = Register(Bank.ADDRESS, 0)
POSITION, FOG, POINT_SIZE = (Register(Bank.RASTER, number) for number in range(3))


class Source(NamedTuple):
    register: Register
    swizzle: Components = XYZW
    negated: bool = False
    relative: bool = False  # a0.x is added to the register's number


class Target(NamedTuple):
    register: Register
    mask: Components = XYZW


@dataclass(frozen=True)
class Instruction:
    op: Op
    target: Target | None = None  # only `nop` has none
    sources: tuple[Source, ...] = ()
    where: str = field(default="", compare=False)  # its file and line, for messages
    remark: str = field(default="", compare=False)  # a comment for its listing

    @property
    def written(self) -> Components:
        """The components that it sets: whatever the mask, no more than a matrix has rows or a scalar has room."""
        if self.target is None:
            return ()
        room = 1 if self.target.register in (A0, FOG, POINT_SIZE) else self.op.rows or 4
        return tuple(part for part in self.target.mask if part < room)

    @property
    def operands(self) -> tuple[Source, ...]:
        """Its sources, with a matrix as one for each row."""
        if not self.op.rows:
            return self.sources
        vector, matrix = self.sources
        bank, first = matrix.register
        return vector, *(matrix._replace(register=Register(bank, first + row)) for row in range(self.op.rows))

    def reads(self) -> Iterator[tuple[Source, set[int]]]:
        """Each operand, and the components of its register that affect the result."""
        for position, source in enumerate(self.operands):
            yield source, {source.swizzle[lane] for lane in self._lanes(position)}

    def _lanes(self, position: int) -> Components:
        match self.op:
            case Op.DP3 | Op.DP4:
                return XYZW[: 3 if self.op is Op.DP3 else 4]
            case Op.LIT:
                return (0, 1, 3) if 2 in self.written else (0,) if 1 in self.written else ()
            case Op.DST:
                return tuple(lane for lane in (1, 2 + position) if lane in self.written)
        return (3,) if self.op.is_scalar else XYZW[: self.op.columns] or self.written


@dataclass(frozen=True)
class Shader:
    """Direct3D 9's form has `inputs`, and may have `constants`. Direct3D 8's has neither: its declaration has both."""

    instructions: tuple[Instruction, ...]
    inputs: Mapping[int, Semantic] = field(default_factory=dict)  # dcl, by v register
    constants: Mapping[int, Vector] = field(default_factory=dict)  # def, by c register
    minor_version: int = 1
    origin: str = field(default="shader", compare=False)
    paths: tuple[Path, ...] = field(default=(), compare=False)  # the files that it was read from

    def __hash__(self) -> int:
        return hash(self.instructions)

    @property
    def slots(self) -> int:
        return sum(instruction.op.slots for instruction in self.instructions)

    def numbers_read(self, bank: Bank) -> set[int]:
        """The registers of one bank that it reads by number, without a0."""
        operands = (source for instruction in self.instructions for source in instruction.operands)
        return {source.register.number for source in operands if source.register.bank is bank and not source.relative}


def unsupported_model(where: str, name: str) -> OldbonesError:
    if name.startswith("ps"):
        return OldbonesError(f"{where}: {name} is a pixel shader, and only vertex shaders read declarations")
    return OldbonesError(f"{where}: Direct3D 8 runs nothing later than vs_1_1, and this is {name}: build it for vs_1_1")
