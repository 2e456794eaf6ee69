"""`render_all` and `convert_all`."""

import os
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import Executor
from functools import cache, partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

from oldbones.batch import gallery as galleries
from oldbones.batch import report as reports
from oldbones.batch.journal import Journal
from oldbones.batch.planning import display_inputs, find_inputs, plan_jobs
from oldbones.batch.report import Report
from oldbones.batch.running import run_here, run_on
from oldbones.batch.work import Action, Outcome, Recipe, digest
from oldbones.errors import UsageError
from oldbones.export.pictures import SUFFIXES as PICTURE_SUFFIXES
from oldbones.files.data import Data, Paths, as_paths, data_paths, open_data
from oldbones.files.folder import Folder
from oldbones.game.catalog import MODEL_SUFFIXES, TEXTURE_SUFFIXES
from oldbones.output import remove_drafts, write_files
from oldbones.saving import MODEL_SUFFIXES as EXPORT_SUFFIXES
from oldbones.threads import thread_count

type Progress = Callable[[Iterable[Outcome], int], Iterable[Outcome]]


def render_all(inputs: Paths, folder: str | os.PathLike[str], to: str = "png", **keywords: Any) -> Report:
    """Draw many models into a folder that mirrors them. A bad file does not stop the rest, and a second call resumes.

    inputs: files, folders, patterns, and names, folders or patterns in the data.
    displays: more inputs, as pairs such as `("creature", 5)`.
    reading: the arguments of `load`, such as `{"data": "World of Warcraft"}`.
    executor: any `concurrent.futures.Executor` whose workers see the same files. By default, this machine's cores.
    workers: how many of those cores to use.
    gallery: also write a searchable index.html.
    progress: wraps the outcomes as they come, given how many there will be.

    The other keywords are those of `save_picture`.
    """
    return _run("render", inputs, Path(folder), _suffix(to, [*PICTURE_SUFFIXES]), **keywords)


def convert_all(inputs: Paths, folder: str | os.PathLike[str], to: str | None = None, **keywords: Any) -> Report:
    """Like `render_all`, with the keywords of `save`. If `to` is a picture format, it is BLP files that are taken.

    By default `to` is glb, or png if every input ends in `.blp`.
    """
    inputs = as_paths(inputs)
    usual = "png" if {path.suffix.lower() for path in inputs} == {*TEXTURE_SUFFIXES} else "glb"
    suffix = _suffix(to or usual, [*EXPORT_SUFFIXES, *PICTURE_SUFFIXES])
    return _run("texture" if suffix in PICTURE_SUFFIXES else "convert", inputs, Path(folder), suffix, **keywords)


def _run(
    action: Action,
    given: Paths,
    folder: Path,
    suffix: str,
    *,
    displays: Iterable[tuple[str, int | str]] = (),
    reading: Mapping[str, Any] | None = None,
    executor: Executor | None = None,
    workers: int | None = None,
    threads: int | None = None,
    gallery: bool = False,
    progress: Progress = lambda outcomes, count: outcomes,
    **options: Any,
) -> Report:
    folder, cores = folder.absolute(), thread_count(workers)
    reading = dict(reading or {})
    # Workers may have another current folder, and another OLDBONES_DATA.
    reading["data"] = [path.absolute() for path in data_paths(reading.get("data"))]
    data = open_data(reading["data"])
    by_id = display_inputs(displays, data)
    if by_id and action == "texture":
        raise UsageError("a display id names a model, not a texture: `render` makes a picture of it")
    found = find_inputs(as_paths(given), TEXTURE_SUFFIXES if action == "texture" else MODEL_SUFFIXES, data)
    inputs = found.files + by_id
    if not inputs:
        raise UsageError("there is nothing to do: name a file, a folder, a pattern or display ids that have models")
    if gallery:
        galleries.refuse_foreign_page(folder)

    journal = Journal(folder)
    # The version counts, since a new one may draw better.
    recipe = Recipe(action, reading, options, digest((action, reading, options, version("oldbones"))), journal, threads)
    receipts, sources = journal.tidy({}), _source_folders(found.roots, data)
    is_among_inputs = cache(partial(_is_among_inputs, sources))
    jobs = [
        job._replace(previous=receipts.get(job.target), may_replace=not is_among_inputs(job.target.parent))
        for job in plan_jobs(inputs, folder, suffix)
    ]
    running = run_on(executor, jobs, recipe) if executor else run_here(jobs, recipe, cores)
    outcomes = {outcome.target: outcome for outcome in progress(running, len(jobs))}
    remove_drafts(outcomes)  # not those of the journal or the report, which another batch may be writing
    journal.tidy({target: outcome.receipt for target, outcome in outcomes.items() if outcome.receipt})

    report = Report(folder, [outcomes[job.target] for job in jobs], list(found.warnings))
    page = {folder / galleries.NAME: galleries.gallery_page(report)} if gallery else {}
    write_files({folder / reports.NAME: report.as_json()} | page)
    return report


def _source_folders(roots: list[Path], data: Data) -> set[Path]:
    trees = [layer.root for layer in data.layers if isinstance(layer, Folder)]
    return {source.resolve() for source in {*roots, *trees}}


def _is_among_inputs(sources: set[Path], folder: Path) -> bool:
    """There, a file that is not as we left it may be some model's texture, so it is never replaced."""
    try:
        real = folder.resolve()
    except ValueError:  # its job will say that it cannot be written
        return True
    return any(place in sources or place.name.lower() in ("texture", "textures") for place in (real, *real.parents))


def _suffix(to: str, choices: list[str]) -> str:
    suffix = "." + to.lower().removeprefix(".")
    if suffix not in choices:
        raise UsageError(f"the format must be one of {', '.join(choice[1:] for choice in choices)}, not {to!r}")
    return suffix
