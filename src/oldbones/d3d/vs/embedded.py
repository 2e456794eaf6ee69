"""A shader's text: plain assembly, or C that holds the shader."""

import re
from collections.abc import Mapping, Sequence
from itertools import groupby

from oldbones.d3d.c.expressions import Evaluator
from oldbones.d3d.c.includes import Includes
from oldbones.d3d.c.lexer import Token, split
from oldbones.d3d.c.outline import Outline
from oldbones.d3d.c.preprocessor import Preprocessor
from oldbones.d3d.vs.assembler import NotAssemblyError, assemble
from oldbones.d3d.vs.bytecode import from_bytecode
from oldbones.d3d.vs.program import Shader
from oldbones.d3d.words import pack
from oldbones.errors import OldbonesError

_QUOTED_VERSION = re.compile(r'"\s*[vp]s[._][0-9][._]', re.IGNORECASE)
_BYTECODE_ARRAY = re.compile(r"\]\s*=\s*\{\s*(0xFFF[EF]|\d+\s*,\s*\d+\s*,\s*25[45]\s*,\s*255\b)", re.IGNORECASE)
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t", "\n": ""}


def parse_shader(text: str, origin: str, defines: Mapping[str, object] | None, includes: Includes) -> Shader:
    try:
        return assemble(text, origin, defines, includes)
    except NotAssemblyError:
        if not (_QUOTED_VERSION.search(text) or _BYTECODE_ARRAY.search(text)):
            raise
    return _from_c(Preprocessor(includes, defines, assembly=False).run(text, origin), origin, defines, includes)


def _from_c(tokens: list[Token], origin: str, defines: Mapping[str, object] | None, includes: Includes) -> Shader:
    """A shader in string literals, as programs hand it to D3DXAssembleShader, or in an array, as fxc /Fh writes it."""
    runs = (list(run) for quoted, run in groupby(tokens, lambda token: token.text.startswith('"')) if quoted)
    texts = [run for run in runs if any(_QUOTED_VERSION.match(token.text) for token in run) and _has_code(run)]
    arrays = [array for array in Outline(tokens).arrays if _BYTECODE_ARRAY.match("]={" + _spell(array.body[:8]))]
    if len(texts) + len(arrays) != 1:
        raise OldbonesError(f"{origin}: holds {len(texts) + len(arrays)} shaders in C: give a file with just one")
    if texts:
        spelled = "".join(token.text[1:-1] for token in texts[0])
        text = re.sub(r"\\(.)", lambda match: _ESCAPES.get(match[1], match[1]), spelled, flags=re.DOTALL)
        return assemble(text, f"{origin}: the string at line {texts[0][0].line}", defines, includes)
    numbers = [Evaluator().value(item, arrays[0].anchor) for item in split(arrays[0].body) if item]
    if not all(0 <= number < 1 << 32 for number in numbers):
        raise arrays[0].anchor.error("bytecode must be an array of bytes or of DWORDs")
    return from_bytecode(bytes(numbers) if max(numbers) < 256 else pack(numbers), origin)


def _has_code(literals: Sequence[Token]) -> bool:
    """A version alone names a profile for the HLSL compiler."""
    return "," in _spell(literals)


def _spell(tokens: Sequence[Token]) -> str:
    return "".join(token.text for token in tokens)
