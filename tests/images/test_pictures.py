from io import BytesIO
from pathlib import Path

import numpy as np
import PIL.Image
import PIL.ImageSequence
import pytest
from hypothesis import given
from hypothesis import strategies as st

from oldbones import UsageError
from oldbones.export.frames import timed
from oldbones.export.pictures import PictureFormat, encode_movie, encode_still, picture_format

MOVIES = ["apng", "webp", "gif"]


def scene(shift=0, width=96, height=64):
    """A shaded solid disc with a glow around it, on nothing."""
    y, x = np.mgrid[:height, :width]
    distance = np.hypot(x - 25 - shift, y - 31)
    glow = np.dstack([np.full_like(x, 40), np.full_like(x, 200), np.full_like(x, 255), 180 * (1 - distance / 24)])
    disc = np.dstack([200 - 6 * distance, 2 * y, np.full_like(x, 90), np.full_like(x, 255)])
    pixels = np.where(distance[..., None] < 10, disc, glow).clip(0, 255).astype(np.uint8)
    pixels[pixels[..., 3] == 0] = 0
    return pixels


def over_black(pixels):
    return pixels[..., :3] * (pixels[..., 3:] / 255)


def decode(data):
    """Every frame as a viewer shows it, and its milliseconds."""
    with PIL.Image.open(BytesIO(data)) as picture:
        shown = [
            (np.asarray(frame.convert("RGBA")), frame.info.get("duration"))
            for frame in PIL.ImageSequence.Iterator(picture)
        ]
    return [pixels for pixels, _ in shown], [duration for _, duration in shown]


@pytest.mark.parametrize("shape", [(1, 1), (1, 700), (300, 1), (256, 256), (511, 513), (1024, 64)])
def test_png_is_exact_and_the_same_on_any_number_of_threads(shape):
    pixels = np.random.default_rng(1).integers(0, 4, (*shape, 4), np.uint8) * 85
    data = encode_still(pixels, "png", threads=1)
    PIL.Image.open(BytesIO(data)).verify()
    assert np.array_equal(decode(data)[0][0], pixels)
    assert all(encode_still(pixels, "png", threads=threads) == data for threads in (2, 3, 8))


def test_a_view_of_an_array_is_encoded_as_it_looks():
    pixels = scene()[::-1, ::2]
    assert np.array_equal(decode(encode_still(pixels, "png"))[0][0], pixels)


@pytest.mark.parametrize("format", ["jpeg", "webp"])
def test_lossy_stills_keep_glows(format):
    [decoded], _ = decode(encode_still(scene(), format))
    assert np.abs(over_black(decoded) - over_black(scene())).mean() < 1.5
    assert (decoded[..., 3] == (scene()[..., 3] if format == "webp" else 255)).all()


def test_gif_dithers_a_glow_to_its_average():
    [decoded], _ = decode(encode_still(scene(), "gif"))
    assert decoded[..., 3].mean() == pytest.approx(scene()[..., 3].mean(), rel=0.05)
    assert over_black(decoded).mean() == pytest.approx(over_black(scene()).mean(), rel=0.05)


def test_apng_is_exact():
    frames = [scene(0), scene(7), scene(7), np.zeros_like(scene()), scene(40)]
    decoded, durations = decode(encode_movie(iter(frames), "apng", 0.04))
    assert np.array_equal(decoded, frames)
    assert durations == [40] * 5


@pytest.mark.parametrize("format", MOVIES)
def test_a_moving_thing_leaves_no_trail(format):
    frames = [scene(0), scene(21), np.zeros_like(scene()), scene(43), scene(5)]
    for decoded, frame in zip(decode(encode_movie(frames, format, 0.05))[0], frames, strict=True):
        solid = frame[..., 3] == 255
        assert not decoded[frame[..., 3] == 0, 3].any()
        assert (decoded[solid, 3] == 255).all()
        inside = solid & (frame[..., 0] > 155)  # WebP halves its colour resolution, which tints the very rim
        assert np.abs(decoded[inside].astype(int) - frame[inside]).sum() <= 3 * 3 * inside.sum()


def test_gif_does_not_flicker_where_nothing_moves():
    frames = [np.hstack([scene(), scene(shift)[..., [2, 0, 1, 3]]]) for shift in (0, 20, 40)]
    first, *others = decode(encode_movie(frames, "gif", 0.05))[0]
    assert all(np.array_equal(over_black(first[:, :96]), over_black(other[:, :96])) for other in others)


def test_gif_keeps_a_plain_background_exactly():
    frames = [np.where(scene(shift)[..., 3:] == 255, scene(shift), np.uint8([253, 254, 251, 255])) for shift in (0, 30)]
    for decoded, frame in zip(decode(encode_movie(frames, "gif", 0.05))[0], frames, strict=True):
        background = frame[..., 0] == 253
        assert np.array_equal(decoded[background], frame[background])
        assert np.abs(decoded.astype(int) - frame).max() < 12


@pytest.mark.parametrize("format", MOVIES)
@pytest.mark.parametrize("rate", [24, 30, 60, 144])
def test_a_second_lasts_a_second(format, rate):
    _, durations = decode(encode_movie((scene(index % 40, 64, 40) for index in range(rate)), format, 1 / rate))
    assert sum(durations) == 1000
    assert min(durations) > 10


@given(st.integers(1, 200), st.floats(0.0005, 0.3), st.sampled_from([1, 10]))
def test_timing_adds_up_and_keeps_order(count, seconds, tick):
    shots = list(timed(range(count), seconds, tick))
    shown = [shot.pixels for shot in shots]
    assert sum(shot.milliseconds for shot in shots) == pytest.approx(
        max(count * seconds * 1000, 10 + tick), abs=tick / 2 + 1e-6
    )
    assert shown == sorted(set(shown))
    assert [shot.before for shot in shots] == [None, *shown[:-1]]
    assert seconds < 0.021 or len(shots) == count


@pytest.mark.parametrize("format", MOVIES)
def test_a_movie_loops_for_ever(format):
    assert PIL.Image.open(BytesIO(encode_movie([scene(), scene(9)], format, 0.1))).info["loop"] == 0


@pytest.mark.parametrize("format", MOVIES)
def test_movies_are_the_same_on_any_number_of_threads_and_from_a_reused_array(format):
    def reused():
        canvas = scene()
        for shift in range(20):
            canvas[:] = scene(shift)
            yield canvas

    assert encode_movie(reused(), format, 0.04, threads=3) == encode_movie(map(scene, range(20)), format, 0.04, 1)


@pytest.mark.parametrize("format", MOVIES)
def test_an_empty_picture_is_written(format):
    decoded, _ = decode(encode_movie([np.zeros((3, 5, 4), np.uint8)] * 2, format, 0.1))
    assert not np.array(decoded)[..., 3].any()


def test_formats_by_name():
    assert picture_format(Path("a.b/Out.JPG")) is picture_format(".jpeg") is PictureFormat.JPEG
    for name in ["out.tiff", Path("png")]:
        with pytest.raises(UsageError, match=r"\.png \.apng \.jpg \.jpeg \.webp \.gif"):
            picture_format(name)


@pytest.mark.parametrize(
    ("frames", "format", "seconds", "message"),
    [
        ([], "gif", 0.1, "at least one frame"),
        ([scene(), scene(width=9)], "webp", 0.1, "one size"),
        ([scene()[..., :3]], "apng", 0.1, r"\(H, W, 4\)"),
        ([scene()], "jpg", 0.1, "cannot hold an animation"),
        ([scene()], "gif", 0, "must last"),
        ([scene()], "gif", float("nan"), "must last"),
    ],
)
def test_wrong_calls(frames, format, seconds, message):
    with pytest.raises(UsageError, match=message):
        encode_movie(frames, format, seconds)
