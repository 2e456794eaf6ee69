"""One job of a batch, as a worker does it. Everything here can be pickled."""

import os
from collections.abc import Mapping
from contextlib import suppress
from enum import StrEnum, auto
from hashlib import sha256
from pathlib import Path
from typing import Any, Literal, NamedTuple

from oldbones.errors import OldbonesError, UsageError
from oldbones.model import Model
from oldbones.notices import Notice

type Stamp = tuple[int, int] | None  # size and time of last change; None for a file that is absent


class Status(StrEnum):
    WRITTEN = auto()
    UNCHANGED = auto()  # an earlier run's output is still right
    FAILED = auto()


class Recipe(NamedTuple):
    """What is done to every input."""

    action: Literal["render", "convert", "texture"]
    reading: Mapping[str, Any]  # the arguments of `load`
    options: Mapping[str, Any]  # those of `save_picture` or `save`
    version: str  # of oldbones, since a new one may draw better


class Receipt(NamedTuple):
    """What a finished job was made from, and what it left."""

    recipe: str  # digests
    fingerprint: str
    outputs: dict[str, Stamp]  # by name, in the target's folder
    warnings: list[Notice]


class Job(NamedTuple):
    label: str  # the input, for people
    source: Mapping[str, Any]  # the arguments of `load` that name it
    target: Path
    previous: Receipt | None = None
    may_replace: bool = True  # a file at the target that no batch wrote


class Outcome(NamedTuple):
    label: str
    target: Path
    status: Status
    receipt: Receipt | None = None
    error: str | None = None

    @property
    def warnings(self) -> list[Notice]:
        return self.receipt.warnings if self.receipt else []


def do_jobs(jobs: list[Job], recipe: Recipe) -> list[Outcome]:
    return [_do_or_explain(job, recipe) for job in jobs]


def stamp(path: Path) -> Stamp:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_size, status.st_mtime_ns


def failure(job: Job, error: str) -> Outcome:
    return Outcome(job.label, job.target, Status.FAILED, error=error)


def _do_or_explain(job: Job, recipe: Recipe) -> Outcome:
    try:
        return _do(job, recipe)
    except UsageError:
        raise  # no other input would fare better
    except OldbonesError as error:
        if job.previous and job.previous.recipe == _digest(recipe):
            _remove_outputs(job.target, job.previous)
        return failure(job, str(error))
    except Exception as error:  # even a fault of ours must not stop the other files
        return failure(job, f"{job.label}: {type(error).__name__}: {error}")


def _do(job: Job, recipe: Recipe) -> Outcome:
    from oldbones.loading import load

    # Loading is lazy and cheap, and only it can tell that a texture has appeared, or that a patch now hides one.
    model = None if recipe.action == "texture" else load(**job.source, **recipe.reading)
    inputs = list(model.input_paths()) if model else [Path(job.source["path"])]
    fingerprint = _digest((recipe, job.source, sorted((os.fspath(path), stamp(path)) for path in set(inputs))))
    earlier = job.previous
    if earlier and earlier.fingerprint == fingerprint and _stamps(job.target, list(earlier.outputs)) == earlier.outputs:
        return Outcome(job.label, job.target, Status.UNCHANGED, earlier)
    if not (earlier or job.may_replace) and os.path.lexists(job.target):
        raise OldbonesError(f"{job.target}: lies among the inputs, and may be one; choose another output folder")

    outputs = _stamps(job.target, [path.name for path in _write(model, job, recipe)])
    receipt = Receipt(_digest(recipe), fingerprint, outputs, list(model.warnings) if model else [])
    return Outcome(job.label, job.target, Status.WRITTEN, receipt)


def _write(model: Model | None, job: Job, recipe: Recipe) -> list[Path]:
    if model and recipe.action == "render":
        from oldbones.picture_files import save_picture

        save_picture(model, job.target, **recipe.options)
        return [job.target]
    from oldbones.saving import save, save_texture

    return save(model, job.target, **recipe.options) if model else save_texture(job.source["path"], job.target)


def _remove_outputs(target: Path, receipt: Receipt) -> None:
    """The same call worked before, so the input has changed and they are stale. One that somebody edited stays."""
    for name, written in receipt.outputs.items():
        if stamp(target.with_name(name)) == written:
            with suppress(OSError):
                target.with_name(name).unlink()


def _digest(facts: object) -> str:
    return sha256(ascii(facts).encode()).hexdigest()[:32]


def _stamps(target: Path, names: list[str]) -> dict[str, Stamp]:
    return {name: stamp(target.with_name(name)) for name in names}
