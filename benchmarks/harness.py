"""What every benchmark shares: timing, the corpus, peers in Node, and rows of the table.

A benchmark is a script with a `rows()` generator that ends in `main(rows)`. `run.py` runs them all.
"""

import json
import os
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).parent
CORPUS = Path(os.environ.get("OLDBONES_SHARED", HERE.parents[1] / "shared")) / "corpus"


class Row(NamedTuple):
    job: str
    ours: float  # seconds
    peer: str = ""
    theirs: float | None = None  # seconds
    floor: float | None = None  # the least that theirs / ours should be

    def __str__(self):
        if self.theirs is None:
            return f"| {self.job} | {duration(self.ours)} | {self.peer} | | | |"
        ratio = self.theirs / self.ours
        floor = "" if self.floor is None else f"{self.floor:.2g}" + ("" if ratio >= self.floor else " (missed)")
        return f"| {self.job} | {duration(self.ours)} | {self.peer} | {duration(self.theirs)} | {ratio:.2f} | {floor} |"


HEADER = "| Job | oldbones | Peer | Peer's time | Peer / oldbones | Floor |\n|---|--:|---|--:|--:|--:|"


def duration(seconds):
    value, unit = (
        (seconds, "s") if seconds >= 1 else (seconds * 1e3, "ms") if seconds >= 1e-3 else (seconds * 1e6, "µs")
    )
    return f"{value:.{0 if value >= 100 else 1 if value >= 10 else 2}f} {unit}"


def best(call, budget=0.3, at_least=3):
    """The quickest of repeated calls, in seconds, after one to warm up."""
    call()
    times = []
    while len(times) < at_least or sum(times) < budget:
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return min(times)


def best_command(*arguments, runs=5):
    """The quickest run of `python ARGUMENTS`, start-up included."""
    command = [sys.executable, *map(str, arguments)]
    return best(lambda: subprocess.run(command, check=True, capture_output=True), budget=0, at_least=runs)


def peak_megabytes(command, cwd=None):
    """Run a command, and give the most memory that any one of its processes held."""
    with subprocess.Popen(command, cwd=cwd, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as running:
        _, status, usage = os.wait4(running.pid, 0)
    assert status == 0
    return usage.ru_maxrss / 1024


def corpus_file(name):
    return min(CORPUS.rglob(name))


def node(script, *arguments):
    """The JSON that a script in this folder prints. `npm install` here fetches the peers."""
    command = ["node", HERE / script, *arguments]
    return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)


def main(rows):
    print(HEADER)
    for row in rows():
        print(row, flush=True)
