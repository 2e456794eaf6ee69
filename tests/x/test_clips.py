"""Keys of every type, and the speed that they play at."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from support.x_files import POINTS, clip, frame, keys, mesh, read, said

import oldbones

FLIP = np.array([1, 1, -1])
MODEL = frame("A", mesh())
RATE = "AnimTicksPerSecond { 1; }"


def d3dx_rotation(x, y, z, w):
    """D3DXMatrixRotationQuaternion, for row vectors."""
    return np.array(
        [
            [1 - 2 * (y * y + z * z), 2 * (x * y + z * w), 2 * (x * z - y * w)],
            [2 * (x * y - z * w), 1 - 2 * (x * x + z * z), 2 * (y * z + x * w)],
            [2 * (x * z + y * w), 2 * (y * z - x * w), 1 - 2 * (x * x + y * y)],
        ]
    )


def placement(scale=(1, 1, 1), rotation=(0, 0, 0, 1), position=(0, 0, 0)):
    matrix = np.eye(4)
    matrix[:3, :3], matrix[3, :3] = np.diag(scale) @ d3dx_rotation(*rotation), position
    return matrix


def assert_placed(model, time, matrix, animation=0):
    expected = (POINTS @ matrix[:3, :3] + matrix[3, :3]) * FLIP
    assert_allclose(oldbones.pose(model, animation, time).positions, expected, atol=1e-4)


def random_parts(seed):
    chance = np.random.default_rng(seed)
    rotation = chance.normal(size=4)
    return (
        chance.uniform(0.5, 2, 3) * chance.choice([-1, 1], 3),
        rotation / np.linalg.norm(rotation),
        chance.normal(size=3),
    )


def slide(*ticks, name="Move"):
    return clip("A", keys(2, {tick: (tick, 0, 0) for tick in ticks}), name=name)


@given(st.integers(0, 999))
def test_scale_then_conjugated_rotation_then_position(seed):
    scale, (x, y, z, w), position = parts = random_parts(seed)
    lists = keys(2, {0: position}), keys(0, {0: 3 * np.array([w, -x, -y, -z])}), keys(1, {0: scale})
    assert_placed(read(MODEL + clip("A", *lists)), 0, placement(*parts))


@given(st.integers(0, 999), st.sampled_from([3, 4]))
def test_matrix_keys_keep_their_mirrors(seed, kind):
    matrix = placement(*random_parts(seed))
    assert_placed(read(MODEL + clip("A", keys(kind, {0: matrix.flat}))), 0, matrix)


def test_mirrored_matrix_keys_turn_between_keys():
    def turned(angle):
        return placement((1, 1, -1), (0, np.sin(angle / 2), 0, np.cos(angle / 2)))

    model = read(RATE + MODEL + clip("A", keys(4, {0: turned(0.5).flat, 4: turned(2.5).flat})))
    assert_placed(model, 1, turned(1))


def test_a_matrix_key_with_a_flat_axis():
    matrix = placement((0, 1, 2), *random_parts(1)[1:])
    assert_placed(read(MODEL + clip("A", keys(4, {0: matrix.flat}))), 0, matrix)


def test_shear_is_reported():
    model = read(MODEL + clip("A", keys(4, {0: np.triu(np.ones((4, 4))).flat})))
    oldbones.pose(model, 0)
    assert "approximated" in said(model)


def test_rotations_take_the_shorter_arc_at_a_steady_rate():
    model = read(RATE + MODEL + clip("A", keys(0, {0: (1, 0, 0, 0), 4: (-np.cos(1), 0, 0, np.sin(1))})))
    assert_placed(model, 1, placement(rotation=(0, 0, np.sin(0.25), np.cos(0.25))))


def test_a_missing_type_of_key_comes_from_the_frame():
    scale, rotation, position = random_parts(2)
    model = read(frame("A", mesh(), placement(scale, rotation, position)) + slide(7))
    assert_placed(model, 0, placement(scale, rotation, (7, 0, 0)))


def test_unsorted_keys_of_mixed_types():
    lists = keys(2, {8: (8, 0, 0), 0: (0, 0, 0)}), keys(4, {4: placement(position=(2, 0, 0)).flat})
    model = read(RATE + MODEL + clip("A", *lists))
    assert_placed(model, 2, placement(position=(1, 0, 0)))
    assert_placed(model, 6, placement(position=(5, 0, 0)))


def test_ticks_before_zero():
    model = read(RATE + MODEL + clip("A", keys(2, {2**32 - 2: (0, 0, 0), 2: (4, 0, 0)})))
    assert model.animations[0].duration == 2
    assert_placed(model, 0, placement(position=(2, 0, 0)))


def test_a_wrong_count_of_keys_is_mended():
    model = read(RATE + MODEL + slide(0, 2).replace("2; 2;", "2; 3;"))
    assert model.animations[0].duration == 2
    assert "holds 2 keys" in said(model)


def test_sets_keep_their_order_and_get_names_of_their_own():
    loose = f"Animation {{ {{ A }} {keys(2, {5: (0, 0, 0)})} }}"
    model = read(RATE + MODEL + slide(1, name="Run") + slide(2, name="Run") + slide(3, name="") + loose)
    found = [(animation.name, animation.duration) for animation in model.animations]
    assert found == [("Run", 1), ("Run.2", 2), ("Animation", 3), ("Animation.2", 5)]


def test_animations_by_reference():
    model = read(MODEL + f"Animation Step {{ {{ A }} {keys(2, {0: (5, 0, 0)})} }} AnimationSet Walk {{ {{ Step }} }}")
    assert [animation.name for animation in model.animations] == ["Walk"]
    assert_placed(model, 0, placement(position=(5, 0, 0)))


def test_each_set_has_the_rate_before_it():
    model = read(MODEL + slide(60) + "AnimTicksPerSecond { 60; }" + slide(60) + "AnimTicksPerSecond {24;}" + slide(60))
    assert ([animation.duration for animation in model.animations], said(model)) == ([1, 1, 2.5], "")


@pytest.mark.parametrize(
    ("ticks", "rate"),
    [
        ((0, 160, 4800), 4800),
        ((0, 40, 80), 4800),
        ((0, 4800), 4800),
        ((0, 1, 220), 30),
        ((0, 39, 78), 30),
        ((0, 100), 30),
        ((0, 160, 320, 330, 480, 8000), 4800),
    ],
)
def test_a_missing_rate_is_guessed_and_reported(ticks, rate):
    model = read(MODEL + slide(*ticks))
    assert model.animations[0].duration == ticks[-1] / rate
    assert said(model).startswith(f"guessed: test.x: gives no tick rate; clips play at {rate} ticks")


@pytest.mark.parametrize("stated", ["", RATE])
def test_the_option_overrides_the_rate(stated):
    model = read(stated + MODEL + slide(0, 50), ticks_per_second=25)
    assert (model.animations[0].duration, said(model)) == (2, "")
    assert_placed(model, 1, placement(position=(25, 0, 0)))


@pytest.mark.parametrize("rate", [0, -1, float("nan"), float("inf")])
def test_an_unfit_rate_is_a_wrong_call(rate):
    with pytest.raises(oldbones.UsageError):
        read(MODEL, ticks_per_second=rate)


def test_clips_from_other_files():
    model = read(MODEL + slide(1), clips=[RATE + slide(0, 4, name="") + clip("Tail", keys(1, {0: (1, 1, 1)}))])
    assert_placed(model, 3, placement(position=(3, 0, 0)), "clip0")
    assert "clip0.x: line 3: AnimationSet Move: moves frames that the model does not have: 'Tail'" in said(model)


def test_a_file_of_clips_for_another_model_is_refused():
    with pytest.raises(oldbones.OldbonesError, match=r"clip0\.x: has no animation that moves a frame of test\.x"):
        read(MODEL, clips=[clip("Tail", keys(1, {0: (1, 1, 1)}))])
