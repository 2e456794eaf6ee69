"""`render` and `film`, through the API and the command line."""

import subprocess
import sys
from io import BytesIO

import numpy as np
import PIL.Image
import PIL.ImageSequence
import pytest
from support.scenes import material, model_of, sheet, square, texture

import oldbones
from oldbones.model import Blend
from oldbones.rendering.framing import flattering_angles


def box_of(pixels):
    """Left, top, right, bottom, as shares of the picture."""
    left, top, right, bottom = PIL.Image.fromarray(pixels[..., 3]).getbbox()
    return np.array([left, top, right, bottom]) / (pixels.shape[1::-1] * 2)


@pytest.mark.parametrize("size", [200, (300, 120), (90, 310)])
def test_the_model_fills_the_picture_and_is_centred(scarab, size):
    left, top, right, bottom = box_of(oldbones.render(oldbones.load(scarab), size=size))
    assert 0.86 < max(right - left, bottom - top) < 0.98
    assert (left + right, top + bottom) == pytest.approx((1, 1), abs=0.04)


def test_framing_ignores_the_empty_part_of_a_glow():
    spot = np.zeros((16, 16, 4))
    spot[2:6, 9:13] = 255
    model = model_of(sheet(material("Mod", 0, blend=Blend.ADD)), textures=(texture(spot),))
    left, top, right, bottom = box_of(oldbones.render(model, size=200, yaw=0, pitch=0))
    assert min(right - left, bottom - top) > 0.8


def test_zoom_and_background():
    model = model_of(sheet(material(lit=False), square()))
    pixels = oldbones.render(model, size=100, yaw=0, pitch=0, zoom=0.5, background="#204060")
    assert pixels[0, 0].tolist() == [0x20, 0x40, 0x60, 255]
    assert (pixels[50, :, 0] == 255).sum() == 46


@pytest.mark.parametrize("color", ["204060", " #204060FF", "RGB(32, 64, 96)", np.array([32, 64, 96]) / 255])
def test_spellings_of_a_background(color):
    pixels = oldbones.render(model_of(sheet(material(), square())), size=8, zoom=0.1, background=color)
    assert pixels[0, 0].tolist() == [0x20, 0x40, 0x60, 255]


@pytest.mark.parametrize("size", [(12, 8), [12, 8], np.array([12, 8])])
def test_size_and_device_may_be_positional(size):
    assert oldbones.render(model_of(sheet(material(), square())), None, 0.0, size, "cpu").shape == (8, 12, 4)


@pytest.mark.parametrize(
    "wrong",
    [{"size": "8x8"}, {"size": 8.5}, {"size": (8, 8, 8)}, {"size": None}, {"background": (255, 0, 0)}, {"light": 1}],
)
def test_a_wrong_keyword_is_named(wrong):
    with pytest.raises(oldbones.UsageError, match=f"^{next(iter(wrong))} must be"):
        oldbones.render(model_of(sheet(material(), square())), **wrong)


def test_a_path_is_not_a_model(scarab):
    with pytest.raises(TypeError, match=r"oldbones\.load"):
        oldbones.render(scarab)


def test_an_axe_is_seen_more_from_the_side_than_a_beast_of_its_shape():
    bounds = np.array([(0, 0, 0), (0.4, 0.9, 1.0)])
    assert (flattering_angles(bounds, is_creature=False)[0], flattering_angles(bounds, is_creature=True)[0]) == (65, 35)


@pytest.mark.parametrize("name", ["ScarabSkinRuby.blp", "scarabskinruby"])
def test_a_skin_may_be_named_as_it_is_beside_the_model(scarab, name):
    by_path = oldbones.load(scarab, textures=scarab.with_name("ScarabSkinRuby.blp"))
    by_name = oldbones.load(scarab, textures=name)
    np.testing.assert_array_equal(oldbones.render(by_name, size=32), oldbones.render(by_path, size=32))
    assert (oldbones.render(by_name, size=32) != oldbones.render(oldbones.load(scarab), size=32)).any()


def test_a_turntable_is_steady_and_has_no_seam(scarab):
    frames = list(oldbones.film(oldbones.load(scarab), "Walk", turntable=True, fps=10, size=96).frames)
    boxes = np.array([box_of(frame) for frame in frames])
    assert 0 < boxes.min() < 0.06 or 0.94 < boxes.max() < 1
    steps = [np.abs(frames[index].astype(int) - frames[index - 1]).mean() for index in range(len(frames))]
    assert min(steps[1:]) / 2 < steps[0] < max(steps[1:]) * 1.2


def test_a_notebook_shows_the_picture(scarab):
    model = oldbones.load(scarab)
    np.testing.assert_array_equal(PIL.Image.open(BytesIO(model._repr_png_())), oldbones.render(model, size=384))


@pytest.mark.parametrize(("suffix", "kind"), [("png", "PNG"), ("jpg", "JPEG"), ("WEBP", "WEBP")])
def test_stills(cli, scarab, tmp_path, suffix, kind):
    target = tmp_path / "new földer" / f"a b.{suffix}"
    status, _, notes = cli("render", scarab, "-o", target, "--size", "120x80", "--animation", "fly", "--time", "0.1")
    assert (status, notes.count("\n")) == (0, 1)
    assert "ScarabSkinEmerald.blp" in notes
    with PIL.Image.open(target) as picture:
        assert (picture.format, picture.size) == (kind, (120, 80))
        if kind == "PNG":
            np.testing.assert_array_equal(picture, oldbones.render(oldbones.load(scarab), "Fly", 0.1, size=(120, 80)))


@pytest.mark.parametrize("call", [("a.gif",), ("a.apng",), ("a.webp", "--animate"), ("a.png", "--animate")])
def test_an_animation_lasts_as_long_as_its_clip(cli, scarab, tmp_path, call):
    assert cli("render", scarab, "--size", 64, "--animation", "Walk", "-o", tmp_path / call[0], *call[1:])[0] == 0
    with PIL.Image.open(tmp_path / call[0]) as movie:
        delays = [frame.copy().info["duration"] for frame in PIL.ImageSequence.Iterator(movie)]
    seconds = oldbones.load(scarab).animation("Walk").duration
    assert (len(delays), sum(delays)) == (round(25 * seconds), pytest.approx(1000 * seconds, abs=10))


@pytest.mark.parametrize(
    ("arguments", "status", "said"),
    [
        (["--size", "big"], 2, "800x600"),
        (["--size", "0"], 2, "at least one pixel"),
        (["--size", "9000"], 2, "limit of 8,192"),
        (["--animation", "Dance"], 1, "it has Stand, Walk, Run, Fly"),
        (["--animation", "9"], 1, "it has 4"),
        (["--time", "nan"], 2, "finite"),
        (["--zoom", "0"], 2, "zoom"),
        (["--background", "nocolour"], 2, "CSS colour"),
        (["--animate", "--fps", "0"], 2, "frames a second"),
        (["--seconds", "9999"], 1, "limit of 10,000"),
        (["--frobnicate"], 2, "frobnicate"),
        (["--size", "800", "600"], 2, "Scarab.m2, 600)"),
        (["--texture", "ScarabSkinPlaid"], 1, "no such file"),
        (["--texture", "typo/ScarabSkinRuby.blp"], 1, "no such file"),
        (["--texture", "Scarab00.skin"], 1, "is not an image"),
    ],
)
def test_a_wrong_call_is_one_line_and_writes_nothing(cli, scarab, tmp_path, arguments, status, said):
    found, _, errors = cli("render", scarab, "-o", tmp_path / "a.png", *arguments)
    assert found == status
    assert said in errors
    assert errors.count("\n") == 1
    assert not any(tmp_path.iterdir())


def test_never_over_an_input(cli, scarab, tmp_path):
    skin = tmp_path / "skin.png"
    PIL.Image.new("RGB", (4, 4), "red").save(skin)
    before = skin.read_bytes()
    status, _, errors = cli("render", scarab, "--texture", skin, "-o", skin)
    assert (status, skin.read_bytes()) == (1, before)
    assert "is one of the inputs" in errors


@pytest.mark.parametrize(("start", "named"), [(b"REVM\4\0\0\0", "WMO"), (b"MDLXVERS", "MDX"), (b"", "empty")])
def test_other_formats_are_named(cli, tmp_path, start, named):
    (tmp_path / "a.m2").write_bytes(start)
    status, _, errors = cli("render", tmp_path / "a.m2", "-o", tmp_path / "a.png")
    assert (status, errors.count("\n")) == (1, 1)
    assert named in errors


@pytest.mark.parametrize("command", [["--help"], ["info", "MODEL"], ["convert", "MODEL", "-o", "a.glb"]])
def test_commands_that_need_no_kernel_do_not_import_numba(scarab, tmp_path, command):
    arguments = [scarab if word == "MODEL" else word for word in command]
    call = [sys.executable, "-X", "importtime", "-m", "oldbones", *arguments]
    imports = subprocess.run(call, cwd=tmp_path, capture_output=True, text=True, check=True).stderr
    assert "cyclopts" in imports
    assert "numba" not in imports
