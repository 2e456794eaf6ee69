"""vs_1_1 assembly text to a shader."""

import re
from collections.abc import Mapping, Sequence

from oldbones.d3d.c.expressions import Evaluator, real
from oldbones.d3d.c.includes import Includes
from oldbones.d3d.c.lexer import Cursor, Token
from oldbones.d3d.c.preprocessor import Preprocessor
from oldbones.d3d.elements import Semantic, Usage
from oldbones.d3d.vs.program import (
    FOG,
    MOST_REGISTER_NUMBER,
    POINT_SIZE,
    PREFIXES,
    RASTER_NAMES,
    XYZW,
    Bank,
    Components,
    Instruction,
    Op,
    Register,
    Shader,
    Source,
    Target,
    Vector,
    unsupported_model,
)
from oldbones.errors import OldbonesError

_VERSION = re.compile(r"(x?[vp]s)[._]([0-9])[._]([0-9a-z]{1,2})")
_BANKS = {prefix.lower(): bank for bank, prefix in PREFIXES.items()}
_RASTER = {name.lower(): Register(Bank.RASTER, number) for number, name in enumerate(RASTER_NAMES)}
_NUMBERED = re.compile(r"([a-z]+)([0-9]{0,9})")


class NotAssemblyError(OldbonesError):
    """The text does not start with a shader's version."""


def assemble(
    text: str, origin: str = "shader", defines: Mapping[str, object] | None = None, includes: Includes | None = None
) -> Shader:
    """Either Direct3D's spelling is read. The limits of the hardware are not checked here: see `check_shader`."""
    return _parse(Preprocessor(includes, defines, assembly=True).run(text, origin), origin)


def _version_name(tokens: Sequence[Token]) -> str | None:
    """The version that these tokens start with, spelled as `vs_1_1`."""
    text = "".join(token.text for token in tokens[: _version_length(tokens)])
    return "_".join(match.groups()) if (match := _VERSION.fullmatch(text.lower())) else None


def _parse(tokens: Sequence[Token], origin: str) -> Shader:
    """Line ends mean nothing, so a macro may hold several instructions."""
    cursor = Cursor(tokens, Token("", origin, 1))
    version = _version_name(tokens)
    if version is None:
        raise NotAssemblyError(
            f"{cursor.peek().where}: expected a version such as vs_1_1, but found {cursor.peek().quoted}. "
            "HLSL must be compiled first, as with fxc /T vs_1_1"
        )
    if version not in ("vs_1_0", "vs_1_1"):
        raise unsupported_model(cursor.peek().where, version)
    cursor.position = _version_length(tokens)

    instructions: list[Instruction] = []
    inputs: dict[int, Semantic] = {}
    constants: dict[int, Vector] = {}
    while cursor:
        word = cursor.take()
        if word.text.lower() == "def":
            number = _whole_register(cursor, Bank.CONSTANT)
            constants[number] = tuple(real(_after_comma(cursor)) for _ in XYZW)
        elif word.text.lower().startswith("dcl_"):
            number = _whole_register(cursor, Bank.INPUT)
            if inputs.setdefault(number, _semantic(word)) != _semantic(word):
                raise word.error(f"v{number} is declared twice")
        else:
            instructions.append(_instruction(word, cursor))
    return Shader(tuple(instructions), inputs, constants, int(version[-1]), origin)


def _version_length(tokens: Sequence[Token]) -> int:
    """`vs_1_1` is one token, and `vs.1.1` two."""
    return 2 if tokens and "_" not in tokens[0].text else 1


def _after_comma(cursor: Cursor) -> Cursor:
    cursor.expect(",")
    return cursor


def _semantic(word: Token) -> Semantic:
    match = _NUMBERED.fullmatch(word.text.lower().removeprefix("dcl_"))
    if not match or match[1].upper() not in Usage.__members__ or int(match[2] or 0) > 15:
        raise word.error(f"{word.quoted} does not name a usage with an index from 0 to 15")
    return Semantic(Usage[match[1].upper()], int(match[2] or 0))


def _instruction(word: Token, cursor: Cursor) -> Instruction:
    op = Op.__members__.get(word.text.upper())
    if op is None:
        raise word.error(f"{word.quoted} is not a vs_1_1 instruction")
    if op is Op.NOP:
        return Instruction(op, where=word.where)
    target = _target(cursor)
    return Instruction(op, target, tuple(_source(_after_comma(cursor)) for _ in range(op.sources)), word.where)


def _whole_register(cursor: Cursor, bank: Bank) -> int:
    first = cursor.peek()
    register = _target(cursor).register
    if register.bank is not bank:
        raise first.error(f"expected a {PREFIXES[bank]} register, but found {first.quoted}")
    return register.number


def _target(cursor: Cursor) -> Target:
    first = cursor.peek()
    register, relative = _register(cursor)
    mask = _components(cursor)
    if relative:
        raise first.error("a0 cannot choose the register that is written")
    if list(mask) != sorted(set(mask)):
        raise first.error(f"the write mask of {register} must name each component once, in the order xyzw")
    return Target(register, XYZW if register in (FOG, POINT_SIZE) and 0 in mask else mask)  # those two are scalars


def _source(cursor: Cursor) -> Source:
    negated = False
    while cursor.peek().text in ("-", "+"):
        negated ^= cursor.take().text == "-"
    register, relative = _register(cursor)
    swizzle = _components(cursor)
    return Source(register, (swizzle + swizzle[-1:] * 3)[:4], negated, relative)


def _components(cursor: Cursor) -> Components:
    if not cursor.skip("."):
        return XYZW
    word = cursor.take()
    letters = word.text.lower()
    for names in ("xyzw", "rgba"):
        if 1 <= len(letters) <= 4 and set(letters) <= set(names):
            return tuple(map(names.index, letters))
    raise word.error(f"expected up to four of x, y, z and w, but found {word.quoted}")


def _register(cursor: Cursor) -> tuple[Register, bool]:
    """A register as `c9`, `c[9]`, `c[a0.x + 9]` or `c9[a0.x]`, and whether a0 is added."""
    word = cursor.take()
    if word.text.lower() in _RASTER:
        return _RASTER[word.text.lower()], False
    match = _NUMBERED.fullmatch(word.text.lower())
    if not match or match[1] not in _BANKS or not (match[2] or cursor.peek().text == "["):
        raise word.error(f"expected a register, but found {word.quoted}")
    offset, relative = _index(cursor.bracketed(), word) if cursor.peek().text == "[" else (0, False)
    number = int(match[2] or 0) + offset
    if not 0 <= number <= MOST_REGISTER_NUMBER:
        raise word.error(f"there is no register {match[1]}{number}")
    return Register(_BANKS[match[1]], number), relative


def _index(tokens: list[Token], anchor: Token) -> tuple[int, bool]:
    """The constant part of what is in square brackets, and whether a0.x is added to it."""
    for position, token in enumerate(tokens):
        if token.text.lower() == "a0":
            before, address, after = tokens[:position], tokens[position : position + 3], tokens[position + 3 :]
            if "".join(part.text for part in address).lower() != "a0.x":
                raise token.error("only a0.x can index constants")
            at_zero, at_one, at_many = (
                Evaluator().value([*before, token._replace(text=value), *after], anchor) for value in ("0", "1", "97")
            )
            if (at_one, at_many) != (at_zero + 1, at_zero + 97):
                raise token.error("a0.x can only be added to a constant's number")
            return at_zero, True
    return Evaluator().value(tokens, anchor), False
