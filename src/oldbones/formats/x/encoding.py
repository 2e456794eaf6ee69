"""The encoding of names, which a .x file does not declare."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from oldbones.errors import UsageError

_CANDIDATES = ["utf_8", "cp932", "cp1252"]
_NAMES_READ, _NAMES_TRIED, _LONGEST_NAME = 1024, 16, 1024
_LEAST_RUN = 1024  # bytes decoded at a time
_ASCII = bytes(range(32, 127))
# A string or a word. Comments match too, as nothing: tools add them in encodings of their own.
_NAME = re.compile(rb'"([^"]*)"|(?://|#)[^\r\n]*|/\*.*?(?:\*/|$)|([^\s;,"/]+)')
_FOREIGN_WORD = re.compile(rb"[A-Za-z]{0,8}(?:[\x80-\xff][@-~]?)+[A-Za-z]{0,8}")
# Japanese keyboards type the first, web pages hold the second, and joining files leaves the third.
_STRING_OR_WIDE_SPACE = re.compile('("[^"\r\n]*")|[\N{IDEOGRAPHIC SPACE}\N{NO-BREAK SPACE}\N{BYTE ORDER MARK}]')


class Hints(NamedTuple):
    """What is known of a file's encoding, beside its bytes."""

    given: str | None = None
    exists: Callable[[str], bool] = lambda name: False  # whether a name, so decoded, is that of something at hand


def check_encoding(encoding: str) -> None:
    try:
        fits = _ASCII.decode(encoding, "replace") == _ASCII.decode()
    except LookupError, ValueError:
        fits = False
    if not fits:
        raise UsageError(f"encoding: {encoding!r} is not an encoding that extends ASCII, such as utf-8 or cp932")


def choose_encoding(names: Iterable[bytes], hints: Hints) -> str:
    if hints.given:
        return hints.given
    telling = (name for name in names if not name.isascii() and len(name) <= _LONGEST_NAME)
    if not (foreign := list(dict.fromkeys(islice(telling, _NAMES_READ)))):
        return "ascii"
    from charset_normalizer import from_bytes

    # Names are not prose, so no reading is ruled out for looking odd.
    sample = b" ".join(_FOREIGN_WORD.findall(b" ".join(foreign)))
    matches = from_bytes(sample, cp_isolation=_CANDIDATES, threshold=10, preemptive_behaviour=False)
    readings = [match.encoding for match in matches]
    if not readings or "utf_8" in readings:  # bytes are all but never UTF-8 by chance
        return "utf_8"
    foreign.sort(key=lambda name: b"." not in name)  # file names first
    tried = foreign[:_NAMES_TRIED] if len(readings) > 1 else []
    return max(readings, key=lambda reading: sum(hints.exists(name.decode(reading, "replace")) for name in tried))


def as_utf8(text: bytes, hints: Hints) -> tuple[bytes, str]:
    """Text that can be scanned, and the encoding that it had. In cp932, the second byte of a letter can be a brace."""
    if text.isascii():
        return text, hints.given or "ascii"
    pieces = _split_at_foreign_lines(text)
    encoding = choose_encoding(_names_in(pieces[1::2]), hints)
    if encoding == "ascii":  # but for its comments
        return text, encoding
    pieces[1::2] = [_with_plain_spaces(str(lines, encoding, "replace")).encode() for lines in pieces[1::2]]
    return b"".join(pieces), encoding


def _split_at_foreign_lines(text: bytes) -> list[bytes | memoryview]:
    """Runs of lines that are all ASCII and of lines that are not, by turns. Most need no decoding."""
    is_foreign, view = (np.frombuffer(text, np.uint8) >= 0x80).tobytes(), memoryview(text)
    pieces, done = list[bytes | memoryview](), 0
    while (found := is_foreign.find(True, done)) >= 0:
        start, end = max(text.rfind(b"\n", done, found), done), text.find(b"\n", found + _LEAST_RUN) + 1 or len(text)
        pieces += view[done:start], view[start:end]
        done = end
    return [*pieces, view[done:]]


def _names_in(runs: list[bytes | memoryview]) -> Iterator[bytes]:
    lines = (line for run in runs for line in bytes(run).splitlines() if not line.isascii())
    return (name[1] or name[2] or b"" for line in lines for name in _NAME.finditer(line))


def _with_plain_spaces(lines: str) -> str:
    return _STRING_OR_WIDE_SPACE.sub(lambda match: match[1] or " ", lines)
