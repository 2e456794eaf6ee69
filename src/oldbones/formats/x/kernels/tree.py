"""From tokens to a table of objects. A node is an object's place in file order; node 0 is the file itself."""

from enum import IntEnum, auto

import numpy as np

from oldbones.arrays import Array, Bytes
from oldbones.formats.x.kernels import tokens
from oldbones.jit import inline, kernel


class Template(IntEnum):
    """Those that mean something here. A file spells them without the underscores, in any letter case."""

    UNKNOWN = 0
    REFERENCE = auto()  # { name }
    ANIMATION = auto()
    ANIMATION_KEY = auto()
    ANIMATION_SET = auto()
    ANIM_TICKS_PER_SECOND = auto()
    DECL_DATA = auto()
    EFFECT_INSTANCE = auto()
    EFFECT_PARAM_STRING = auto()
    FRAME = auto()
    FRAME_TRANSFORM_MATRIX = auto()
    FVF_DATA = auto()
    MATERIAL = auto()
    MESH = auto()
    MESH_MATERIAL_LIST = auto()
    MESH_NORMALS = auto()
    MESH_TEXTURE_COORDS = auto()
    MESH_VERTEX_COLORS = auto()
    PATCH_MESH = auto()
    PATCH_MESH9 = auto()
    PROGRESSIVE_MESH = auto()
    SKIN_WEIGHTS = auto()
    TEMPLATE = auto()  # a definition, which is never needed
    TEXTURE_FILENAME = auto()


# The table's rows.
TEMPLATE, PARENT = 0, 1
AFTER = 2  # the first node that is not inside it
HEADING, BRACE, DATA_END = 3, 4, 5  # tokens: its first, its `{`, and the first past its own data
FIRST, END = 6, 7  # its own numbers: those before any child
STRAY = 8  # the first bare word among its data, or -1
ROWS = 9

_SPELLINGS = [template.name.replace("_", "").lower().encode() for template in Template]
_LENGTHS = np.array([len(spelling) for spelling in _SPELLINGS])
_LETTERS = np.array([list(spelling.ljust(_LENGTHS.max())) for spelling in _SPELLINGS], np.uint8)
_UNKNOWN, _REFERENCE = int(Template.UNKNOWN), int(Template.REFERENCE)
_DEFINITION = int(Template.TEMPLATE)
_LINE_ENDS = tuple(b"\r\n")
_LOWER_CASE = _SPACE = 0x20
BETWEEN_STRINGS = ord("\n")


@kernel
def build_tree(data: Bytes, table: Array, nodes: Array) -> tuple[int, int, int, int]:
    """`nodes` has a column for the file and for each `{`.

    Returns the node left open, the greatest depth and the node that reached it, and the first spare `}` or -1.
    """
    node, count, depth, greatest, deepest, spare = 0, 1, 0, 0, 0, -1
    words = -1  # the first token of a run of words that may yet head an object
    _open(nodes, 0, _UNKNOWN, -1, 0, 0, 0)
    for token in range(len(table)):
        kind, numbers = table[token, 0], table[token, 3]
        if kind == tokens.WORD and words < 0:
            words = token
        elif kind == tokens.WORD and _starts_afresh(data, table, words, token):
            _note_stray(nodes, node, words)
            words = token
        elif kind == tokens.OPEN:
            heading = token if words < 0 else words
            template = _REFERENCE if words < 0 else _template(data, table, words)
            _end_data(nodes, node, heading, numbers)
            _open(nodes, count, template, node, heading, token, numbers)
            node, count, depth, words = count, count + 1, depth + 1, -1
            if depth > greatest:
                greatest, deepest = depth, node
        elif kind in (tokens.SEPARATOR, tokens.CLOSE):
            _note_stray(nodes, node, words)
            words = -1
            if kind == tokens.CLOSE and node:
                _end_data(nodes, node, token, numbers)
                nodes[AFTER, node] = count
                node, depth = nodes[PARENT, node], depth - 1
            elif kind == tokens.CLOSE and spare < 0:
                spare = token
    return node, greatest, deepest, spare


@inline
def _open(nodes: Array, node: int, template: int, parent: int, heading: int, brace: int, numbers: int) -> None:
    nodes[TEMPLATE, node], nodes[PARENT, node], nodes[AFTER, node] = template, parent, nodes.shape[1]
    nodes[HEADING, node], nodes[BRACE, node], nodes[DATA_END, node] = heading, brace, -1
    nodes[FIRST, node], nodes[END, node], nodes[STRAY, node] = numbers, numbers, -1


@inline
def _end_data(nodes: Array, node: int, token: int, numbers: int) -> None:
    if nodes[DATA_END, node] < 0:
        nodes[DATA_END, node], nodes[END, node] = token, numbers


@inline
def _note_stray(nodes: Array, node: int, token: int) -> None:
    if nodes[STRAY, node] < 0:
        nodes[STRAY, node] = token


@inline
def _starts_afresh(data: Bytes, table: Array, first: int, token: int) -> bool:
    """Whether a known template opens a line after words that mean nothing, which would otherwise swallow it."""
    for byte in data[table[token - 1, 2] : table[token, 1]]:
        if byte in _LINE_ENDS:
            return _template(data, table, first) == _UNKNOWN != _template(data, table, token)
    return False


@inline
def _template(data: Bytes, table: Array, token: int) -> int:
    word = data[table[token, 1] : table[token, 2]]
    if not len(word):
        return _DEFINITION
    for template in range(_REFERENCE + 1, len(_LENGTHS)):
        if _LENGTHS[template] == len(word):
            same = True
            for place in range(len(word)):
                same &= word[place] | _LOWER_CASE == _LETTERS[template, place]
            if same:
                return template
    return _UNKNOWN


@kernel
def join_texts(data: Bytes, table: Array, nodes: Array, out: Bytes) -> int:
    """Write each node's name, then its strings, each of the two ended by a zero. Returns the bytes written.

    A reference has the name that it gives. Names may have spaces or quotes, and strings may lack their quotes.
    """
    size = 0
    for node in range(nodes.shape[1]):
        name, own = table[nodes[HEADING, node] + 1 : nodes[BRACE, node]], table[:0]
        if node and nodes[TEMPLATE, node] != _DEFINITION:
            own = table[nodes[BRACE, node] + 1 : max(nodes[DATA_END, node], 0)]
        if nodes[TEMPLATE, node] == _REFERENCE:
            name, own = own, name
        size = _join(data, own, BETWEEN_STRINGS, out, _join(data, name, _SPACE, out, size))
    return size


@inline
def _join(data: Bytes, table: Array, between: int, out: Bytes, start: int) -> int:
    """Control characters are left out."""
    size = start
    for token in range(len(table)):
        if table[token, 0] <= tokens.STRING:
            for byte in data[table[token, 1] : table[token, 2]]:
                out[size] = byte
                size += byte >= _SPACE
            out[size] = between
            size += 1
    size = max(size, start + 1)
    out[size - 1] = 0
    return size
