"""A shader to and from its tokens, as d3d8types.h and d3d9types.h lay them out."""

from collections.abc import Buffer

from oldbones.d3d.elements import Semantic, Usage
from oldbones.d3d.vs.program import (
    RASTER_NAMES,
    XYZW,
    Bank,
    Instruction,
    Op,
    Register,
    Shader,
    Source,
    Target,
    Vector,
    unsupported_model,
)
from oldbones.d3d.words import Words, float_words, pack

_VERTEX_SHADER, _PIXEL_SHADER = 0xFFFE, 0xFFFF
_DCL, _DEF, _COMMENT, _END = 0x1F, 0x51, 0xFFFE, 0xFFFF
_PARAMETER = 1 << 31
_RELATIVE = 1 << 13
_NEGATED = 1 << 24
_OPS = {op.code: op for op in Op}


def is_bytecode(data: bytes) -> bool:
    return data[2:4] in (b"\xfe\xff", b"\xff\xff") or data.startswith(b"DXBC")


def to_bytecode(shader: Shader) -> bytes:
    words = [_VERTEX_SHADER << 16 | 0x100 | shader.minor_version]
    for number, (usage, index) in shader.inputs.items():
        words += [_DCL, _PARAMETER | index << 16 | usage, _target_word(Target(Register(Bank.INPUT, number)))]
    for number, values in shader.constants.items():
        words += [_DEF, _target_word(Target(Register(Bank.CONSTANT, number))), *float_words(values)]
    for instruction in shader.instructions:
        words.append(instruction.op.code)
        if instruction.target:
            words += [_target_word(instruction.target), *map(_source_word, instruction.sources)]
    return pack([*words, _END])


def from_bytecode(data: Buffer, origin: str = "shader") -> Shader:
    """Version 1 stores no lengths, and a float may look like any token, so the tokens are walked in order."""
    if bytes(data).startswith(b"DXBC"):
        raise unsupported_model(origin, "a shader for Direct3D 10 or later (vs_4_0 and up)")
    words = Words(data, origin)
    minor_version = _minor_version(words)
    instructions: list[Instruction] = []
    inputs: dict[int, Semantic] = {}
    constants: dict[int, Vector] = {}
    while (word := words.take()) != _END:
        if word & 0xFFFF == _COMMENT:
            words.take_many(word >> 16 & 0x7FFF)
        elif word == _DCL:
            semantic = _semantic(words)
            if inputs.setdefault(number := _whole_register(words, Bank.INPUT), semantic) != semantic:
                raise words.error(f"v{number} is declared twice")
        elif word == _DEF:
            number = _whole_register(words, Bank.CONSTANT)
            constants[number] = words.take_vector()
        else:
            instructions.append(_instruction(word, words))
    return Shader(tuple(instructions), inputs, constants, minor_version, origin)


def _register_bits(register: Register) -> int:
    return _PARAMETER | register.bank << 28 | register.number


def _target_word(target: Target) -> int:
    return _register_bits(target.register) | sum(1 << (16 + part) for part in target.mask)


def _source_word(source: Source) -> int:
    swizzle = sum(part << (16 + 2 * lane) for lane, part in enumerate(source.swizzle))
    return _register_bits(source.register) | swizzle | source.negated * _NEGATED | source.relative * _RELATIVE


def _minor_version(words: Words) -> int:
    word = words.take()
    kind, major, minor = word >> 16, word >> 8 & 0xFF, word & 0xFF
    if kind not in (_VERTEX_SHADER, _PIXEL_SHADER):
        raise words.error(f"0x{word:08X} is not a shader's version")
    if kind == _PIXEL_SHADER or major != 1 or minor > 1:
        ending = "sw" if minor == 0xFF else "x" if (major, minor) == (2, 1) else minor
        raise unsupported_model(words.origin, f"{'ps' if kind == _PIXEL_SHADER else 'vs'}_{major}_{ending}")
    return minor


def _semantic(words: Words) -> Semantic:
    word = words.take()
    if word & 0x1F not in Usage:
        raise words.error(f"there is no usage {word & 0x1F}")
    return Semantic(Usage(word & 0x1F), word >> 16 & 0xF)


def _instruction(word: int, words: Words) -> Instruction:
    where = words.where
    if word not in _OPS:
        raise words.error(f"0x{word:08X} is not a vs_1_1 instruction")
    op = _OPS[word]
    if op is Op.NOP:
        return Instruction(op, where=where)
    return Instruction(op, _target(words), tuple(_source(words) for _ in range(op.sources)), where)


def _register(word: int, words: Words) -> Register:
    bank, number = word >> 28 & 7, word & 0x7FF
    if bank not in Bank or (bank == Bank.RASTER and number >= len(RASTER_NAMES)):
        raise words.error(f"0x{word:08X} is not a vs_1_1 register")
    return Register(Bank(bank), number)


def _whole_register(words: Words, bank: Bank) -> int:
    register = _target(words).register
    if register.bank is not bank:
        raise words.error(f"{register} is the wrong kind of register here")
    return register.number


def _target(words: Words) -> Target:
    word = words.take()
    target = Target(_register(word, words), tuple(part for part in XYZW if word >> (16 + part) & 1))
    if _target_word(target) != word or not target.mask:
        raise words.error(f"0x{word:08X} is not a vs_1_1 destination")
    return target


def _source(words: Words) -> Source:
    word = words.take()
    swizzle = tuple(word >> (16 + 2 * lane) & 3 for lane in XYZW)
    source = Source(_register(word, words), swizzle, bool(word & _NEGATED), bool(word & _RELATIVE))
    if _source_word(source) != word:
        raise words.error(f"0x{word:08X} is not a vs_1_1 source")
    return source
