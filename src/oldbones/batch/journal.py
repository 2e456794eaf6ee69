"""The record of finished jobs that lets a batch resume: one line of JSON for each, in the output folder."""

import json
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from oldbones.files.folder import read_bytes
from oldbones.notices import Kind, Notice
from oldbones.output import WriteError, write_files

NAME = ".oldbones-journal.jsonl"

type Stamp = tuple[int, int] | None  # size and time of last change; None for a file that is absent


class Receipt(NamedTuple):
    """What a finished job was made from, and what it left."""

    call: str  # a digest of the recipe and the input's name
    fingerprint: str  # a digest of that and the files that were read
    outputs: dict[str, Stamp]  # by name, in the target's folder
    model: str | None  # its name
    warnings: list[Notice]


class Journal(NamedTuple):
    folder: Path

    @property
    def path(self) -> Path:
        return self.folder / NAME

    def record(self, target: Path, receipt: Receipt) -> None:
        """Each worker does this itself, so that a job is on record even if nobody hears of its outcome."""
        try:
            with self.path.open("ab", buffering=0) as journal:
                journal.write(self._line(target, receipt))
        except OSError as error:
            raise WriteError.at(self.path, error) from error

    def tidy(self, latest: Mapping[Path, Receipt]) -> dict[Path, Receipt]:
        """Write it afresh, without lines that were cut short or replaced, and give every receipt by its target.

        `latest` restores any line that was lost: appending is not atomic on every file system.
        """
        found = read_bytes(self.path) if self.path.is_file() else None
        entries = filter(None, map(_parse, (found or b"").splitlines()))
        receipts = {self.folder / name: receipt for name, receipt in entries} | dict(latest)
        if (tidied := b"".join(self._line(*entry) for entry in receipts.items())) != found:
            write_files({self.path: tidied})  # only if need be, as a line that another batch adds meanwhile is lost
        return receipts

    def _line(self, target: Path, receipt: Receipt) -> bytes:
        return json.dumps({"target": target.relative_to(self.folder).as_posix(), **receipt._asdict()}).encode() + b"\n"


def _parse(line: bytes) -> tuple[Path, Receipt] | None:
    """A line that cannot be read only means that its job is done again."""
    with suppress(ValueError, KeyError, TypeError, AttributeError):
        entry = json.loads(line)
        target = Path(entry["target"])
        outputs: dict[str, Stamp] = {
            target.with_name(name).name: (size, time) for name, (size, time) in entry["outputs"].items()
        }
        warnings = [Notice(Kind(kind), str(message)) for kind, message in entry["warnings"]]
        model = str(entry["model"]) if entry["model"] else None
        if not target.anchor:
            return target, Receipt(entry["call"], entry["fingerprint"], outputs, model, warnings)
    return None
