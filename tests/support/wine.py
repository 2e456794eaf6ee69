"""Builds small C programs with winegcc and runs them on Wine's Direct3D, with no GPU and no screen."""

import fcntl
import os
import shutil
import subprocess
import tempfile
from functools import cache
from pathlib import Path

from support.corpus import need

# Making a prefix takes ten seconds, so one is kept between runs and shared by all workers.
_HOME = Path(tempfile.gettempdir()) / f"oldbones-wine-{os.getuid()}"
_ENVIRONMENT = {
    "WINEPREFIX": str(_HOME / "prefix"),
    "WINEDEBUG": "-all",
    "WINEDLLOVERRIDES": "mscoree,mshtml=;winedbg.exe=d;winemenubuilder.exe=d",
    "LIBGL_ALWAYS_SOFTWARE": "1",
    "WINE_D3D_CONFIG": "csmt=0",  # its drawing thread is still running at exit, and now and then crashes there
}
_SECONDS = 180
# Wine's server kills a process that is slow to exit, as happens on a busy machine, and its own status is then lost.
_RUN = """
for attempt in 1 2 3; do
    wine "$@" >printed.txt; status=$?
    [ $status = 137 ] || break
done
cat printed.txt; wineserver -k; wineserver -w; exit $status
"""


def need_wine():
    for tool in ("wine", "wineserver", "winegcc", "xvfb-run"):
        need(shutil.which(tool), tool)


def build(source, folder, *options):
    """Compile a C file into `folder`. The options go to winegcc, as in `-ld3d8` or `-I...`. Gives the program."""
    need_wine()
    program = Path(folder) / Path(source).stem
    _succeed(["winegcc", "-Wall", "-O1", "-o", program, source, *options, "-luser32"], folder)
    return program.with_name(f"{program.name}.exe.so")


def run(program, *arguments, cwd):
    """Run a built program, which must exit with 0. Gives what it printed. Name its files relative to `cwd`."""
    _HOME.mkdir(mode=0o700, exist_ok=True)
    # One at a time: a prefix's server stays tied to the display on which it started.
    with (_HOME / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        _make_prefix()
        return _on_screen(_RUN, [program, *arguments], cwd)


@cache
def _make_prefix():
    ready = _HOME / "prefix" / "ready"
    if not ready.exists():
        _on_screen("wine wineboot --init && wineserver -w", [], _HOME)
        ready.touch()


def _on_screen(script, arguments, cwd):
    screen = ["xvfb-run", "--auto-servernum", "--server-args=-screen 0 1024x768x24"]
    return _succeed([*screen, "timeout", _SECONDS, "sh", "-c", script, "sh", *arguments], cwd)


def _succeed(command, cwd):
    """Output goes to a file, as Wine's background processes would hold a pipe open."""
    with (
        tempfile.TemporaryFile("w+", errors="replace") as output,
        tempfile.TemporaryFile("w+", errors="replace") as log,
    ):
        words = [str(word) for word in command]
        status = subprocess.call(
            words, cwd=cwd, env=os.environ | _ENVIRONMENT, stdin=subprocess.DEVNULL, stdout=output, stderr=log
        )
        output.seek(0)
        log.seek(0)
        printed = output.read()
        assert status == 0, f"{' '.join(words)} exited with {status}:\n{printed}{log.read()}"
        return printed
