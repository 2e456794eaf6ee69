"""The scanner for binary tokens. Lists run across the members of an object, so they join one stream of numbers."""

import numpy as np

from oldbones.arrays import Array, Bytes, Doubles
from oldbones.formats.x.kernels import tokens
from oldbones.formats.x.kernels.tokens import AT, NAMING, NUMBERS, emit, finite
from oldbones.jit import inline, kernel

_PADDING, _NAME, _STRING, _INTEGER, _GUID, _INTEGER_LIST, _FLOAT_LIST = 0, 1, 2, 3, 5, 6, 7
_OPEN, _CLOSE, _SEMICOLON, _TEMPLATE = 10, 11, 20, 31  # other punctuation lies between the braces and the semicolon
_FIRST_TYPE, _LAST_TYPE = 40, 52  # WORD, DWORD, ... array: found only in template definitions


@kernel
def scan_binary(data: Bytes, float_size: int, state: Array, numbers: Doubles, table: Array) -> int:
    """Returns the rows filled. `numbers` has room for one in every four bytes."""
    at, count, naming, rows = state[AT], state[NUMBERS], state[NAMING] != 0, 0
    while at + 2 <= len(data) and rows < len(table):
        code = data[at] + 256 * data[at + 1]
        start, end = _payload(data, at + 2, code, float_size)
        kind = _kind(code, naming)
        if end > len(data) or kind == tokens.UNKNOWN:
            rows = emit(table, rows, tokens.UNFINISHED if end > len(data) else kind, at, at, count)
            at = len(data)
            break
        if kind >= 0:
            rows = emit(table, rows, kind, start, end, count)
        elif code in (_INTEGER, _INTEGER_LIST):
            count += _copy_integers(data, start, end, numbers[count:])
        elif code == _FLOAT_LIST:
            count += _copy_floats(data, start, end, float_size, numbers[count:], state)
        at, naming = end, kind == tokens.WORD or (naming and kind < 0)
    state[AT], state[NUMBERS], state[NAMING] = at, count, naming
    return rows


@inline
def _kind(code: int, naming: bool) -> int:
    """-1 for a token that gets no row. The keyword `template` is a word of no letters."""
    if code in (_NAME, _TEMPLATE):
        return tokens.WORD
    if code in (_STRING, _GUID):
        return tokens.STRING if code == _STRING else tokens.GUID
    if code in (_OPEN, _CLOSE):
        return tokens.OPEN if code == _OPEN else tokens.CLOSE
    if code == _SEMICOLON and naming:
        return tokens.SEPARATOR
    is_known = code in (_PADDING, _INTEGER, _INTEGER_LIST, _FLOAT_LIST) or _OPEN <= code <= _SEMICOLON
    return -1 if is_known or _FIRST_TYPE <= code <= _LAST_TYPE else tokens.UNKNOWN


@inline
def _payload(data: Bytes, at: int, code: int, float_size: int) -> tuple[int, int]:
    """The bytes that a token carries. They may lie past the end of the data."""
    if code in (_NAME, _STRING, _INTEGER_LIST, _FLOAT_LIST):
        size = float_size if code == _FLOAT_LIST else 4 if code == _INTEGER_LIST else 1
        return at + 4, at + 4 + (size * _dword(data, at) if at + 4 <= len(data) else 0)
    return at, at + (4 if code == _INTEGER else 16 if code == _GUID else 0)


@inline
def _dword(data: Bytes, at: int) -> int:
    value = 0
    for place in range(4):
        value |= np.int64(data[np.uintp(at + place)]) << 8 * place  # type: ignore[assignment]
    return value


@inline
def _copy_integers(data: Bytes, start: int, end: int, numbers: Doubles) -> int:
    count = (end - start) // 4
    for index in range(count):
        numbers[index] = _dword(data, start + 4 * index)
    return count


@inline
def _copy_floats(data: Bytes, start: int, end: int, size: int, numbers: Doubles, state: Array) -> int:
    count = (end - start) // size
    for index in range(count):
        low = _dword(data, start + size * index)
        if size == 4:
            numbers[index] = finite(float(np.uint32(low).view(np.float32)), state)
        else:
            bits = np.int64(_dword(data, start + size * index + 4) << 32 | low)
            numbers[index] = finite(float(bits.view(np.float64)), state)
    return count
