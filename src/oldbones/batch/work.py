"""One job of a batch, as a worker does it. Everything here can be pickled."""

import filecmp
import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from enum import StrEnum, auto
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal, NamedTuple

from oldbones.batch.journal import Journal, Receipt, Stamp
from oldbones.errors import OldbonesError, UsageError
from oldbones.files.data import open_data
from oldbones.model import Model
from oldbones.notices import Notice
from oldbones.output import WriteError, refuse_escape

type Action = Literal["render", "convert", "texture"]


class Status(StrEnum):
    WRITTEN = auto()
    UNCHANGED = auto()  # an earlier run's output is still right
    FAILED = auto()


class Recipe(NamedTuple):
    """What is done to every input."""

    action: Action
    reading: Mapping[str, Any]  # the arguments of `load`
    options: Mapping[str, Any]  # those of `save_picture` or `save`
    digest: str  # of all that decides an output, but for its input
    journal: Journal
    threads: int | None = None  # for each job


class Job(NamedTuple):
    label: str  # the input, for people
    source: Mapping[str, Any]  # the arguments of `load` that name it
    target: Path
    previous: Receipt | None = None
    may_replace: bool = True  # a file at the target that is not as a batch left it


class Outcome(NamedTuple):
    label: str
    target: Path
    status: Status
    receipt: Receipt | None = None
    error: str | None = None

    @property
    def model(self) -> str | None:
        return self.receipt.model if self.receipt else None

    @property
    def warnings(self) -> list[Notice]:
        return self.receipt.warnings if self.receipt else []


def do_jobs(jobs: list[Job], recipe: Recipe) -> list[Outcome]:
    return [_do_or_explain(job, recipe) for job in jobs]


def digest(facts: object) -> str:
    return sha256(ascii(facts).encode()).hexdigest()[:32]


def failure(job: Job, error: str) -> Outcome:
    return Outcome(job.label, job.target, Status.FAILED, error=error)


def _do_or_explain(job: Job, recipe: Recipe) -> Outcome:
    try:
        return _do(job, recipe)
    except UsageError:
        raise  # no other input would fare better
    except WriteError as error:
        return failure(job, str(error))
    except OldbonesError as error:
        if job.previous and job.previous.call == _call(job, recipe) and _is_at_hand(job):  # so the input has changed
            removed = _remove_outputs(job.target, job.previous.outputs)
            return failure(job, f"{error}; its earlier output was removed" if removed else str(error))
        return failure(job, str(error))
    except Exception as error:  # even a fault of ours must not stop the other files
        return failure(job, f"{job.label}: {type(error).__name__}: {error}")


def _call(job: Job, recipe: Recipe) -> str:
    return digest((recipe.digest, job.source))


def _is_at_hand(job: Job) -> bool:
    """False for a file on disk that has gone or cannot be read. Its output may be all that is left of it."""
    path = Path(job.source.get("path", ""))
    return not path.is_absolute() or os.access(path, os.R_OK)


def _do(job: Job, recipe: Recipe) -> Outcome:
    refuse_escape(job.target.parent, recipe.journal.folder)
    model, inputs = _open(job, recipe)
    # In order, since that is the archives' priority.
    states = {os.fspath(path): (_stamp(path), os.access(path, os.R_OK)) for path in inputs}
    fingerprint = digest((_call(job, recipe), states))
    earlier = job.previous
    left = earlier.outputs if earlier else {}
    if earlier and earlier.fingerprint == fingerprint and _stamps(job.target, left) == left:
        return Outcome(job.label, job.target, Status.UNCHANGED, earlier)
    is_in_the_way = not job.may_replace and _stamp(job.target) not in (None, left.get(job.target.name))
    if is_in_the_way and not _is_already_right(model, job, recipe):
        raise WriteError(f"{job.target}: lies among the inputs, and may be one; move it or choose another folder")

    outputs = _stamps(job.target, [path.name for path in _write(model, job, recipe)])
    name, warnings = (model.name, list(model.warnings)) if model else (None, [])
    receipt = Receipt(_call(job, recipe), fingerprint, outputs, name, warnings)
    recipe.journal.record(job.target, receipt)
    _remove_outputs(job.target, {file: left[file] for file in left.keys() - outputs})
    return Outcome(job.label, job.target, Status.WRITTEN, receipt)


def _open(job: Job, recipe: Recipe) -> tuple[Model | None, Iterable[Path]]:
    """Loading is lazy and cheap, and only it can tell that a texture has appeared, or that a patch now hides one."""
    if recipe.action == "texture":
        return None, filter(None, [open_data(recipe.reading["data"]).texture(job.source["path"]).path])
    from oldbones.loading import load

    model = load(**job.source, **recipe.reading)
    return model, model.input_paths()


def _write(model: Model | None, job: Job, recipe: Recipe) -> list[Path]:
    if model and recipe.action == "render":
        from oldbones.picture_files import save_picture

        save_picture(model, job.target, threads=recipe.threads, **recipe.options)
        return [job.target]
    from oldbones.saving import save, save_texture

    if model:
        return save(model, job.target, threads=recipe.threads, **recipe.options)
    return save_texture(job.source["path"], job.target, recipe.threads, data=recipe.reading["data"])


def _is_already_right(model: Model | None, job: Job, recipe: Recipe) -> bool:
    """As when a run was stopped between writing the file and recording it."""
    try:
        with TemporaryDirectory() as scratch:
            trial = job._replace(target=Path(scratch, job.target.name))
            _write(model, trial, recipe)
            return filecmp.cmp(trial.target, job.target, shallow=False)
    except OSError:
        return False


def _remove_outputs(target: Path, stale: Mapping[str, Stamp]) -> bool:
    """Whether any went. One that somebody has edited stays."""
    removed = False
    for name, written in stale.items():
        if _stamp(target.with_name(name)) == written:
            with suppress(OSError):
                target.with_name(name).unlink()
                removed = True
    return removed


def _stamps(target: Path, names: Iterable[str]) -> dict[str, Stamp]:
    return {name: _stamp(target.with_name(name)) for name in names}


def _stamp(path: Path) -> Stamp:
    try:
        status = path.stat()
    except OSError, ValueError:
        return None
    return status.st_size, status.st_mtime_ns
