"""Whole commands, start-up included, beside the import that each needs. A floor of 0.33 means "within 3 times"."""

import os
import tempfile
import time
from pathlib import Path
from subprocess import run
from sys import executable

from harness import Row, best_command, corpus_file, main, peak_megabytes


def rows():
    numpy, numba = best_command("-c", "import numpy"), best_command("-c", "import numba")
    with tempfile.TemporaryDirectory() as scratch:
        picture = Path(scratch, "a.png")
        yield Row("`--help`", best_command("-m", "oldbones", "--help"), "`import numpy`", numpy, 1 / 3)
        for name in ("Rabbit.m2", "GoblinMale.M2"):
            model = corpus_file(name)
            yield Row(f"`info {name}`", best_command("-m", "oldbones", "info", model), "`import numpy`", numpy, 1 / 3)
            seconds = best_command("-m", "oldbones", "render", model, "-o", picture)
            megabytes = peak_megabytes([executable, "-m", "oldbones", "render", model, "-o", picture])
            yield Row(f"`render {name}` (peak {megabytes:.0f} MB)", seconds, "`import numba`", numba, 1 / 3)

        start = time.perf_counter()
        cold = os.environ | {"NUMBA_CACHE_DIR": scratch}
        run([executable, "-m", "oldbones", "render", model, "-o", picture], env=cold, check=True, capture_output=True)
        yield Row("the first `render`, which compiles", time.perf_counter() - start)


if __name__ == "__main__":
    main(rows)
