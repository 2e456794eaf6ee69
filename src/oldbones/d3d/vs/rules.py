"""What vs_1_1 hardware and the Direct3D 8 runtime demand of a shader."""

from collections.abc import Iterator

from oldbones.d3d.vs.listing import instruction_text, suffix
from oldbones.d3d.vs.program import A0, POSITION, XYZW, Bank, Instruction, Op, Register, Shader, Source
from oldbones.errors import OldbonesError
from oldbones.notices import Kind, Notice

SLOTS = 128
CONSTANTS = 96  # the least that a device may have
MOST_CONSTANTS = 256
TEMPORARIES = 12
INPUTS = 16

_COUNTS = {
    Bank.TEMPORARY: TEMPORARIES,
    Bank.INPUT: INPUTS,
    Bank.ADDRESS: 1,
    Bank.RASTER: 3,
    Bank.COLOR: 2,
    Bank.TEXCOORD: 8,
}
_READABLE = (Bank.TEMPORARY, Bank.INPUT, Bank.CONSTANT)
_PLURALS = {Bank.TEMPORARY: "temporaries", Bank.INPUT: "inputs", Bank.CONSTANT: "constants"}


def check_shader(shader: Shader, constants: int = CONSTANTS) -> list[Notice]:
    """Refuse what cannot run on a device with this many constants. Gives warnings of what is merely undefined."""
    counts = _COUNTS | {Bank.CONSTANT: constants}
    if shader.slots > SLOTS:
        raise OldbonesError(f"{shader.origin}: needs {shader.slots} instruction slots, and vs_1_1 has {SLOTS}")
    declared = [Register(Bank.INPUT, number) for number in shader.inputs]
    for fault in _absent(declared + [Register(Bank.CONSTANT, number) for number in shader.constants], counts):
        raise OldbonesError(f"{shader.origin}: {fault}")
    for instruction in shader.instructions:
        for fault in _faults(instruction, shader, counts):
            raise OldbonesError(f"{_locate(instruction, shader)}: {fault}")
    doubts = dict.fromkeys([*_unwritten_components(shader), *_overwritten_operands(shader)])
    return [Notice(Kind.APPROXIMATED, message) for message in doubts]


def _locate(instruction: Instruction, shader: Shader) -> str:
    return f"{instruction.where or shader.origin}: {instruction_text(instruction)}"


def _absent(registers: list[Register], counts: dict[Bank, int]) -> Iterator[str]:
    for register in registers:
        if register.number >= (count := counts[register.bank]):
            last = Register(register.bank, count - 1)
            fault = f"there is no {register}: the {count} {_PLURALS.get(register.bank, 'of its kind')} end at {last}"
            may_exist = register.bank is Bank.CONSTANT and register.number < MOST_CONSTANTS
            yield f"{fault} (--constants names a device with more)" if may_exist else fault


def _faults(instruction: Instruction, shader: Shader, counts: dict[Bank, int]) -> Iterator[str]:
    if instruction.target is None:
        return
    op, (target, mask) = instruction.op, instruction.target
    yield from _source_faults(instruction)
    yield from _absent([target, *(source.register for source in instruction.operands)], counts)
    if target.bank in (Bank.INPUT, Bank.CONSTANT):
        yield f"{target} cannot be written"
    if target == A0 and shader.minor_version == 0:
        yield "vs_1_0 has no a0: make it vs_1_1"
    if target == A0 and (op is not Op.MOV or mask not in ((0,), XYZW)):
        yield "a0 can be written only by mov a0.x"
    if op is Op.FRC and mask not in ((1,), (0, 1)):
        yield "frc can write only .y or .xy"
    if op.rows and instruction.written != XYZW[: op.rows]:
        yield f"{op} must write {suffix(XYZW[: op.rows]) or '.xyzw'}: use dp{op.columns} for single rows"
    if op.rows and (instruction.sources[1].negated or instruction.sources[1].swizzle != XYZW):
        yield "a matrix cannot be swizzled or negated"


def _source_faults(instruction: Instruction) -> Iterator[str]:
    for source in instruction.sources:
        if source.register.bank not in _READABLE:
            yield f"{source.register} cannot be read"
        if source.relative and source.register.bank is not Bank.CONSTANT:
            yield "a0 can index only constants"
    for bank in (Bank.CONSTANT, Bank.INPUT):
        # Each row of a matrix macro is an instruction of its own, which reads that row and the vector.
        for operands in _steps(instruction):
            if len({(each.register, each.relative) for each in operands if each.register.bank is bank}) > 1:
                yield f"an instruction can read only one of the {_PLURALS[bank]}: mov the other to a temporary first"


def _steps(instruction: Instruction) -> list[tuple[Source, ...]]:
    vector, *rows = instruction.operands
    return [(vector, row) for row in rows] if instruction.op.rows else [instruction.sources]


def _unwritten_components(shader: Shader) -> Iterator[str]:
    """Refuses a register that is used with nothing in it. Shipped games do leave single components unwritten."""
    written: dict[Register, set[int]] = {}
    for instruction in shader.instructions:
        for source, parts in instruction.reads():
            register, needed = (A0, {0}) if source.relative else (source.register, parts)
            if register.bank not in (Bank.TEMPORARY, Bank.ADDRESS) or not needed:
                continue
            if register not in written:
                raise OldbonesError(f"{_locate(instruction, shader)}: {register} is read before it is written")
            if missing := tuple(sorted(needed - written[register])):
                yield (
                    f"{_locate(instruction, shader)}: {register}{suffix(missing)} is read before it is written; "
                    "it is taken as 0, but a device may refuse the shader"
                )
        if instruction.target:
            written.setdefault(instruction.target.register, set()).update(instruction.written)
    if POSITION not in written:
        raise OldbonesError(f"{shader.origin}: never writes oPos, as every vertex shader must")
    if missing := tuple(sorted(set(XYZW) - written[POSITION])):
        yield f"{shader.origin}: oPos{suffix(missing)} is never written; it is taken as 0, but devices differ"


def _overwritten_operands(shader: Shader) -> Iterator[str]:
    for instruction in shader.instructions:
        read = {source.register for source in instruction.operands}
        if instruction.op.rows and instruction.target and instruction.target.register in read:
            yield (
                f"{_locate(instruction, shader)}: a matrix macro should not write a register that it reads; "
                "every row is taken to read the old value, but devices differ"
            )
