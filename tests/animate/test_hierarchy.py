"""Bones, against the client's own form: B = P T(pivot + t) R S T(-pivot)."""

import numpy as np
import pytest
from support.scenes import clip, skeleton, tracks

from oldbones.animate.hierarchy import Fade, local_pose, palettes, place_bones
from oldbones.animate.sampling import Times
from oldbones.model import Billboard, Channel, Ignore, Interpolation
from oldbones.rendering.camera import orbit

PIVOTS = np.array([(1, 2, 3), (2, 0, 1), (0, 1, 5)], float)
SHIFTS = np.array([(0.5, 0, 0), (0, 0.25, 0.5), (0.1, 0.2, 0.3)])
TURNS = [((1, 2, 2), 0.7), ((0, 3, 4), -1.1), ((2, -1, 2), 0.4)]
SCALES = np.array([(2, 3, 4), (1, 0.5, 2), (1, 1, 1)], float)
VIEW = orbit(50, 20).astype(float)


def affine(axes=None, shift=(0, 0, 0)):
    matrix = np.eye(4)
    matrix[:3, :3], matrix[:3, 3] = np.eye(3) if axes is None else axes, shift
    return matrix


def rodrigues(axis, angle):
    cross = np.cross(np.eye(3), axis / np.linalg.norm(axis))
    return np.eye(3) + np.sin(angle) * cross + (1 - np.cos(angle)) * cross @ cross


def local(bone):
    return affine(rodrigues(*TURNS[bone]) * SCALES[bone], PIVOTS[bone] + SHIFTS[bone]) @ affine(shift=-PIVOTS[bone])


def posed(billboard=0, ignore=0, view=None):
    """A chain of three, whose middle bone has the flags."""
    bones = skeleton([-1, 0, 1], PIVOTS, [0, billboard, 0], [0, ignore, 0])
    quaternions = [(*np.sin(angle / 2) * (axis / np.linalg.norm(axis)), np.cos(angle / 2)) for axis, angle in TURNS]
    keys = {
        Channel.TRANSLATION: bones.bone_to_parent[:, :3, 3] + SHIFTS,
        Channel.ROTATION: quaternions,
        Channel.SCALE: SCALES,
    }
    animation = clip({channel: tracks(*({0: key} for key in each), default=each[0]) for channel, each in keys.items()})
    return palettes(bones, place_bones(bones, animation, Times.exactly(0), view))[0]


def lengths(matrix):
    return np.linalg.norm(matrix[:3, :3], axis=0)


def test_a_chain():
    np.testing.assert_allclose(posed(), [local(0), local(0) @ local(1), local(0) @ local(1) @ local(2)], atol=1e-5)


@pytest.mark.parametrize("flags", range(1, 8))
def test_ignoring_the_parent(flags):
    parent = local(0)
    directions = np.eye(3) if flags & Ignore.ROTATION else parent[:3, :3] / lengths(parent)
    axes = directions * (1 if flags & Ignore.SCALE else lengths(parent))
    pivot = (parent @ [*PIVOTS[1], 1])[:3]
    edited = affine(axes, 0 if flags & Ignore.TRANSLATION else pivot - axes @ PIVOTS[1])
    np.testing.assert_allclose(posed(ignore=flags)[1:], [edited @ local(1), edited @ local(1) @ local(2)], atol=1e-5)


def unit(vector):
    return vector / np.linalg.norm(vector)


@pytest.mark.parametrize("kind", list(Billboard)[1:], ids=lambda kind: kind.name)
def test_billboards(kind):
    """In the client's names, its X, Y and Z are our Z, X and Y."""
    plain = VIEW @ local(0) @ local(1)
    y, z, x = (plain[:3, :3] / lengths(plain)).T
    if kind is Billboard.SPHERICAL:
        y, z, x = rodrigues(*TURNS[1]).T
    elif kind is Billboard.KEEP_Z:
        y = unit(np.array([x[1], -x[0], 0]))
        z = np.cross(x, y)
    elif kind is Billboard.KEEP_X:
        x = unit(np.array([-y[1], y[0], 0]))
        z = np.cross(x, y)
    else:
        y = unit(np.array([z[1], -z[0], 0]))
        x = np.cross(y, z)
    axes = np.array([y, z, x]).T * lengths(plain)
    expected = affine(axes, (plain @ [*PIVOTS[1], 1])[:3] - axes @ PIVOTS[1])
    np.testing.assert_allclose(VIEW @ posed(kind, view=VIEW)[1:], [expected, expected @ local(2)], atol=2e-5)


def test_with_no_camera_a_billboard_is_an_ordinary_bone():
    np.testing.assert_array_equal(posed(Billboard.SPHERICAL), posed())


def test_the_rest_pose_leaves_vertices_alone():
    bones = skeleton([-1, 0, 1], PIVOTS)
    np.testing.assert_allclose(
        palettes(bones, place_bones(bones, clip({}), Times.exactly([0, 1]))), [[np.eye(4)] * 3] * 2
    )


def test_cross_fade_leaves_steps_and_global_loops_alone():
    def standing_at(x):
        kinds = [Interpolation.LINEAR, Interpolation.STEP, Interpolation.LINEAR]
        return clip(
            {
                Channel.TRANSLATION: tracks(
                    *[{0: (x, 0, 0)}] * 3, default=(0, 0, 0), interpolation=kinds, period=[-1, -1, 1]
                ),
                Channel.ROTATION: tracks({}, {}, {}, default=(0, 0, 0, 1)),
                Channel.SCALE: tracks({}, {}, {}, default=(1, 1, 1)),
            }
        )

    faded = local_pose(standing_at(0), Times.exactly(0), Fade(standing_at(32), 0, remaining=0.25))
    assert faded.translations[0, :, 0].tolist() == [32 * (3 / 16 - 2 / 64), 0, 0]
