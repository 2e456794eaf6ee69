"""Writing files whole or not at all, and never over an input."""

import os
import re
from collections.abc import Buffer, Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from zlib import crc32

from oldbones.errors import OldbonesError

_FORBIDDEN = r'[\x00-\x1f<>:"|?*\\/]|[. ]$|^(?=(?:con|prn|aux|nul|com\d|lpt\d) *(?:\.|$))'
_DRAFT = re.compile(r"\.([0-9a-f]{8})-[0-9a-f]{16}\.part")
_LEDGER = ".oldbones-files.txt"


class WriteError(OldbonesError):
    """A fault of the place that is written to, such as a full disk, and not of the input."""

    @classmethod
    def at(cls, path: Path, cause: OSError) -> WriteError:
        in_the_way = next((f"{each} is a file, not a folder" for each in path.parents if each.is_file()), None)
        return cls(f"{path}: cannot be written: {in_the_way or cause.strerror}")


def portable_name(name: str) -> str:
    """One part of a path from inside a file, as a name that is a plain file on every system."""
    return re.sub(_FORBIDDEN, "_", name, flags=re.IGNORECASE)


def write_files(contents: Mapping[Path, Buffer], inputs: Iterable[Path] = ()) -> None:
    """Write every file under a temporary name, then move them into place in order. Makes their folders."""
    drafts: dict[Path, Path] = {}
    target, mark = None, _mark(list(contents)[-1]) if contents else ""
    try:
        refuse_inputs(contents, inputs)
        for target, content in contents.items():
            target.parent.mkdir(parents=True, exist_ok=True)
            drafts[target] = target.with_name(f".{mark}-{os.urandom(8).hex()}.part")
            drafts[target].write_bytes(content)
        for target in contents:
            drafts[target].replace(target)
            del drafts[target]
    except OSError as error:
        raise WriteError.at(target or Path(error.filename), error) from error
    finally:
        for draft in drafts.values():
            _discard(draft)


def write_set(folder: Path, files: Mapping[str, Buffer], inputs: Iterable[Path]) -> None:
    """For files with common names, which replace only those that an earlier call wrote there.

    The list of those is moved into place first, so that an interrupted call can be repeated.
    """
    ledger, contents = folder / _LEDGER, {folder / name: content for name, content in files.items()}
    try:
        ours = ledger.read_text("ascii", "replace").split() if ledger.is_file() else []
        refuse_inputs(contents, inputs)
        for target, content in contents.items():
            if target.name not in ours and differs(target, content):
                raise WriteError(f"{target}: exists, and oldbones did not write it; choose another folder")
    except OSError as error:
        raise WriteError.at(Path(error.filename or folder), error) from error
    write_files({ledger: "".join(f"{name}\n" for name in sorted({*ours, *files})).encode()} | contents)


def differs(path: Path, content: Buffer) -> bool:
    """Whether a file is there that holds something else."""
    try:
        return path.is_file() and (path.stat().st_size != memoryview(content).nbytes or path.read_bytes() != content)
    except OSError as error:
        raise WriteError(f"{path}: cannot be read: {error.strerror}") from error


def remove_drafts(targets: Iterable[Path]) -> None:
    """Remove what a killed process left of calls to `write_files` that ended with one of these files."""
    wanted = {(target.parent, _mark(target)) for target in targets}
    for folder in {folder for folder, _ in wanted}:
        for path in folder.glob(".*.part"):
            if (draft := _DRAFT.fullmatch(path.name)) and (folder, draft[1]) in wanted:
                _discard(path)


def _mark(target: Path) -> str:
    return f"{crc32(os.fsencode(target.name)):08x}"


def _discard(draft: Path) -> None:
    with suppress(OSError):  # it may never have been made, as in a folder that cannot be written
        draft.unlink()


def refuse_escape(target: Path, folder: Path) -> None:
    """Raise if a link leads from `folder` to a target outside it."""
    try:
        real = Path(os.path.realpath(target))
    except ValueError as error:  # the file system's encoding lacks one of its letters
        raise WriteError(f"{target}: cannot be written: {error}") from error
    if not real.is_relative_to(os.path.realpath(folder)):
        raise WriteError(f"{target}: leads outside {folder}, so it is not written")


def refuse_inputs(targets: Iterable[Path], inputs: Iterable[Path]) -> None:
    """Raise if a target is one of the inputs, under any name, or is not a plain file."""
    existing = [target for target in targets if target.exists()]
    sources = [source for source in inputs if source.exists()] if existing else []
    for target in existing:
        if not target.is_file():
            raise WriteError(f"{target}: cannot be written: it exists and is not a plain file")
        if any(target.samefile(source) for source in sources):
            raise WriteError(f"{target}: is one of the inputs; choose another output")
