"""A cut clip moves as its part of the timeline did."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from support.corpus import corpus_file
from support.x_files import ARM, clip, frame, keys, mesh, read, said

import oldbones
from oldbones.animate.cutting import cut, parse_ranges
from oldbones.animate.sampling import Times, sample
from oldbones.model import Animation, Channel, Interpolation, Tracks

KINDS = [Interpolation.STEP, Interpolation.LINEAR, Interpolation.BEZIER, Interpolation.HERMITE]


def timeline(seed):
    """A second of tracks: one of each kind, a global loop, a lone key and none."""
    chance = np.random.default_rng(seed)
    counts = [5, 5, 5, 5, 3, 1, 0]
    times = np.concatenate([np.sort(chance.choice(11, count, replace=False)) / 10 for count in counts])
    values, tangents = chance.normal(size=(len(times), 3)), chance.normal(size=(len(times), 2, 3))
    periods = [-1, -1, -1, -1, 0.7, -1, -1]
    tracks = Tracks(np.cumsum([0, *counts]), times, values, [*KINDS, 1, 1, 1], periods, np.ones((7, 3)), tangents)
    return Animation("All", 1.0, {Channel.TINT: tracks}.get)


@given(st.integers(0, 999), st.lists(st.integers(0, 20), min_size=2, max_size=2).map(sorted))
def test_every_kind_of_track(seed, twentieths):
    whole, (first, last) = timeline(seed), [50 * number for number in twentieths]
    (part,) = cut(replace(read(mesh()), animations=(whole,)), f"{first}:{last}").animations
    assert part.duration == pytest.approx((last - first) / 1000)
    moments = np.linspace(0, part.duration, 23)
    expected = sample(whole.tracks(Channel.TINT), Times(moments + first / 1000, moments))
    tracks = part.tracks(Channel.TINT)
    assert_allclose(sample(tracks, Times.exactly(moments)), expected, atol=1e-4)
    following = tracks.times[(tracks.periods < 0).repeat(tracks.key_counts)]
    assert 0 <= following.min() <= following.max() <= part.duration


@pytest.mark.parametrize("ranges", [["up=0:5", "on = 5:12.5"], {"up": (0, 5), "on": (5, 12.5)}])
def test_named_ranges_become_the_clips(ranges):
    whole = read(ARM)
    model = cut(whole, ranges)
    assert [(own.name, own.duration) for own in model.animations] == [("up", 0.5), ("on", 0.75)]
    assert_allclose(oldbones.pose(model, "on", 0.3).positions, oldbones.pose(whole, 0, 0.8).positions, atol=1e-6)


@pytest.mark.parametrize(("text", "duration", "warns"), [("5:", 1.5, False), (":5", 0.5, False), ("5:99", 1.5, True)])
def test_open_and_overlong_ranges(text, duration, warns):
    model = cut(read(ARM), text)
    assert (model.animation("Wave").duration, "is shortened" in said(model)) == (duration, warns)


@pytest.mark.parametrize(
    "ranges",
    ["5", "a:b", "9:2", "-1:2", "=1:2", "a=0:1 b=2:3", ["a=1:2", "a=3:4"], {"a": (np.nan, 1)}, {"a": "1:2"}, (1, 2), 5],
)
def test_a_malformed_range_is_a_wrong_call(ranges):
    with pytest.raises(oldbones.UsageError, match="range"):
        cut(read(ARM), ranges)


@pytest.mark.parametrize(("text", "cause"), [(ARM, "Wave ends at tick 20"), (mesh(), "has no animation")])
def test_a_range_that_the_model_does_not_have(text, cause):
    with pytest.raises(oldbones.OldbonesError, match=cause):
        cut(read(text), "30:40")


def test_the_walk_of_luanti_s_character():
    whole = oldbones.load(corpus_file("character.x"))
    model = cut(whole, "168:187")
    assert model.idle.duration == pytest.approx(19 / 30)
    assert_allclose(oldbones.pose(model, 0, 0.25).positions, oldbones.pose(whole, 0, 5.85).positions, atol=1e-4)


def test_ranges_may_be_parted_by_commas():
    assert parse_ranges("stand=0:79, walk=168:") == [("stand", 0, 79), ("walk", 168, float("inf"))]


def test_a_clip_that_ends_before_the_range_is_reported():
    clips = (clip("A", keys(2, {0: (0, 0, 0), last: (1, 0, 0)}), name=f"To{last}") for last in (5, 29))
    assert "only the last pose of To5" in said(cut(read(frame("A", mesh()) + "".join(clips)), "10:20"))
