"""The classes of bytes in text, and the ends of words and comments."""

import numpy as np

from oldbones.arrays import Bytes
from oldbones.jit import inline

COMMA, SEMICOLON, HASH, ZERO = b",;#0"
_SPACE, _SLASH, _STAR, _LINE_FEED, _RETURN = b" /*\n\r"

IS_FILLER = np.array([byte <= _SPACE or byte in b",;" for byte in range(256)])
ENDS_A_WORD = IS_FILLER | [byte in b'{}"<' for byte in range(256)]


@inline
def byte_at(text: Bytes, at: int) -> int:
    """Zero past the end."""
    return np.int64(text[np.uintp(at)]) if at < len(text) else 0  # type: ignore[return-value]


@inline
def is_digit(byte: int) -> bool:
    return ZERO <= byte <= ZERO + 9


@inline
def comment_end(text: Bytes, at: int) -> int:
    """The end of the comment that starts here, or `at`."""
    byte, following = byte_at(text, at), byte_at(text, at + 1)
    if byte == HASH or (byte == _SLASH and following == _SLASH):
        while at < len(text) and byte_at(text, at) not in (_LINE_FEED, _RETURN):
            at += 1
    elif byte == _SLASH and following == _STAR:
        at += 4
        while at < len(text) and not (byte_at(text, at - 2) == _STAR and byte_at(text, at - 1) == _SLASH):
            at += 1
    return at


@inline
def word_end(text: Bytes, at: int) -> int:
    """A `#` inside a word is part of it, as in 3ds Max's `Material_#25`."""
    while not ENDS_A_WORD[byte_at(text, at)] and not byte_at(text, at) == byte_at(text, at + 1) == _SLASH:
        at += 1
    return at
