"""A listfile: the table of `id;path` lines that names the files of a CASC client."""

from codecs import BOM_UTF8
from functools import cached_property

import numpy as np

from oldbones.arrays import Array
from oldbones.errors import OldbonesError
from oldbones.files.source import File

_MOST_DIGITS = 10


class Listfile:
    """Read on first use. Share one between models: the community's has millions of lines."""

    def __init__(self, file: File) -> None:
        self.file = file

    def name(self, file_id: int) -> str | None:
        ids, starts = self._index
        row = ids.searchsorted(file_id)
        if row == len(ids) or ids[row] != file_id:
            return None
        rest = self._text[starts[row] : self._text.index(b"\n", starts[row])].decode(errors="replace")
        separator, cells = rest[0], rest[1:].lstrip(" ")
        return (cells.split('"')[1] if cells.startswith('"') else cells.partition(separator)[0]).strip() or None

    @cached_property
    def _text(self) -> bytes:
        text = self.file.read().removeprefix(BOM_UTF8)
        return b"\n".join([b"", text if b"\n" in text else text.replace(b"\r", b"\n"), b""])

    @cached_property
    def _index(self) -> tuple[Array, Array]:
        """The ids in order, and where the separator after each is. All lines are read at once, a digit at a time."""
        letters = np.frombuffer(self._text, np.uint8)
        cursors = np.flatnonzero(letters[:-1] == ord("\n")) + 1
        cursors += letters[cursors] == ord('"')
        ids = np.zeros(len(cursors), np.int64)
        for _ in range(_MOST_DIGITS):
            digits = letters[cursors] - np.uint8(ord("0"))
            reading = digits < 10
            ids = np.where(reading, ids * 10 + digits, ids)
            cursors += reading
        cursors += letters[cursors] == ord('"')
        rows = np.flatnonzero((ids > 0) & np.isin(letters[cursors], list(b";,\t")))
        if not len(rows):
            raise OldbonesError(f"{self.file.origin}: is not a listfile: it needs lines of `id;path`, in UTF-8")
        rows = rows[np.argsort(ids[rows], kind="stable")]
        return ids[rows], cursors[rows]
