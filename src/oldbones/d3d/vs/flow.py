"""What flows where in a shader. vs_1_1 has no branches, so one pass in either direction tells all."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from typing import NamedTuple

from oldbones.d3d.vs.program import A0, Bank, Op, Register, Shader, Target

_COMPARISONS = (Op.SLT, Op.SGE)


class Origins(NamedTuple):
    """What an instruction's result is computed from."""

    inputs: set[int]
    constants: set[int]  # those that the program sets, and not the shader's own
    subtracts: bool  # something on the way can make it negative


def addresses(shader: Shader) -> Iterator[Origins]:
    """Of each value that a0 is given."""
    numbered = enumerate(shader.instructions)
    return (_origins(shader, at) for at, each in numbered if each.target and each.target.register == A0)


def comparisons(shader: Shader) -> Iterator[Origins]:
    return (_origins(shader, at) for at, each in enumerate(shader.instructions) if each.op in _COMPARISONS)


def first_indexed(shader: Shader, signed_inputs: Collection[int]) -> int | None:
    """The lowest constant that a0 can reach, given that the program's own constants do not make it negative."""
    sources = (source for instruction in shader.instructions for source in instruction.sources)
    bases = [source.register.number for source in sources if source.relative]
    if not bases:
        return None
    goes_down = any(each.subtracts or not each.inputs.isdisjoint(signed_inputs) for each in addresses(shader))
    return 0 if goes_down else min(bases)


def _origins(shader: Shader, last: int) -> Origins:
    inputs, constants, subtracts = set(), set(), False
    needed: set[tuple[Register, int]] = set()
    for at in range(last, -1, -1):
        instruction = shader.instructions[at]
        if instruction.target is None:
            continue
        register = instruction.target.register
        parts = tuple(part for part in instruction.written if at == last or (register, part) in needed)
        if not parts:
            continue
        needed -= {(register, part) for part in parts}
        subtracts |= instruction.op in (Op.SUB, Op.LOG, Op.LOGP)
        for source, read in replace(instruction, target=Target(register, parts)).reads():
            bank, number = source.register
            subtracts |= source.negated
            needed |= {(source.register, part) for part in read}
            if bank is Bank.INPUT:
                inputs.add(number)
            elif bank is Bank.CONSTANT and number in shader.constants and not source.relative:
                subtracts |= any(shader.constants[number][part] < 0 for part in read)
            elif bank is Bank.CONSTANT:
                constants.add(number)
    return Origins(inputs, constants, subtracts)


def idle_temporaries(shader: Shader, first: int, last: int, count: int) -> list[int]:
    """Those that hold nothing of use from instruction `first` to `last`. Any that it never uses come first."""
    used = {each.target.register for each in shader.instructions if each.target}
    busy = {each.target.register for each in shader.instructions[first : last + 1] if each.target}
    overwritten: set[tuple[Register, int]] = set()
    for instruction in shader.instructions[first:]:
        for source, parts in instruction.reads():
            if any((source.register, part) not in overwritten for part in parts):
                busy.add(source.register)
        if instruction.target:
            overwritten |= {(instruction.target.register, part) for part in instruction.written}
    idle = [number for number in reversed(range(count)) if Register(Bank.TEMPORARY, number) not in busy]
    return sorted(idle, key=lambda number: Register(Bank.TEMPORARY, number) in used)
