"""From files, folders, patterns and display ids to jobs, each with an output name of its own."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from itertools import count
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

from oldbones.batch.work import Job
from oldbones.errors import OldbonesError
from oldbones.files.data import Data
from oldbones.files.folder import keeps_its_kind
from oldbones.files.mirror import Mirror
from oldbones.files.patterns import has_wildcard, is_pattern
from oldbones.files.priority import archives_in
from oldbones.files.source import fold, split_name
from oldbones.game.catalog import Catalog, display_table
from oldbones.game.game import Game
from oldbones.game.outfit import whole_number
from oldbones.notices import Kind, Notices
from oldbones.output import portable_name


class Input(NamedTuple):
    label: str
    source: Mapping[str, Any]  # the arguments of `load` that name it
    place: PurePosixPath  # where it belongs in the output folder, with its own suffix
    any_case: bool = False  # a name in the data has no one spelling


class Inputs(NamedTuple):
    files: list[Input]
    roots: list[Path]  # the folders on disk that they come from
    warnings: Notices


def find_inputs(given: Iterable[Path], suffixes: tuple[str, ...], data: Data) -> Inputs:
    catalog = Catalog(Game(data), suffixes) if data else None
    warnings = catalog.warnings if catalog else Notices()
    on_disk: list[Path] = []
    roots: list[Path] = []
    in_data: dict[str, str] = {}
    for text in given:
        root, files = _on_disk(text, suffixes, data, warnings)
        if files and (is_pattern(text) or data.is_on_disk(text)):
            on_disk += files
            roots.append(root)
            if not data.is_on_disk(text):
                warnings.add(Kind.GUESSED, f"{text}: matches files on disk, so the data were not searched")
        elif catalog and (names := _in_data(text, catalog)):
            in_data |= {fold(name): name for name in names}
        else:
            raise OldbonesError(_why_none(text, suffixes, data))
    # Mirrored from where their paths part. Paths on two drives share nothing, and lose only the drive.
    shared = max(len(os.path.commonprefix([root.parts for root in roots])), 1)  # noqa: RUF071 (by whole parts)
    inputs = [Input(str(path), {"path": str(path)}, PurePosixPath(*path.parts[shared:])) for path in on_disk]
    for name in in_data.values():
        inputs.append(Input(name, {"path": name}, PurePosixPath(*map(portable_name, split_name(name))), any_case=True))
    return Inputs(inputs, roots, warnings)


def display_inputs(displays: Iterable[tuple[str, int | str]], data: Data) -> list[Input]:
    ids = [(kind, whole_number(display, kind)) for kind, display in displays]
    for kind in dict(ids):
        # Without it, as when a drive is not mounted, every job would fail and take its earlier output away.
        display_table(Game(data), kind)
    return [Input(f"{kind} {number}", {kind: number}, PurePosixPath(kind, f"{number}.m2")) for kind, number in ids]


def plan_jobs(inputs: list[Input], folder: Path, suffix: str) -> list[Job]:
    """Outputs that would clash, even only by letter case, keep their input's suffix and then get a number."""
    distinct = list({entry.label: entry for entry in inputs}.values())
    stems = [str(entry.place.parent / entry.place.stem) for entry in distinct]
    sharers = Counter(map(fold, stems))
    jobs, mirror, taken = [], Mirror(folder), {name for name, shares in sharers.items() if shares == 1}
    for entry, stem in zip(distinct, stems, strict=True):
        name = stem
        if sharers[fold(name)] > 1:
            name = next(tried for tried in _numbered(str(entry.place)) if fold(tried) not in taken)
            taken.add(fold(name))
        target = mirror.place(name + suffix) if entry.any_case else folder / (name + suffix)
        jobs.append(Job(entry.label, entry.source, target))
    return jobs


def _numbered(name: str) -> Iterator[str]:
    yield name
    yield from (f"{name}-{number}" for number in count(2))


def _on_disk(text: Path, suffixes: tuple[str, ...], data: Data, warnings: Notices) -> tuple[Path, list[Path]]:
    """The folder to mirror, and the files in it."""
    path = Path(os.path.abspath(text))  # noqa: PTH100 (resolving links would change the names)
    if path.is_dir():
        root, matches = path, [path]
    elif is_pattern(text):
        root = next(folder for folder in path.parents if not has_wildcard(folder) or folder.is_dir())
        matches = list(root.glob(str(path.relative_to(root)), case_sensitive=False))
        if data and not text.is_absolute():  # `*` would enter every folder here, where the data's are meant
            matches = [match for match in matches if not match.is_dir()]
    else:
        return path.parent, [path]

    def unreadable(error: OSError) -> None:
        warnings.add(Kind.SKIPPED, f"{error.filename}: cannot be searched: {error.strerror}")

    walks = (match.walk(on_error=unreadable) for match in matches if match.is_dir())
    below = (folder / name for walk in walks for folder, _, names in walk for name in names)
    # macOS leaves a "._" twin beside each file that it copies to another system.
    wanted = (file for file in {*matches, *below} if file.suffix.lower() in suffixes and not file.name.startswith("._"))
    files = []
    for file in sorted(file for file in wanted if not file.is_dir()):
        if file.is_symlink() and not keeps_its_kind(file):
            warnings.add(Kind.SKIPPED, f"{file}: is a link to a file of another kind, so it is read only if named")
        else:
            files.append(file)
    return root, files


def _in_data(text: Path, catalog: Catalog) -> list[str]:
    """A name that is neither a file nor a folder there is kept, to fail in its own job."""
    name = catalog.file_name(str(text))
    if catalog.data.holds(name):
        return [name]
    if is_pattern(text):
        return catalog.names(str(text))
    return catalog.below(str(text)) or ([] if text.is_dir() else [name])


def _why_none(text: Path, suffixes: tuple[str, ...], data: Data) -> str:
    kinds = " or ".join(suffixes)
    if not text.is_dir():
        return f"{text}: matches no {kinds} file on disk" + (f" or in {data.origin}" if data else "")
    hint = '; for those in its archives, name it with --data and give the pattern "*"' if archives_in(text) else ""
    return f"{text}: holds no {kinds} file{hint}"
