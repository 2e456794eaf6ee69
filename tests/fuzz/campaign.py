"""Coverage-guided fuzzing. Any outcome but a result or an OldbonesError of one line is a finding.

    export PYTHONPATH=tests NUMBA_BOUNDSCHECK=1 NUMBA_CACHE_DIR=/tmp/checked
    python -m fuzz.campaign findings --seconds 10 --rounds 20 [TARGET ...]
    python -m fuzz.campaign findings --replay findings/*.case

The folder gets `counts.json`, and a `.case` and a `.txt` for each kind of finding. After a crash or a hang,
`running` holds the case at fault.
"""

import argparse
import faulthandler
import json
import os
import pickle
import re
import resource
import signal
import sys
import tempfile
import time
import traceback
import warnings
from collections import Counter, defaultdict
from contextlib import chdir, suppress
from functools import cache
from pathlib import Path
from random import Random
from typing import NamedTuple
from zlib import crc32

import oldbones
from fuzz.mutation import mutate, noting_fields, tokens_of
from fuzz.targets import CORPUS_TARGETS, TARGETS
from fuzz.uses import require_one_line

_SLOW_SECONDS, _HUNG_SECONDS = 3, 120  # of CPU time. The longer leaves room for compiling
_MOST_MEMORY = 3 << 30
_PACKAGE = str(Path(oldbones.__file__).parent)
_ALL_TARGETS = TARGETS | CORPUS_TARGETS


class Case(NamedTuple):
    target: str
    seed: int  # which of the target's sets of files
    changes: dict[str, bytes]
    choices: int  # seeds the uses that are made of it

    def run(self, everything=False):
        """Whether it was read."""
        try:
            _ALL_TARGETS[self.target].run(
                seeds(self.target)[self.seed] | self.changes, Random(self.choices), everything
            )
        except oldbones.OldbonesError as error:
            require_one_line(error)
            return False
        return True


@cache
def seeds(target):
    return _ALL_TARGETS[target].seeds()


class Branches:
    """Counts the package's branches that have been taken. Each reports only once, so old ones cost nothing."""

    def __init__(self):
        self.count = 0
        monitoring, tool = sys.monitoring, 4
        monitoring.use_tool_id(tool, "fuzz")
        for event in (monitoring.events.BRANCH_LEFT, monitoring.events.BRANCH_RIGHT):
            monitoring.register_callback(tool, event, self._taken)
        monitoring.set_events(tool, monitoring.events.BRANCH_LEFT | monitoring.events.BRANCH_RIGHT)

    def _taken(self, code, source, destination):
        self.count += code.co_filename.startswith(_PACKAGE)
        return sys.monitoring.DISABLE


class Pool:
    """One target's cases that are worth changing further."""

    def __init__(self, name, chance):
        self._target, self._chance = _ALL_TARGETS[name], chance
        self._sound = [Case(name, seed, {}, 0) for seed in range(len(seeds(name)))]
        self._fields = list(map(self._learn_fields, self._sound))
        self._names = [[name for name in files if name.endswith(self._target.endings)] for files in seeds(name)]
        texts = (data for files in seeds(name) for data in files.values() if b"\0" not in data)
        words = {token for text in texts for token in tokens_of(text) if token[:1].isalpha()}
        self._words = sorted(words | set(map(str.encode, self._target.words)))
        self.novel = []

    def _learn_fields(self, case):
        is_ours = case.target in TARGETS
        with noting_fields(seeds(case.target)[case.seed]) as fields:
            assert case.run(everything=is_ours) or not is_ours, f"seed {case.seed} of {case.target} is refused"
        return defaultdict(list, {name: list(found.values()) for name, found in fields.items()})

    def next_case(self):
        chance = self._chance
        target, seed, changes, _ = chance.choice(self.novel if self.novel and chance.random() < 0.5 else self._sound)
        for _ in range(chance.choice((1, 1, 1, 2, 2, 3, 6))):
            name = chance.choice(self._names[seed])
            data = changes.get(name, seeds(target)[seed][name])
            changes = changes | {name: mutate(data, self._fields[seed][name], self._words, chance)}
        return Case(target, seed, changes, chance.getrandbits(32))


class Campaign:
    def __init__(self, folder, seed):
        self._folder, self._branches = folder, Branches()
        self._pool = cache(lambda name: Pool(name, Random(f"{name} {seed}")))
        self._running = os.open(folder / "running", os.O_WRONLY | os.O_CREAT)
        self._counts = defaultdict(Counter)
        self.findings = set()

    def fuzz(self, name, inputs, seconds):
        pool, counts = self._pool(name), self._counts[name]
        end = time.process_time() + seconds
        for _ in range(inputs):
            case, branches = pool.next_case(), self._branches.count
            outcome = self._outcome(case)
            counts[outcome] += 1
            if outcome != "faulty" and self._branches.count > branches:
                pool.novel.append(case)
            if time.process_time() > end:
                break
        (self._folder / "counts.json").write_text(json.dumps(self._counts, indent=1))

    def _outcome(self, case):
        os.pwrite(self._running, pickle.dumps(tuple(case)), 0)
        try:
            was_read, seconds = _timed(case)
            if seconds > _SLOW_SECONDS and _timed(case)[1] > _SLOW_SECONDS:  # the first may have compiled a kernel
                self._keep(case, f"slow {case.target} {seconds:.0f}s", "")
                return "faulty"
        except Exception as error:
            self._keep(case, _kind(error), traceback.format_exc())
            return "faulty"
        return "read" if was_read else "refused"

    def _keep(self, case, kind, account):
        if kind not in self.findings:
            self.findings.add(kind)
            path = self._folder / f"{crc32(kind.encode()):08x}.case"
            path.write_bytes(pickle.dumps(tuple(case)))
            path.with_suffix(".txt").write_text(f"{kind}\n{case.target}\n{account}", errors="backslashreplace")
            print(path.name, case.target, kind, flush=True)


def _timed(case):
    signal.setitimer(signal.ITIMER_PROF, _HUNG_SECONDS)
    start = time.process_time()
    try:
        return case.run(), time.process_time() - start
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)


def _kind(error):
    """Findings are of one kind if they come from the same place."""
    frames = traceback.extract_tb((error.__cause__ or error).__traceback__ or error.__traceback__)
    last = next((frame for frame in reversed(frames) if frame.filename.startswith(_PACKAGE)), frames[-1])
    place = f"{'/'.join(Path(last.filename).parts[-2:])}:{last.name}"
    return f"{type(error).__name__} {place} {re.split(r'[\d:\'\n]', ascii(str(error))[1:-1])[0][:50]}"


def _replay(paths):
    faults = 0
    for path in paths:
        try:
            was_read, seconds = _timed(Case(*pickle.loads(path.read_bytes())))
            print(path.name, "read" if was_read else "refused", f"in {seconds:.1f} s")
            faults += seconds > _SLOW_SECONDS
        except Exception:
            print(path.name, traceback.format_exc())
            faults += 1
    return faults


def _set_traps():
    if os.environ.get("NUMBA_BOUNDSCHECK") != "1":
        sys.exit("set NUMBA_BOUNDSCHECK=1, and a NUMBA_CACHE_DIR for the checked kernels")
    os.environ["OLDBONES_THREADS"] = "1"
    warnings.simplefilter("error", RuntimeWarning)
    faulthandler.enable()
    faulthandler.register(signal.SIGPROF, chain=True)
    with suppress(ValueError):  # the limit is already lower
        resource.setrlimit(resource.RLIMIT_DATA, (_MOST_MEMORY, _MOST_MEMORY))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=lambda name: Path(name).absolute())
    parser.add_argument("targets", nargs="*", choices=_ALL_TARGETS, default=list(TARGETS))
    parser.add_argument("--inputs", type=int, default=sys.maxsize, help="for each target in each round")
    parser.add_argument("--seconds", type=float, default=10, help="of CPU time, likewise")
    parser.add_argument("--rounds", type=int, default=1)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--replay", nargs="+", type=lambda name: Path(name).absolute())
    options = parser.parse_intermixed_args()
    _set_traps()
    options.folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        if options.replay:
            return _replay(options.replay)
        campaign = Campaign(options.folder, options.seed)
        for name in options.targets * options.rounds:
            campaign.fuzz(name, options.inputs, options.seconds)
    return len(campaign.findings)


if __name__ == "__main__":
    sys.exit(bool(main()))
