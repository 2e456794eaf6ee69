"""The record of finished jobs that lets a batch resume: one line of JSON for each, in the output folder."""

import json
from contextlib import suppress
from pathlib import Path

from oldbones.batch.work import Receipt
from oldbones.errors import OldbonesError
from oldbones.notices import Kind, Notice
from oldbones.output import write_files

NAME = ".oldbones-journal.jsonl"


class Journal:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._path = folder / NAME
        lines = self._path.read_bytes().splitlines() if self._path.is_file() else []
        self._receipts = dict(filter(None, map(_parse, lines)))
        # Written afresh, which drops a line that was cut short and those that later ones replaced.
        write_files({self._path: b"".join(_line(*entry) for entry in self._receipts.items())})

    def receipt(self, target: Path) -> Receipt | None:
        return self._receipts.get(self._key(target))

    def record(self, target: Path, receipt: Receipt) -> None:
        try:
            with self._path.open("ab") as journal:
                journal.write(_line(self._key(target), receipt))
        except OSError as error:
            raise OldbonesError(f"{self._path}: cannot be written: {error.strerror}") from error

    def _key(self, target: Path) -> str:
        return target.relative_to(self._folder).as_posix()


def _line(target: str, receipt: Receipt) -> bytes:
    return json.dumps({"target": target, **receipt._asdict()}).encode() + b"\n"


def _parse(line: bytes) -> tuple[str, Receipt] | None:
    """A line that cannot be read only means that its job is done again."""
    with suppress(ValueError, KeyError, TypeError, AttributeError):
        entry = json.loads(line)
        outputs = {Path(name).name or "?": (size, time) for name, (size, time) in entry["outputs"].items()}
        warnings = [Notice(Kind(kind), str(message)) for kind, message in entry["warnings"]]
        return str(entry["target"]), Receipt(entry["recipe"], entry["fingerprint"], dict(outputs), warnings)
    return None
