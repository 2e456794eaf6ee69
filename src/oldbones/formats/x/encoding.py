"""The encoding of names, which a .x file does not declare."""

import re
from collections.abc import Iterable

from oldbones.errors import UsageError

_CANDIDATES = ["utf_8", "cp932", "cp1252"]
_STRING_OR_COMMENT = re.compile(rb'("[^"]*")|(?://|#).*')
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
    sample = b"\n".join(dict.fromkeys(name.strip() for name in names if not name.isascii()))
    if not sample:
        return "ascii"
    from charset_normalizer import from_bytes

    # Names are not prose, so no reading is ruled out for looking odd.
    best = from_bytes(sample, cp_isolation=_CANDIDATES, threshold=10, preemptive_behaviour=False).best()
    return best.encoding if best else _CANDIDATES[0]
