"""Tracks, with values worked out from their formulas."""

import numpy as np
import pytest
from support.scenes import clip, tracks

from oldbones import OldbonesError
from oldbones.animate.sampling import Times, sample
from oldbones.model import Interpolation


def at(bank, seconds, **fields):
    return sample(bank, Times.playing(clip({}, **fields), seconds))


def test_no_key_one_key_and_many():
    bank = tracks({}, {0.5: 3}, {0.2: 10, 0.4: 20, 0.8: 0}, default=[7])
    expected = [[7, 3, 10], [7, 3, 15], [7, 3, 20], [7, 3, 5], [7, 3, 0]]
    np.testing.assert_allclose(at(bank, [0, 0.3, 0.4, 0.7, 0.9])[..., 0], expected, atol=1e-5)


def test_steps_beside_lines_and_a_step_on_a_later_loop():
    bank = tracks({0: 1, 0.3: 2}, {0: 1, 0.3: 2}, default=[0], interpolation=[Interpolation.STEP, Interpolation.LINEAR])
    np.testing.assert_allclose(at(bank, [0.15, 0.3, 2.3])[..., 0], [[1, 1.5], [2, 2], [2, 2]])


def test_a_clip_loops_or_holds():
    bank = tracks({0: 0, 2: 2}, default=[0])
    assert at(bank, [2, 2.5, -0.5], duration=2).ravel().tolist() == [0, 0.5, 1.5]
    assert at(bank, [2, 2.5, -0.5], duration=2, loops=False).ravel().tolist() == [2, 2, 0]
    assert at(bank, 5, duration=0).item() == 0


def test_global_loops_run_on_their_own_clock():
    ramp = {0: 0, 4: 4}
    assert at(tracks(ramp, ramp, ramp, default=[0], period=[-1, 3, 0]), 5.5).ravel().tolist() == [0.5, 2.5, 0]


@pytest.mark.parametrize(
    ("kind", "expected"),
    [
        (Interpolation.BEZIER, 27 / 64 * 1 + 27 / 64 * 5 + 9 / 64 * 7 + 1 / 64 * 2),
        (Interpolation.HERMITE, 27 / 32 * 1 + 9 / 64 * 5 + 5 / 32 * 2 - 3 / 64 * 7),
    ],
)
def test_splines(kind, expected):
    bank = tracks({0: 1, 2: 2}, default=[0], interpolation=kind, tangents=[[[99], [5]], [[7], [99]]])
    assert at(bank, 0.5, duration=2).item() == pytest.approx(expected)


def turn_about_z(degrees):
    return np.array([0, 0, np.sin(np.radians(degrees) / 2), np.cos(np.radians(degrees) / 2)])


def test_nlerp_does_not_flip_and_slerp_takes_the_short_way():
    keys = {0: turn_about_z(0), 1: -turn_about_z(120)}
    straight = 0.75 * keys[0] + 0.25 * keys[1]
    found = at(tracks(keys, keys, default=keys[0], interpolation=[Interpolation.NLERP, Interpolation.SLERP]), 0.25)
    np.testing.assert_allclose(found[0], [straight / np.linalg.norm(straight), turn_about_z(30)], atol=1e-6)


def test_halfway_between_opposite_keys_is_no_rotation():
    bank = tracks({0: (1, 0, 0, 0), 1: (-1, 0, 0, 0)}, default=(0, 0, 0, 1), interpolation=Interpolation.NLERP)
    assert at(bank, 0.5).ravel().tolist() == [0, 0, 0, 1]


def test_unfit_keys_and_times_are_refused():
    with pytest.raises(OldbonesError, match="out of order"):
        tracks({1: 0, 0: 0}, default=[0])
    with pytest.raises(OldbonesError, match="finite"):
        at(tracks({}, default=[0]), float("nan"))
