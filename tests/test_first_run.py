"""Compiling the kernels, keeping them, and using them from several threads."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import oldbones

BLEND = """
import numpy, oldbones, oldbones.notices
oldbones.notices.listeners.add(print)
print(oldbones.blend([[1, 2, 3]], [[1]], numpy.zeros((1, 1), "%s"), [2 * numpy.eye(4)]).positions.tolist())
"""
# Python can only print an exception that is raised in a finalizer, and LLVM's bindings have many.
CTRL_C_WHILE_COMPILING = """
import signal, oldbones.notices
class Finalizer:
    def __del__(self):
        signal.raise_signal(signal.SIGINT)
        print(end="")
signal.signal(signal.SIGINT, signal.default_int_handler)
oldbones.notices.listeners.add(lambda message: Finalizer() is None)
"""
CTRL_C_TWICE_IN_A_BATCH = """
import signal, threading, time, oldbones.batch.running, oldbones.cli.main
def long_job(jobs, recipe):
    for _ in range(2 * jobs[0].label.endswith("a.x")):
        time.sleep(1)
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
    time.sleep(20)
    print("waited for")
signal.signal(signal.SIGINT, signal.default_int_handler)
oldbones.batch.running.do_jobs = long_job
oldbones.cli.main.main()
"""


def start(arguments, **environment):
    command = [sys.executable, *map(str, arguments)]
    return subprocess.Popen(
        command, env=os.environ | environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    )


def output_of(process):
    output = process.communicate()[0]
    assert process.returncode == 0, output
    return output


def test_the_first_render_says_that_it_compiles_and_the_next_does_not(scarab, tmp_path):
    def render(name):
        return start(["-m", "oldbones", "render", scarab, "-o", tmp_path / name], NUMBA_CACHE_DIR=str(tmp_path))

    at_once = [render("a.png"), render("b.png")]
    assert [output_of(process).count("compiling") for process in at_once] == [1, 1]
    assert "compiling" not in output_of(render("c.png"))
    assert len({(tmp_path / name).read_bytes() for name in ("a.png", "b.png", "c.png")}) == 1


def test_two_first_runs_with_different_types_do_not_mix_up_their_code(tmp_path):
    for _ in range(2):
        at_once = [start(["-c", BLEND % kind], NUMBA_CACHE_DIR=str(tmp_path)) for kind in ("u1", "i8")]
        assert all(output_of(process).endswith("[[2.0, 4.0, 6.0]]\n") for process in at_once)


def test_with_nowhere_to_keep_the_code_it_still_runs(tmp_path):
    (tmp_path / "file").touch()
    only_there = {"NUMBA_CACHE_LOCATOR_CLASSES": "UserProvidedCacheLocator"}
    process = start(["-c", BLEND % "u1"], NUMBA_CACHE_DIR=str(tmp_path / "file" / "cache"), **only_there)
    assert output_of(process).endswith("[[2.0, 4.0, 6.0]]\n")


@pytest.mark.parametrize("pattern", ["*.nbi", "*.nbc"])
def test_kept_code_that_was_cut_short_is_made_again(tmp_path, pattern):
    def blend():
        return output_of(start(["-c", BLEND % "u1"], NUMBA_CACHE_DIR=str(tmp_path)))

    first = blend()
    for path in tmp_path.rglob(pattern):
        os.truncate(path, 100)
    assert [blend(), blend()] == [first, "[[2.0, 4.0, 6.0]]\n"]


def test_kept_code_with_a_hole_is_made_again(tmp_path):
    def blend():
        return output_of(start(["-c", BLEND % "u1"], NUMBA_CACHE_DIR=str(tmp_path)))

    first = blend()
    for path in tmp_path.rglob("*.nbc"):
        with path.open("r+b") as file:
            file.seek(4096)
            file.write(bytes(4096))
    assert blend() == first


def test_ctrl_c_while_compiling_is_not_lost(tmp_path):
    output = start(["-c", CTRL_C_WHILE_COMPILING + BLEND % "u1"], NUMBA_CACHE_DIR=str(tmp_path)).communicate()[0]
    assert "KeyboardInterrupt" in output.splitlines()
    assert "Exception ignored" not in output


def test_a_second_ctrl_c_does_not_wait_for_a_batchs_threads(tmp_path):
    for name in ("a.x", "b.x"):
        (tmp_path / name).touch()
    process = start(["-c", CTRL_C_TWICE_IN_A_BATCH, "render", tmp_path, "-o", tmp_path / "out", "-j", 2])
    assert (process.communicate()[0], process.returncode) == ("", 130)


def test_one_model_from_several_threads(scarab):
    calls = [(name, time) for name in ("Stand", "Fly", "Run") for time in (0.0, 0.2, 0.4)]
    alone, shared = oldbones.load(scarab), oldbones.load(scarab)
    with ThreadPoolExecutor(6) as pool:
        together = list(pool.map(lambda call: oldbones.render(shared, *call, size=200), calls))
    np.testing.assert_array_equal(together, [oldbones.render(alone, *call, size=200) for call in calls])
