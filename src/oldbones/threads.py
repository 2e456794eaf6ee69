"""One pool of threads, for kernels and codecs that release the interpreter lock."""

import os
from collections.abc import Callable, Sequence
from functools import cache
from typing import TYPE_CHECKING

from oldbones.errors import UsageError

if TYPE_CHECKING:
    from concurrent.futures import ThreadPoolExecutor


def thread_count(requested: int | None = None) -> int:
    """`requested`, else OLDBONES_THREADS, else the cores that this process may use."""
    setting = str(requested) if requested is not None else os.environ.get("OLDBONES_THREADS")
    if not setting:
        return os.process_cpu_count() or 1
    if not setting.isdecimal() or int(setting) < 1:
        raise UsageError(f"the number of threads must be a whole number from 1 up, not {setting!r}")
    return int(setting)


def in_parallel[Item, Result](
    work: Callable[[Item], Result], items: Sequence[Item], threads: int | None = None
) -> list[Result]:
    """`work` on each item, with results in order. The caller works too, so calls may nest."""
    helpers = min(thread_count(threads), len(items)) - 1
    if helpers < 1:
        return [work(item) for item in items]

    results: dict[int, Result] = {}
    unclaimed = list(reversed(range(len(items))))

    def drain() -> None:
        try:
            while True:
                try:
                    index = unclaimed.pop()
                except IndexError:
                    return
                results[index] = work(items[index])
        finally:
            unclaimed.clear()  # after a failure, the others start nothing new

    pool = _pool(os.getpid())
    futures = [pool.submit(drain) for _ in range(helpers)]
    try:
        drain()
    finally:
        for future in futures:
            if not future.cancel():
                future.result()
    return [results[index] for index in range(len(items))]


@cache
def _pool(process: int) -> ThreadPoolExecutor:
    """Keyed by process, since a forked child inherits the pool but not its threads."""
    from concurrent.futures import ThreadPoolExecutor

    return ThreadPoolExecutor(max(os.process_cpu_count() or 1, 8), thread_name_prefix="oldbones")
