"""Assemblers forgive spellings that a device's tokens cannot have. Each is replaced by one that means the same."""

from dataclasses import replace

from oldbones.d3d.vs.program import A0, FOG, POINT_SIZE, Instruction, Op, Shader, Target


def respelled(shader: Shader) -> Shader:
    """In the form that both Direct3D 8 and 9 take."""
    return replace(shader, instructions=tuple(map(_respell, shader.instructions)))


def _respell(instruction: Instruction) -> Instruction:
    op, target, sources = instruction.op, instruction.target, instruction.sources
    if target is None:
        return instruction
    if op is Op.SUB:  # d3d8types.h has this opcode for pixel shaders alone
        op, sources = Op.ADD, (sources[0], sources[1]._replace(negated=not sources[1].negated))
    elif op.is_scalar:
        sources = (sources[0]._replace(swizzle=sources[0].swizzle[3:] * 4),)
    if op.rows or target.register == A0:
        target = Target(target.register, instruction.written)
    elif target.register in (FOG, POINT_SIZE) and instruction.written:
        target = Target(target.register)
    return replace(instruction, op=op, target=target, sources=sources)
