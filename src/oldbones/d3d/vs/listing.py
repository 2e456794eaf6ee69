"""A shader as assembly text that either Direct3D's assembler reads."""

import numpy as np

from oldbones.d3d.vs.program import PREFIXES, XYZW, Components, Instruction, Shader, Source, Vector


def disassemble(shader: Shader) -> str:
    version = f"vs_1_{shader.minor_version}" if shader.inputs else f"vs.1.{shader.minor_version}"
    lines = [version]
    lines += [f"dcl_{usage.name.lower()}{index or ''} v{number}" for number, (usage, index) in shader.inputs.items()]
    lines += [f"def c{number}, {vector_text(values)}" for number, values in shader.constants.items()]
    for instruction in shader.instructions:
        text = instruction_text(instruction)
        lines.append(f"{text:<40} ; {instruction.remark}" if instruction.remark else text)
    return "\n".join(lines) + "\n"


def instruction_text(instruction: Instruction) -> str:
    if instruction.target is None:
        return str(instruction.op)
    target = f"{instruction.target.register}{suffix(instruction.target.mask)}"
    return f"{instruction.op} {', '.join([target, *map(_source_text, instruction.sources)])}"


def vector_text(values: Vector) -> str:
    """The fewest digits that give back each float. No exponents, which some assemblers do not read."""
    return ", ".join(np.format_float_positional(np.float32(value), trim="0") for value in values)


def suffix(components: Components) -> str:
    return "" if components == XYZW else "." + "".join("xyzw"[part] for part in components)


def _source_text(source: Source) -> str:
    bank, number = source.register
    name = f"{PREFIXES.get(bank)}[a0.x + {number}]" if source.relative else str(source.register)
    swizzle = source.swizzle[:1] if len(set(source.swizzle)) == 1 else source.swizzle
    return "-" * source.negated + name + suffix(swizzle)
