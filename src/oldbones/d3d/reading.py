"""Declarations and shaders from whatever a programmer has at hand. A `str` is text; a file is named by a `Path`."""

from collections.abc import Buffer, Mapping, Sequence
from dataclasses import replace
from numbers import Integral
from pathlib import Path

from oldbones import limits
from oldbones.d3d.c.includes import Includes
from oldbones.d3d.c.lexer import decode
from oldbones.d3d.declaration import Declaration, from_fvf, from_records, from_rows, from_tokens
from oldbones.d3d.pasted import parse_declaration
from oldbones.d3d.tokens import END, STREAM
from oldbones.d3d.vs.bytecode import from_bytecode, is_bytecode
from oldbones.d3d.vs.embedded import parse_shader
from oldbones.d3d.vs.program import Shader
from oldbones.d3d.words import pack
from oldbones.errors import OldbonesError, UsageError
from oldbones.files.folder import file_at

type DeclarationLike = Declaration | str | Path | Buffer | int | Sequence[Sequence[int]] | Sequence[int]
type ShaderLike = Shader | str | Path | Buffer

_TEXT_HINT = "UTF-16 needs its byte-order mark"


def read_declaration(
    source: DeclarationLike,
    *,
    name: str | None = None,
    defines: Mapping[str, object] | None = None,
    include: Sequence[str | Path] = (),
    origin: str = "declaration",
) -> Declaration:
    """C text, a file, the binary form, an FVF code, elements, or D3DVSD tokens. `name` picks one of several in C."""
    if isinstance(source, Declaration):
        return source
    if isinstance(source, int | Integral):
        return from_fvf(int(source), origin)
    includes = Includes.on_disk(source if isinstance(source, Path) else None, include)
    if isinstance(source, Path):
        source, origin = includes.read(file_at(source)), str(source)
    if isinstance(source, str):
        declaration = parse_declaration(source, origin, name, defines, includes)
    elif not isinstance(source, Buffer):
        declaration = _from_numbers(source, origin)
    elif "\0" in (text := decode(data := bytes(source))):
        declaration = _from_binary(data, origin)
    else:
        declaration = parse_declaration(text, origin, name, defines, includes)
    return replace(declaration, paths=tuple(includes.paths))


def read_shader(
    source: ShaderLike,
    *,
    defines: Mapping[str, object] | None = None,
    include: Sequence[str | Path] = (),
    origin: str = "shader",
) -> Shader:
    """Assembly text, a file, bytecode, or C text that holds either in a string or an array."""
    if isinstance(source, Shader):
        return source
    includes = Includes.on_disk(source if isinstance(source, Path) else None, include)
    if isinstance(source, Path):
        source, origin = includes.read(file_at(source)), str(source)
    if isinstance(source, str):
        shader = parse_shader(source, origin, defines, includes)
    elif is_bytecode(data := bytes(source)):
        shader = from_bytecode(data, origin)
    elif "\0" in (text := decode(data).rstrip("\0")):
        raise OldbonesError(f"{origin}: is neither shader bytecode nor text: {_TEXT_HINT}")
    else:
        shader = parse_shader(text, origin, defines, includes)
    return replace(shader, paths=tuple(includes.paths))


def _from_numbers(items: Sequence[Sequence[int] | int], origin: str) -> Declaration:
    rows = [(f"{origin}: element {index}", item) for index, item in enumerate(items) if isinstance(item, Sequence)]
    words = [int(item) for item in items if isinstance(item, Integral) and 0 <= int(item) <= END]
    if len(rows) == len(items):
        return from_rows(rows, origin)
    if len(words) == len(items):
        return from_tokens(pack([*words, END]), origin)
    raise UsageError("a declaration's items must be all elements of six numbers, or all DWORD tokens")


def _from_binary(data: bytes, origin: str) -> Declaration:
    """Tokens start with STREAM or CONST, unless with NOP; an element's first four bytes are far smaller."""
    limits.SOURCE_BYTES.check(len(data), origin)
    first = int.from_bytes(data[:4], "little")
    has_end_marker = b"\xff\0\0\0\x11\0\0\0" in data[: len(data) // 8 * 8]
    is_tokens = (first >= STREAM or data.endswith(pack([END]))) and not has_end_marker
    try:
        return from_tokens(data, origin) if is_tokens else from_records(data, origin)
    except OldbonesError as error:
        raise OldbonesError(f"{error} (its zero bytes make it binary; {_TEXT_HINT})") from None
