"""A real window under Xvfb, worked by keys and mouse."""

import os
import subprocess
import sys
from contextlib import contextmanager

import numpy as np
import PIL.Image
import pytest
from support.desktop import HEIGHT, LEFT, MESSAGES, TOP, WIDTH, viewer, x_server

BACKGROUND = (51, 54, 61)
MIDDLE = (LEFT + WIDTH) // 2, HEIGHT // 2
TABS = {
    name: (36 + 58 * at, 64)
    for at, name in enumerate(["Clips", "Parts", "Skins", "Bones", "Shaders", "Notes", "Files"])
}
FILTER = 200, 94


def list_row(index):
    return 100, 120 + 22 * index


@pytest.fixture(scope="module")
def display():
    with x_server() as name:
        yield name


@contextmanager
def paused(display, scarab, *options):
    """The window, and its picture at the start of Stand."""
    with viewer(display, scarab.parents[1], scarab, *options) as window:
        window.wait_for_title("Scarab.m2 - Stand")
        window.press("Home")
        window.wait_for_title("Scarab.m2 - Stand (paused)")
        # The title may change before the picture does.
        window.wait(lambda: offers_to_play(window), "the Play button")
        yield window, window.wait_for_picture(lambda picture: area(picture) > 20_000)


def offers_to_play(window):
    """The word is narrower than "Pause"."""
    letters = window.screen()[-TOP:, LEFT : LEFT + 72].min(axis=2) > 150
    return letters.any() and np.ptp(letters.nonzero()[1]) < 32


def drawn(picture):
    return np.abs(picture.astype(int) - BACKGROUND).max(axis=2) > 2


def area(picture):
    return drawn(picture).sum()


def center(picture):
    return np.argwhere(drawn(picture)).mean(axis=0)[::-1]


def unlike(first):
    return lambda picture: (picture != first).any(axis=2).sum() > 1000


def like(first):
    return lambda picture: np.array_equal(picture, first)


def shows_an_error(window):
    red, green, _ = np.moveaxis(window.screen()[TOP : TOP + MESSAGES, LEFT:].astype(int), -1, 0)
    return (red - green > 80).sum() > 100


def test_orbit_pan_zoom_and_frame(display, scarab):
    with paused(display, scarab) as (window, first):
        x, y = MIDDLE
        window.drag((x, y), (x + 60, y + 30), button=3)
        moved = window.wait_for_picture(unlike(first))
        np.testing.assert_allclose(center(moved) - center(first), (60, 30), atol=6)
        window.press("f")
        window.wait_for_picture(like(first))
        window.click(x, y, button=5, times=3)
        window.wait_for_picture(lambda picture: area(picture) / area(first) == pytest.approx(1.15**-6, rel=0.1))
        window.press("f")
        window.wait_for_picture(like(first))
        window.drag((x, y), (x + 100, y))
        window.wait_for_picture(unlike(first))
        window.drag((x + 100, y), (x, y))
        window.wait_for_picture(like(first))


def test_choose_pause_and_scrub(display, scarab):
    with paused(display, scarab) as (window, first):
        window.click(*list_row(2))
        window.wait_for_title("Scarab.m2 - Run (paused)")
        running = window.wait_for_picture(unlike(first))
        window.press("Up")
        window.wait_for_title("Scarab.m2 - Walk (paused)")
        start = window.wait_for_picture(unlike(running))
        window.click(LEFT + 250, HEIGHT - 20)
        window.wait_for_picture(unlike(start))
        window.press("Home")
        window.wait_for_picture(like(start))
        window.click(LEFT + 40, HEIGHT - 20)
        window.wait_for_title("Scarab.m2 - Walk")
        window.wait(lambda: unlike(start)(window.picture()), "movement")
        window.press("space")
        window.wait_for_title("Scarab.m2 - Walk (paused)")


def test_typing_in_a_filter_is_not_taken_for_shortcuts(display, scarab):
    with paused(display, scarab) as (window, first):
        window.click(*FILTER)
        window.press("q", "BackSpace", "w", "Return")
        window.click(*list_row(0))
        window.wait_for_title("Scarab.m2 - Walk (paused)")
        window.press("Up")
        window.wait_for_picture(like(first))


def test_parts_skins_overlays_and_batches(display, scarab):
    with paused(display, scarab) as (window, first):
        for key in "bwe":
            window.press(key)
            window.wait_for_picture(unlike(first))
            window.press(key)
            window.wait_for_picture(like(first))
        window.click(*TABS["Skins"])
        window.click(*list_row(1))
        ruby = window.wait_for_picture(unlike(first))
        assert ruby[..., 0].mean() > first[..., 0].mean()
        window.press("bracketleft")
        window.wait_for_picture(like(first))
        window.click(*TABS["Parts"])
        window.click(20, 154)
        window.wait_for_picture(lambda picture: 0 < area(picture) < 0.9 * area(first))
        window.click(35, 94)
        window.wait_for_picture(like(first))
        window.click(*TABS["Shaders"])
        window.click(100, 112)
        window.wait_for_picture(lambda picture: 0 < area(picture) < 0.9 * area(first))
        for tab in TABS.values():
            window.click(*tab)


@pytest.mark.parametrize("device", ["auto", "gpu"])
def test_a_screenshot_is_the_picture_on_the_screen(display, scarab, device):
    folder = scarab.parents[1] / "shots"
    with paused(display, scarab, "--device", device, "--screenshots", folder) as (window, first):
        window.press("s", "t")
        window.wait((folder / "Scarab-002.png").exists, "a screenshot")
        window.wait_for_picture(like(first))
    solid, clear = (np.asarray(PIL.Image.open(folder / f"Scarab-00{n}.png").convert("RGBA")) for n in (1, 2))
    np.testing.assert_array_equal(solid[MESSAGES:, :, :3], first)
    assert (clear[0, 0, 3], clear[..., 3].max()) == (0, 255)


def test_it_reloads_and_outlives_a_broken_save(display, scarab):
    with paused(display, scarab) as (window, first):
        scarab.with_name("ScarabSkinRuby.blp").replace(scarab.with_name("ScarabSkinEmerald.blp"))
        repainted = window.wait_for_picture(unlike(first))
        whole = scarab.read_bytes()
        scarab.write_bytes(whole[:100])
        window.wait_for_title("Scarab.m2 - error")
        window.wait(lambda: shows_an_error(window), "the error")
        window.wait_for_picture(like(repainted))
        scarab.write_bytes(whole)
        window.wait_for_title("Scarab.m2 - Stand (paused)")


def test_stepping_through_a_folder_past_a_bad_file(display, scarab):
    bad = scarab.with_name("%s%n ## $fps.x")
    bad.write_text("no model")
    with viewer(display, scarab.parent, scarab.parent) as window:
        window.wait_for_title("%s%n ## \N{FULLWIDTH DOLLAR SIGN}fps.x - error")
        window.wait(lambda: shows_an_error(window), "the error")
        window.press("Right")
        window.wait_for_title("Scarab.m2 - Stand")
        window.click(*TABS["Files"])
        window.click(*list_row(0))
        window.wait(lambda: shows_an_error(window), "the error")


def test_any_size_of_window(display, scarab):
    with paused(display, scarab) as (window, first):
        for size, clip in (((700, 300), "Walk"), ((30, 30), "Run"), ((1, 1), "Fly")):
            window.xdotool("windowsize", window.id, *size)
            window.press("Down")
            window.wait_for_title(f"Scarab.m2 - {clip} (paused)")
        window.xdotool("windowsize", window.id, WIDTH, HEIGHT)
        window.press("Up", "Up", "Up")
        window.wait_for_picture(like(first))


def failure_of(scarab, **environment):
    kept = {name: value for name, value in os.environ.items() if "DISPLAY" not in name and name != "XDG_RUNTIME_DIR"}
    command = [sys.executable, "-m", "oldbones", "view", scarab]
    done = subprocess.run(command, env=kept | environment, capture_output=True, text=True, timeout=120)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1), done.stderr
    return done.stderr


@pytest.mark.usefixtures("display")
def test_with_no_display_it_says_so(scarab):
    assert failure_of(scarab).endswith("WAYLAND_DISPLAY)? X11: The DISPLAY environment variable is missing\n")


@pytest.mark.usefixtures("display")
def test_a_path_that_is_not_there_opens_no_window(scarab):
    assert "Nope.m2: there is no such file" in failure_of(scarab.with_name("Nope.m2"))


def test_with_no_adapter_it_says_what_to_install(display, scarab):
    hidden = dict.fromkeys(("VK_ICD_FILENAMES", "VK_DRIVER_FILES", "__EGL_VENDOR_LIBRARY_FILENAMES"), os.devnull)
    assert "mesa-vulkan-drivers" in failure_of(scarab, DISPLAY=display, **hidden)


def test_without_the_extra_it_says_what_to_install(cli, scarab, monkeypatch):
    monkeypatch.setitem(sys.modules, "imgui_bundle", None)
    status, _, errors = cli("view", scarab)
    assert status == 1
    assert "pip install 'oldbones[view]'" in errors


def test_it_needs_something_to_show(cli):
    assert cli("view")[0] == 2
