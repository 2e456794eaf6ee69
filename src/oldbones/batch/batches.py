"""`render_all` and `convert_all`."""

import os
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import Executor
from importlib.metadata import version
from pathlib import Path
from typing import Any, Literal

from oldbones.batch import gallery as galleries
from oldbones.batch import report as reports
from oldbones.batch.journal import Journal
from oldbones.batch.planning import MODEL_SUFFIXES, TEXTURE_SUFFIXES, Input, display_input, find_inputs, plan_jobs
from oldbones.batch.report import Report
from oldbones.batch.running import run_here, run_on
from oldbones.batch.work import Job, Outcome, Recipe, Status
from oldbones.errors import UsageError
from oldbones.export.pictures import SUFFIXES as PICTURE_SUFFIXES
from oldbones.files.data import Paths, as_paths, open_data
from oldbones.files.folder import Folder
from oldbones.output import write_files
from oldbones.saving import MODEL_SUFFIXES as EXPORT_SUFFIXES
from oldbones.threads import thread_count

type Progress = Callable[[Iterable[Outcome], int], Iterable[Outcome]]


def render_all(inputs: Paths, folder: str | os.PathLike[str], to: str = "png", **keywords: Any) -> Report:
    """Draw many models into a folder that mirrors them. A bad file does not stop the rest, and a second call resumes.

    inputs: files, folders, patterns, and names or patterns in the data.
    displays: more inputs, as pairs such as `("creature", 5)`.
    reading: the arguments of `load`, such as `{"data": "World of Warcraft"}`.
    executor: any `concurrent.futures.Executor` whose workers see the same files. By default, this machine's cores.
    workers: how many of those cores to use.
    gallery: also write a searchable index.html.
    progress: wraps the outcomes as they come, given how many there will be.

    The other keywords are those of `save_picture`.
    """
    return _run("render", inputs, Path(folder), _suffix(to, [*PICTURE_SUFFIXES]), **keywords)


def convert_all(inputs: Paths, folder: str | os.PathLike[str], to: str = "glb", **keywords: Any) -> Report:
    """Like `render_all`, with the keywords of `save`. If `to` is a picture format, it is BLP files that are taken."""
    suffix = _suffix(to, [*EXPORT_SUFFIXES, *PICTURE_SUFFIXES])
    return _run("texture" if suffix in PICTURE_SUFFIXES else "convert", inputs, Path(folder), suffix, **keywords)


def _run(
    action: Literal["render", "convert", "texture"],
    given: Paths,
    folder: Path,
    suffix: str,
    *,
    displays: Iterable[tuple[str, int]] = (),
    reading: Mapping[str, Any] | None = None,
    executor: Executor | None = None,
    workers: int | None = None,
    gallery: bool = False,
    progress: Progress = lambda outcomes, count: outcomes,
    **options: Any,
) -> Report:
    folder, cores = folder.absolute(), thread_count(workers)
    reading = dict(reading or {})
    if reading.get("data") is not None:  # workers may have another current folder
        reading["data"] = [path.expanduser().absolute() for path in as_paths(reading["data"])]
    data = open_data(reading.get("data"))
    recipe = Recipe(action, reading, options, version("oldbones"))
    inputs, roots = find_inputs(as_paths(given), TEXTURE_SUFFIXES if action == "texture" else MODEL_SUFFIXES, data)
    inputs += [display_input(kind, display) for kind, display in displays]
    if not inputs:
        raise UsageError("there is nothing to do: name a file, a folder, a pattern or display ids that have models")
    if gallery:
        galleries.refuse_foreign_page(folder)

    journal = Journal(folder)
    jobs = _jobs(
        inputs, folder, suffix, journal, roots + [layer.root for layer in data.layers if isinstance(layer, Folder)]
    )
    outcomes = {}
    for outcome in progress(run_on(executor, jobs, recipe) if executor else run_here(jobs, recipe, cores), len(jobs)):
        outcomes[outcome.target] = outcome
        if outcome.status is Status.WRITTEN and outcome.receipt:
            journal.record(outcome.target, outcome.receipt)

    report = Report(folder, [outcomes[job.target] for job in jobs])
    page = {folder / galleries.NAME: galleries.gallery_page(report)} if gallery else {}
    write_files({folder / reports.NAME: report.as_json()} | page)
    return report


def _jobs(inputs: list[Input], folder: Path, suffix: str, journal: Journal, sources: list[Path]) -> list[Job]:
    """Among the inputs, a file that we did not write may be some model's texture, so it is never replaced."""
    real = folder.resolve()
    among_inputs = real.name.lower() in ("texture", "textures") or any(
        map(real.is_relative_to, map(Path.resolve, sources))
    )
    planned = plan_jobs(inputs, folder, suffix)
    return [job._replace(previous=journal.receipt(job.target), may_replace=not among_inputs) for job in planned]


def _suffix(to: str, choices: list[str]) -> str:
    suffix = "." + to.lower().removeprefix(".")
    if suffix not in choices:
        raise UsageError(f"the format must be one of {', '.join(choice[1:] for choice in choices)}, not {to!r}")
    return suffix
