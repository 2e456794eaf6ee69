"""The scanner for text. Separators carry no meaning, since exporters place them freely: counts give the structure."""

from oldbones.arrays import Array, Bytes, Doubles
from oldbones.formats.x.kernels import tokens
from oldbones.formats.x.kernels.decimals import any_number, plain_numbers
from oldbones.formats.x.kernels.letters import HASH, IS_FILLER, SEMICOLON, byte_at, comment_end, is_digit, word_end
from oldbones.formats.x.kernels.tokens import AT, NAMING, NUMBERS, emit, finite
from oldbones.jit import inline, kernel

_QUOTE, _LESS, _GREATER, _OPEN, _CLOSE = b'"<>{}'
_LONGEST_GUID = 64


@kernel
def scan_text(text: Bytes, state: Array, numbers: Doubles, table: Array) -> int:
    """Returns the rows filled. It also stops before a number that has no room, which is how one is located."""
    at, count, rows = state[AT], state[NUMBERS], 0
    naming = state[NAMING] != 0  # in a heading or a reference, where `01` is a name
    while rows < len(table):
        if not naming:
            at, count = plain_numbers(text, at, numbers, count)
        if at >= len(text):
            break
        byte = byte_at(text, at)
        if IS_FILLER[byte]:
            if naming and byte == SEMICOLON:
                rows, naming = emit(table, rows, tokens.SEPARATOR, at, at + 1, count), False
            at += 1
            continue
        if not naming:
            value, end = any_number(text, at)
            if end > at:
                if count == len(numbers):
                    break
                numbers[count] = finite(value, state)
                at, count = end, count + 1
                continue
        is_numbering = naming and byte == HASH and is_digit(byte_at(text, at + 1))  # 3ds Max's `Material #25`
        end = at if is_numbering else comment_end(text, at)
        if end == at:
            kind, end = _token(text, at)
            enclosed = kind in (tokens.STRING, tokens.GUID)
            rows = emit(table, rows, kind, at + enclosed, end - enclosed, count)
            naming = kind == tokens.WORD or (kind == tokens.OPEN and not naming) or (kind == tokens.STRING and naming)
        at = end
    state[AT], state[NUMBERS], state[NAMING] = at, count, naming
    return rows


@inline
def _token(text: Bytes, at: int) -> tuple[int, int]:
    """The kind and the end of what is neither a number, a separator nor a comment."""
    byte = byte_at(text, at)
    if byte in (_OPEN, _CLOSE):
        return tokens.OPEN if byte == _OPEN else tokens.CLOSE, at + 1
    if byte == _QUOTE:
        end = _past(text, at, _QUOTE, len(text))
        return (tokens.STRING, end) if end > at else (tokens.UNFINISHED, len(text))
    end = _past(text, at, _GREATER, at + _LONGEST_GUID) if byte == _LESS else at
    return (tokens.GUID, end) if end > at else (tokens.WORD, word_end(text, at + 1))


@inline
def _past(text: Bytes, start: int, closer: int, stop: int) -> int:
    """Just past the next `closer`, or `start` if there is none before `stop`."""
    for at in range(start + 1, stop):
        if byte_at(text, at) == closer:
            return at + 1
    return start
