"""The classic two-matrix vertex-blending demo: the ends of a mesh stay still while its middle twists.

python examples/vertex_blend.py [MESH.x] [-o twist.webp]
"""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np

import oldbones
from oldbones.model import Animation, Channel, Interpolation, Skeleton, Tracks

KEYS_PER_SECOND = 50


def still_weights(x):
    """The weight of the first matrix, the identity: 1 at both ends of the mesh, and 0 half way along."""
    along = (x - x.min()) / (np.ptp(x) or 1)
    return 1 - np.sin(np.pi * along).clip(0)


def twists(times):
    """The second matrix at each time, as a quaternion."""
    axes = np.stack([2 + np.sin(3.1 * times), 2 + np.sin(3.3 * times), np.sin(3.5 * times)], axis=1)
    axes *= (-1, -1, 1)  # the formula is in Direct3D's left-handed space, and a loaded model is mirrored in z
    half_angles = np.sin(3 * times)[:, None] / 2
    return np.hstack([axes / np.linalg.norm(axes, axis=1, keepdims=True) * np.sin(half_angles), np.cos(half_angles)])


def twisting_clip(seconds):
    """For two bones, of which only the second has keys, and only for its rotation."""

    def second_bone(default, times=(), values=()):
        keys = np.reshape(values, (len(times), len(default)))
        return Tracks([0, 0, len(times)], times, keys, [Interpolation.SLERP] * 2, [-1] * 2, [default] * 2)

    times = np.linspace(0, seconds, round(seconds * KEYS_PER_SECOND) + 1)
    channels = {
        Channel.TRANSLATION: second_bone((0, 0, 0)),
        Channel.ROTATION: second_bone((0, 0, 0, 1), times, twists(times)),
        Channel.SCALE: second_bone((1, 1, 1)),
    }
    return Animation("Twist", seconds, channels.get)


def rigged(model, seconds=2 * np.pi / 3):
    """The model's rest shape, weighted to two matrices, with a clip that moves the second."""
    positions, normals = oldbones.pose(model)
    still = still_weights(positions[:, 0])
    weights = np.stack([still, 1 - still], axis=1)
    joints = (-weights).argsort(axis=1)  # a mesh lists the heaviest first
    weights = np.take_along_axis(weights, joints, axis=1)
    identities = [np.eye(4)] * 2
    return replace(
        model,
        mesh=replace(model.mesh, positions=positions, normals=normals, weights=weights, joints=joints),
        skeleton=Skeleton(("still", "twist"), [-1, -1], identities, [0, 0], [0, 0], [0, 1], identities),
        parts=tuple(replace(part, sort_joint=0) for part in model.parts),
        animations=(twisting_clip(seconds),),
        attachments=(),
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("mesh", nargs="?", default=Path(__file__).with_name("plank.x"))
    parser.add_argument("-o", "--output", default="twist.webp", help="a .webp, .gif or .apng file")
    arguments = parser.parse_args()
    try:
        model = rigged(oldbones.load(arguments.mesh))
        oldbones.save_picture(model, arguments.output, animate=True, size=(480, 320), yaw=15, background="#203040")
    except oldbones.OldbonesError as error:
        parser.exit(1, f"error: {error}\n")
