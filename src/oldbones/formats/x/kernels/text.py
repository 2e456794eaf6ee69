"""The scanner for text. Separators carry no meaning, since exporters place them freely: counts give the structure."""

import numpy as np

from oldbones.arrays import Array, Bytes, Doubles
from oldbones.formats.x.kernels import tokens
from oldbones.formats.x.kernels.tokens import AT, NAMING, NUMBERS, emit, finite
from oldbones.jit import inline, kernel

_QUOTE, _HASH, _SLASH, _STAR, _LESS, _GREATER, _OPEN, _CLOSE = b'"#/*<>{}'
_COMMA, _SEMICOLON, _SPACE, _LINE_FEED, _RETURN = b",; \n\r"
_PLUS, _MINUS, _POINT, _ZERO, _E, _F = b"+-.0ef"
_LOWER_CASE = 0x20
_NAN, _INF, _IND, _QNA, _SNA = (int.from_bytes(word) for word in (b"nan", b"inf", b"ind", b"qna", b"sna"))
_LONGEST_GUID = 64
_FULL_MANTISSA = 10**17

_ENDS_A_WORD = np.array([byte <= _SPACE or byte in b',;{}"<' for byte in range(256)])
_POWERS_OF_TEN = 10.0 ** np.arange(309)


@kernel
def scan_text(text: Bytes, state: Array, numbers: Doubles, table: Array) -> int:
    """Returns the rows filled. It also stops before a number that has no room, which is how one is located."""
    at, count, rows = state[AT], state[NUMBERS], 0
    naming = state[NAMING] != 0  # in a heading or a reference, where `01` is a name
    while at < len(text) and rows < len(table):
        byte = _byte(text, at)
        if byte <= _SPACE:
            at += 1
            continue
        if byte in (_COMMA, _SEMICOLON):
            if naming:
                rows, naming = emit(table, rows, tokens.SEPARATOR, at, at + 1, count), False
            at += 1
            continue
        if not naming:
            value, end = _number(text, at)
            if end > at:
                if count == len(numbers):
                    break
                numbers[np.uintp(count)] = finite(value, state)
                at, count = end, count + 1
                continue
        end = _comment_end(text, at)
        if end == at:
            kind, end = _token(text, at)
            rows = emit(table, rows, kind, at, end, count)
            naming = kind == tokens.WORD or (kind == tokens.OPEN and not naming) or (kind == tokens.STRING and naming)
        at = end
    state[AT], state[NUMBERS], state[NAMING] = at, count, naming
    return rows


@inline
def _byte(text: Bytes, at: int) -> int:
    """Zero past the end."""
    return np.int64(text[np.uintp(at)]) if at < len(text) else 0  # type: ignore[return-value]


@inline
def _is_digit(byte: int) -> bool:
    return _ZERO <= byte <= _ZERO + 9


@inline
def _number(text: Bytes, start: int) -> tuple[float, int]:
    """The number here, and its end. With no number here, the end is `start`."""
    sign = _byte(text, start)
    first = start + (sign in (_MINUS, _PLUS))
    mantissa, dropped, at = _digits(text, first, 0)
    exponent, digits = dropped, at - first
    if _byte(text, at) == _POINT:
        mantissa, dropped, end = _digits(text, at + 1, mantissa)
        decimals = end - at - 1
        exponent, digits, at = exponent - decimals + dropped, digits + decimals, end
    if not digits:
        return np.nan, _spelled_end(text, first, start)
    if not _ENDS_A_WORD[_byte(text, at)]:
        if _byte(text, at) == _HASH and _three_letters(text, at + 1) in (_IND, _INF, _QNA, _SNA):
            return np.nan, _word_end(text, at)  # as Microsoft's printf writes them: -1.#IND00
        power, at = _exponent(text, at)
        exponent += power
        at += _byte(text, at) | _LOWER_CASE == _F
        if not _ENDS_A_WORD[_byte(text, at)] and _comment_end(text, at) == at:
            return 0.0, start
    scale = _POWERS_OF_TEN[np.uintp(min(abs(exponent), len(_POWERS_OF_TEN) - 1))]
    value = mantissa / scale if exponent < 0 else mantissa * scale
    return -value if sign == _MINUS else value, at


@inline
def _digits(text: Bytes, at: int, mantissa: int) -> tuple[int, int, int]:
    """Append digits to the mantissa. Gives it, how many did not fit, and their end."""
    dropped = 0
    while _is_digit(_byte(text, at)):
        if mantissa < _FULL_MANTISSA:
            mantissa = mantissa * 10 + (_byte(text, at) - _ZERO)
        else:
            dropped += 1
        at += 1
    return mantissa, dropped, at


@inline
def _exponent(text: Bytes, at: int) -> tuple[int, int]:
    sign = _byte(text, at + 1)
    first = at + 1 + (sign in (_MINUS, _PLUS))
    if _byte(text, at) | _LOWER_CASE != _E or not _is_digit(_byte(text, first)):
        return 0, at
    power, _, end = _digits(text, first, 0)
    return -power if sign == _MINUS else power, end


@inline
def _spelled_end(text: Bytes, at: int, otherwise: int) -> int:
    """The end of nan, nan(ind), inf or infinity. Like any number of these files, it must have a separator after it."""
    if _three_letters(text, at) not in (_NAN, _INF):
        return otherwise
    end = _word_end(text, at)
    return end if end - at in (3, 8, 9) and _byte(text, end) in (_COMMA, _SEMICOLON) else otherwise


@inline
def _three_letters(text: Bytes, at: int) -> int:
    return (_byte(text, at) << 16 | _byte(text, at + 1) << 8 | _byte(text, at + 2)) | _LOWER_CASE * 0x010101


@inline
def _comment_end(text: Bytes, at: int) -> int:
    """The end of the comment that starts here, or `at`."""
    byte, following = _byte(text, at), _byte(text, at + 1)
    if byte == _HASH or (byte == _SLASH and following == _SLASH):
        while at < len(text) and _byte(text, at) not in (_LINE_FEED, _RETURN):
            at += 1
    elif byte == _SLASH and following == _STAR:
        at += 4
        while at < len(text) and not (_byte(text, at - 2) == _STAR and _byte(text, at - 1) == _SLASH):
            at += 1
    return at


@inline
def _token(text: Bytes, at: int) -> tuple[int, int]:
    """The kind and the end of what is neither a number, a separator nor a comment."""
    byte = _byte(text, at)
    if byte in (_OPEN, _CLOSE):
        return tokens.OPEN if byte == _OPEN else tokens.CLOSE, at + 1
    if byte == _QUOTE:
        end = _past(text, at, _QUOTE, len(text))
        return (tokens.STRING, end) if end > at else (tokens.UNFINISHED, len(text))
    end = _past(text, at, _GREATER, at + _LONGEST_GUID) if byte == _LESS else at
    return (tokens.GUID, end) if end > at else (tokens.WORD, _word_end(text, at + 1))


@inline
def _past(text: Bytes, start: int, closer: int, stop: int) -> int:
    """Just past the next `closer`, or `start` if there is none before `stop`."""
    for at in range(start + 1, stop):
        if _byte(text, at) == closer:
            return at + 1
    return start


@inline
def _word_end(text: Bytes, at: int) -> int:
    """A `#` inside a word is part of it, as in 3ds Max's `Material_#25`."""
    while not _ENDS_A_WORD[_byte(text, at)] and not _byte(text, at) == _byte(text, at + 1) == _SLASH:
        at += 1
    return at
