"""The encoding of names, which a .x file does not declare."""

import re
from collections.abc import Iterable

from oldbones.errors import UsageError

_CANDIDATES = ["utf_8", "cp932", "cp1252"]
_STRING_OR_COMMENT = re.compile(rb'("[^"]*")|(?://|#).*')
_FOREIGN_WORD = re.compile(rb"[A-Za-z]{0,8}(?:[\x80-\xff][@-~]?)+[A-Za-z]{0,8}")
_ASCII = bytes(range(32, 127))


def check_encoding(encoding: str) -> None:
    try:
        fits = _ASCII.decode(encoding, "replace") == _ASCII.decode()
    except LookupError, ValueError:
        fits = False
    if not fits:
        raise UsageError(f"encoding: {encoding!r} is not an encoding that extends ASCII, such as utf-8 or cp932")


def lines_with_names(text: bytes) -> list[bytes]:
    """The lines that could tell a text's encoding. Comments are left out: tools add them in encodings of their own."""
    if text.isascii():
        return []
    return [_STRING_OR_COMMENT.sub(rb"\1", line) for line in text.splitlines() if not line.isascii()]


def guess_encoding(names: Iterable[bytes]) -> str:
    sample = b" ".join(word for name in names if not name.isascii() for word in _FOREIGN_WORD.findall(name))
    if not sample:
        return "ascii"
    from charset_normalizer import from_bytes

    # Names are not prose, so no reading is ruled out for looking odd. Bytes are all but never UTF-8 by chance.
    readings = from_bytes(sample, cp_isolation=_CANDIDATES, threshold=10, preemptive_behaviour=False)
    return min((reading.encoding for reading in readings), key=lambda name: name != "utf_8", default="utf_8")
