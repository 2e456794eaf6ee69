"""From files, folders, patterns and display ids to jobs, each with an output name of its own."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from itertools import takewhile
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

from oldbones.batch.work import Job
from oldbones.errors import OldbonesError
from oldbones.files.data import Data, PathLike
from oldbones.files.patterns import has_wildcard, is_pattern
from oldbones.files.source import fold, split_name
from oldbones.game.catalog import Catalog
from oldbones.game.game import Game
from oldbones.output import portable_name

MODEL_SUFFIXES = (".m2", ".x")
TEXTURE_SUFFIXES = (".blp",)


class Input(NamedTuple):
    label: str
    source: Mapping[str, Any]  # the arguments of `load` that name it
    place: PurePosixPath  # where it belongs in the output folder, with its own suffix


def find_inputs(given: Iterable[PathLike], suffixes: tuple[str, ...], data: Data) -> tuple[list[Input], list[Path]]:
    """The inputs, and the folders on disk that they come from. Those are mirrored from where their paths part."""
    on_disk: list[Path] = []
    roots: list[Path] = []
    in_data: list[str] = []
    for text in given:
        path = Path(os.path.abspath(text))  # noqa: PTH100 (resolving links would change the names)
        root, files = _on_disk(path, is_pattern(text), suffixes)
        if files and (is_pattern(text) or os.path.lexists(path) or not data):
            on_disk += files
            roots.append(root)
        elif not is_pattern(text) and not path.is_dir():
            in_data.append(os.fspath(text))
        elif data and is_pattern(text) and (names := Catalog(Game(data)).names(os.fspath(text))):
            in_data += names
        else:
            raise OldbonesError(f"{text}: holds no {' or '.join(suffixes)} file")
    shared = len(
        list(takewhile(lambda parts: len(set(parts)) == 1, zip(*(root.parts for root in roots), strict=False)))
    )
    inputs = [Input(str(path), {"path": str(path)}, PurePosixPath(*path.parts[max(shared, 1) :])) for path in on_disk]
    inputs += [Input(name, {"path": name}, PurePosixPath(*map(portable_name, split_name(name)))) for name in in_data]
    return inputs, roots


def display_input(kind: str, display: int) -> Input:
    return Input(f"{kind} {display}", {kind: display}, PurePosixPath(kind, f"{display}.m2"))


def plan_jobs(inputs: list[Input], folder: Path, suffix: str) -> list[Job]:
    """Outputs that would clash, even only by letter case, keep their input's suffix and then get a number."""
    distinct = list({entry.label: entry for entry in inputs}.values())
    stems = [entry.place.parent / entry.place.stem for entry in distinct]
    sharers = Counter(fold(str(stem)) for stem in stems)
    jobs, taken = [], {name for name, count in sharers.items() if count == 1}
    for entry, stem in zip(distinct, stems, strict=True):
        name = str(stem)
        if sharers[fold(name)] > 1:
            name = next(tried for tried in _numbered(str(entry.place)) if fold(tried) not in taken)
            taken.add(fold(name))
        jobs.append(Job(entry.label, entry.source, folder / f"{name}{suffix}"))
    return jobs


def _numbered(name: str) -> Iterator[str]:
    yield name
    yield from (f"{name}-{number}" for number in range(2, 1 << 31))


def _on_disk(path: Path, as_pattern: bool, suffixes: tuple[str, ...]) -> tuple[Path, list[Path]]:
    if path.is_dir():
        root, found = path, [folder / name for folder, _, names in path.walk() for name in names]
    elif as_pattern:
        root = next(folder for folder in path.parents if not has_wildcard(folder) or folder.is_dir())
        found = list(root.glob(str(path.relative_to(root)), case_sensitive=False))
    else:
        return path.parent, [path]
    # macOS leaves a "._" twin beside each file that it copies to another system.
    wanted = (file for file in found if file.suffix.lower() in suffixes and not file.name.startswith("._"))
    return root, sorted(file for file in wanted if not file.is_dir())
