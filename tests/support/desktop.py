"""A private X server, and the viewer in it, worked by keys and mouse as a user would."""

import os
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager
from importlib.util import find_spec

import numpy as np
from PIL import ImageGrab

from support.corpus import need
from support.gpu import gpu_renderer

WIDTH, HEIGHT = 1280, 800  # of the viewer's window, and so of the screen
LEFT, TOP, MESSAGES = 420, 40, 70  # the sidebar's width, the bars' height, and that of the messages
PATIENCE = 180  # seconds: the first run compiles the renderer


@contextmanager
def x_server():
    """Gives its DISPLAY."""
    gpu_renderer()
    need(shutil.which("Xvfb") and shutil.which("xdotool"), "Xvfb or xdotool")
    need(all(map(find_spec, ("imgui_bundle", "glfw", "rendercanvas"))), "the extra `view`")
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", f"{WIDTH}x{HEIGHT}x24", "-nolisten", "tcp"]
    command += ["-noreset", "-r"]  # a key that is held up by a busy machine must not repeat
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            yield f":{int(server.stdout.readline())}"
        finally:
            server.terminate()


@contextmanager
def viewer(display, folder, *arguments):
    """`oldbones view`, run in `folder`. At the end it must quit when told, having printed no error."""
    environment = os.environ | {"DISPLAY": display}
    environment.pop("WAYLAND_DISPLAY", None)
    command = [sys.executable, "-m", "oldbones", "view", *map(str, arguments)]
    with subprocess.Popen(command, cwd=folder, env=environment, stderr=subprocess.PIPE, text=True) as process:
        try:
            window = Viewer(process, environment)
            yield window
            window.press("q")
            _, errors = process.communicate(timeout=PATIENCE)
            assert process.returncode == 0, errors
            assert all(line.startswith("note:") for line in errors.splitlines()), errors
        finally:
            process.kill()


class Viewer:
    def __init__(self, process, environment):
        self._process, self._environment = process, environment
        self.id = self.wait(lambda: self.xdotool("search", "--onlyvisible", "--name", " - oldbones$"), "a window")
        self.xdotool("windowmove", self.id, 0, 0, "windowfocus", self.id, "mousemove", WIDTH - 5, HEIGHT // 2)

    def xdotool(self, *arguments):
        command = ["xdotool", *map(str, arguments)]
        return subprocess.run(command, env=self._environment, capture_output=True, text=True).stdout.strip()

    def wait(self, condition, what):
        deadline = time.monotonic() + PATIENCE
        while not (result := condition()):
            assert self._process.poll() is None, self._process.stderr.read()
            assert time.monotonic() < deadline, f"{what} did not come"
            time.sleep(0.1)
        return result

    def wait_for_title(self, title):
        self.wait(lambda: self.xdotool("getwindowname", self.id) == f"{title} - oldbones", f"the title {title!r}")

    def wait_for_picture(self, condition):
        """Gives the first picture of the model that meets the condition, and is the same a moment later."""
        seen = [None]

        def holds():
            seen[:] = seen[-1], self.picture()
            return condition(seen[1]) and np.array_equal(*seen)

        self.wait(holds, "the expected picture")
        return seen[1]

    def picture(self):
        """The model's part of the screen, less the lines at its top where messages go."""
        return self.screen()[TOP + MESSAGES : -TOP, LEFT:]

    def screen(self):
        return np.asarray(ImageGrab.grab(xdisplay=self._environment["DISPLAY"]))

    def press(self, *keys):
        self.xdotool("key", *keys)

    def click(self, x, y, button=1, times=1):
        self.xdotool("mousemove", x, y, "click", "--repeat", times, "--delay", 10, button)

    def drag(self, start, end, button=1):
        self.xdotool("mousemove", *start, "mousedown", button, "mousemove", *end, "mouseup", button)
