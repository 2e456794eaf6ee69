"""Numbers in text."""

import numpy as np

from oldbones.arrays import Bytes, Doubles
from oldbones.formats.x.kernels.letters import (
    COMMA,
    ENDS_A_WORD,
    HASH,
    IS_FILLER,
    SEMICOLON,
    ZERO,
    byte_at,
    comment_end,
    is_digit,
    word_end,
)
from oldbones.jit import inline

_PLUS, _MINUS, _POINT, _E, _F = b"+-.ef"
_LOWER_CASE = 0x20
_NAN, _INF, _IND, _QNA, _SNA = (int.from_bytes(word) for word in (b"nan", b"inf", b"ind", b"qna", b"sna"))
_EVERY_BYTE = 0x0101010101010101
_FOUR_SPACES = int.from_bytes(b"    ")
_FEW = 9  # digits on each side of the point, so that all of them fit in 63 bits
_MARGIN = 32  # bytes that a plain number may read ahead
_FULL_MANTISSA = 10**17
_POWERS_OF_TEN = 10.0 ** np.arange(309)


@inline
def plain_numbers(text: Bytes, at: int, numbers: Doubles, count: int) -> tuple[int, int]:
    """The bulk of a file: filler, and short numbers with no exponent. Gives where they end, and the new count.

    Each step is a branch that the processor learns to foresee, which is twice as fast as working out its length.
    """
    stop = len(text) - _MARGIN
    while at < stop and count < len(numbers):
        byte = text[np.uintp(at)]
        if IS_FILLER[byte]:
            at += 1
            while at < stop and _eight_bytes(text, at) & 0xFFFFFFFF == _FOUR_SPACES:
                at += 4
            continue
        first = at + (byte == _MINUS)
        whole, end = _few_digits(text, first, 0)
        if end == first:
            break
        value = float(whole)
        if text[np.uintp(end)] == _POINT:
            value, end = _with_decimals(text, end + 1, whole)
        if not IS_FILLER[text[np.uintp(end)]]:
            break
        numbers[np.uintp(count)] = -value if byte == _MINUS else value
        at, count = end + 1, count + 1
    return at, count


@inline
def _few_digits(text: Bytes, first: int, mantissa: int) -> tuple[int, int]:
    at = first
    while at < first + _FEW and is_digit(text[np.uintp(at)]):
        mantissa, at = mantissa * 10 + (text[np.uintp(at)] - ZERO), at + 1
    return mantissa, at


@inline
def _with_decimals(text: Bytes, first: int, whole: int) -> tuple[float, int]:
    """Nearly every exporter prints six decimals, which are read at one go."""
    word = (_eight_bytes(text, first) ^ ZERO * _EVERY_BYTE) << 16
    if (word | word + 6 * _EVERY_BYTE) & ~(0xF * _EVERY_BYTE) or is_digit(text[np.uintp(first + 6)]):
        mantissa, end = _few_digits(text, first, whole)
        return mantissa / _POWERS_OF_TEN[np.uintp(end - first)], end
    word = (word * 10 + (word >> 8)) & 0x00FF00FF00FF00FF  # neighbours join into pairs, fours, then one number
    word = (word * 100 + (word >> 16)) & 0x0000FFFF0000FFFF
    return (whole * 1_000_000 + ((word * 10000 + (word >> 32)) & 0xFFFFFFFF)) / 1e6, first + 6


@inline
def _eight_bytes(text: Bytes, at: int) -> int:
    """With the first lowest. The compiler makes this one load."""
    word = 0
    for place in range(8):
        word |= np.int64(text[np.uintp(at + place)]) << 8 * place  # type: ignore[assignment]
    return word


@inline
def any_number(text: Bytes, start: int) -> tuple[float, int]:
    """The number here, and its end. With no number here, the end is `start`."""
    sign = byte_at(text, start)
    first = start + (sign in (_MINUS, _PLUS))
    mantissa, dropped, at = _digits(text, first, 0)
    exponent, digits = dropped, at - first
    if byte_at(text, at) == _POINT:
        mantissa, dropped, end = _digits(text, at + 1, mantissa)
        decimals = end - at - 1
        exponent, digits, at = exponent - decimals + dropped, digits + decimals, end
    if not digits:
        return np.nan, _spelled_end(text, first, start)
    if not ENDS_A_WORD[byte_at(text, at)]:
        if byte_at(text, at) == HASH and _three_letters(text, at + 1) in (_IND, _INF, _QNA, _SNA):
            return np.nan, word_end(text, at)  # as Microsoft's printf writes them: -1.#IND00
        power, at = _exponent(text, at)
        exponent += power
        at += byte_at(text, at) | _LOWER_CASE == _F
        if not ENDS_A_WORD[byte_at(text, at)] and comment_end(text, at) == at:
            return 0.0, start
    scale = _POWERS_OF_TEN[np.uintp(min(abs(exponent), len(_POWERS_OF_TEN) - 1))]
    value = mantissa / scale if exponent < 0 else mantissa * scale
    return -value if sign == _MINUS else value, at


@inline
def _digits(text: Bytes, at: int, mantissa: int) -> tuple[int, int, int]:
    """Append digits to the mantissa. Gives it, how many did not fit, and their end."""
    dropped = 0
    while is_digit(byte_at(text, at)):
        if mantissa < _FULL_MANTISSA:
            mantissa = mantissa * 10 + (byte_at(text, at) - ZERO)
        else:
            dropped += 1
        at += 1
    return mantissa, dropped, at


@inline
def _exponent(text: Bytes, at: int) -> tuple[int, int]:
    sign = byte_at(text, at + 1)
    first = at + 1 + (sign in (_MINUS, _PLUS))
    if byte_at(text, at) | _LOWER_CASE != _E or not is_digit(byte_at(text, first)):
        return 0, at
    power, _, end = _digits(text, first, 0)
    return -power if sign == _MINUS else power, end


@inline
def _spelled_end(text: Bytes, at: int, otherwise: int) -> int:
    """The end of nan, nan(ind), inf or infinity. Like any number of these files, it must have a separator after it."""
    if _three_letters(text, at) not in (_NAN, _INF):
        return otherwise
    end = word_end(text, at)
    return end if end - at in (3, 8, 9) and byte_at(text, end) in (COMMA, SEMICOLON) else otherwise


@inline
def _three_letters(text: Bytes, at: int) -> int:
    return (byte_at(text, at) << 16 | byte_at(text, at + 1) << 8 | byte_at(text, at + 2)) | _LOWER_CASE * 0x010101
