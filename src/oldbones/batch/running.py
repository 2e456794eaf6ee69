"""Handing jobs to an executor a few at a time, so that memory stays flat and a dead worker loses nothing."""

import signal
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Executor, Future, ThreadPoolExecutor, wait
from itertools import batched

from oldbones.batch.work import Job, Outcome, Recipe, do_jobs, failure
from oldbones.errors import UsageError

_JOBS_A_PROCESS = 50  # fewer are done on threads before a new process has started
_MOST_JOBS_A_TASK = 8
_TASKS_AHEAD_OF_A_CLUSTER = 1024
_IDLE_SECONDS = 10  # after which the workers of a killed parent leave
_ONE_THREAD = {"OLDBONES_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}


def run_on(executor: Executor, jobs: list[Job], recipe: Recipe) -> Iterator[Outcome]:
    """On the caller's executor, which is left running."""
    tasks = _tasks(jobs, 16)
    for task, future in _completions(executor, tasks, recipe, _TASKS_AHEAD_OF_A_CLUSTER):
        yield from _outcomes(task, future)
    yield from (failure(job, f"{job.label}: the executor broke before its turn") for task in tasks for job in task)


def run_here(jobs: list[Job], recipe: Recipe, workers: int) -> Iterator[Outcome]:
    """On this machine's cores. Those that get no job of their own help with the others."""
    recipe = recipe._replace(threads=recipe.threads or max(workers // len(jobs), 1))
    if workers == 1 or len(jobs) == 1:
        for job in jobs:
            yield from do_jobs([job], recipe)
    elif len(jobs) < 2 * _JOBS_A_PROCESS:
        yield from _run_until_done(lambda: ThreadPoolExecutor(workers), _tasks(jobs, workers), recipe, workers)
    else:
        processes = min(workers, len(jobs) // _JOBS_A_PROCESS)
        yield from _run_until_done(lambda: _process_pool(processes), _tasks(jobs, processes), recipe, processes)


def _run_until_done(
    new_pool: Callable[[], Executor], tasks: deque[list[Job]], recipe: Recipe, workers: int
) -> Iterator[Outcome]:
    """A worker's death breaks its whole pool. The jobs in hand are then tried one by one, to find which did it."""
    suspects: deque[list[Job]] = deque()
    while tasks or suspects:
        one_by_one = bool(suspects)
        with new_pool() as pool:
            for task, future in _completions(pool, suspects or tasks, recipe, 1 if one_by_one else 2 * workers):
                if isinstance(future.exception(), BrokenExecutor) and not one_by_one:
                    suspects.extend([job] for job in task)
                else:
                    yield from _outcomes(task, future)


def _completions(
    executor: Executor, tasks: deque[list[Job]], recipe: Recipe, ahead: int
) -> Iterator[tuple[list[Job], Future[list[Outcome]]]]:
    """Takes tasks from the queue until it is empty or the executor breaks."""
    running: dict[Future[list[Outcome]], list[Job]] = {}
    broken = False
    try:
        while running or (tasks and not broken):
            try:
                while tasks and len(running) < ahead and not broken:
                    future = executor.submit(do_jobs, tasks[0], recipe)
                    running[future] = tasks.popleft()
            except BrokenExecutor:
                broken = True
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                yield running.pop(future), future
    finally:
        for future in running:
            future.cancel()


def _outcomes(task: list[Job], future: Future[list[Outcome]]) -> list[Outcome]:
    try:
        return future.result()
    except UsageError:
        raise
    except Exception as error:
        return [failure(job, f"{job.label}: its worker failed: {type(error).__name__}") for job in task]


def _tasks(jobs: list[Job], workers: int) -> deque[list[Job]]:
    size = min(max(len(jobs) // (16 * workers), 1), _MOST_JOBS_A_TASK)
    return deque(map(list, batched(jobs, size, strict=False)))


def _process_pool(processes: int) -> Executor:
    """Loky's, since the standard pool would run the caller's whole script again in every worker."""
    from loky import ProcessPoolExecutor

    pool: Executor = ProcessPoolExecutor(processes, timeout=_IDLE_SECONDS, initializer=_ignore_ctrl_c, env=_ONE_THREAD)
    return pool


def _ignore_ctrl_c() -> None:
    """The parent stops handing out work, and the jobs in hand finish."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
