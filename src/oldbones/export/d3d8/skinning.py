"""Fitting a model's influences to a plan, and measuring what that costs."""

from collections.abc import Sequence

import numpy as np

from oldbones.animate.blending import blend
from oldbones.animate.hierarchy import palettes, place_bones
from oldbones.animate.sampling import Times
from oldbones.animate.splitting.influences import Influences
from oldbones.arrays import Array
from oldbones.d3d.planning import Option
from oldbones.model import Animation, Channel, Model
from oldbones.model.series import decode_runs

_MOST_CLIPS, _MOMENTS = 32, 9  # that the error is measured at
_EVEN = 0.01  # less than this turns a normal by under half a degree


def fitted_influences(model: Model, triangles: Array, option: Option) -> Influences:
    """For the whole mesh at once, so that parts which meet still do."""
    mesh = model.mesh
    skin = Influences.of(mesh.weights, mesh.joints).heaviest(min(option.influences, option.palette))
    return skin.fitted(triangles, option.palette, mesh.positions)


@np.errstate(over="ignore", invalid="ignore")
def largest_error(model: Model, skin: Influences, vertices: Array, clips: Sequence[Animation]) -> float:
    """How far these vertices stray from where they belong, over moments spread through the clips."""
    mesh, largest = model.mesh, 0.0
    points = mesh.positions[vertices]
    exact = points, mesh.weights[vertices], mesh.joints[vertices]
    fitted = points, skin.weights[vertices], skin.bones[vertices]
    for clip in (model.rest, *clips[:: -(-len(clips) // _MOST_CLIPS) or 1]):
        times = Times.exactly(np.linspace(0, clip.duration, _MOMENTS if clip.duration else 1))
        for palette in palettes(model.skeleton, place_bones(model.skeleton, clip, times)):
            misses = np.linalg.norm(blend(*exact, palette).positions - blend(*fitted, palette).positions, axis=1)
            largest = max(largest, float(misses[np.isfinite(misses)].max(initial=0)))
    return largest


@np.errstate(over="ignore", invalid="ignore")
def has_uneven_scale(model: Model, clips: Sequence[Animation]) -> bool:
    """Whether any matrix might bend normals otherwise than it does directions."""
    for matrices in (model.skeleton.bone_to_parent, model.skeleton.mesh_to_bone):
        squares = matrices[:, :3, :3].mT @ matrices[:, :3, :3]
        scales = squares[:, :1, :1]
        if (np.abs(squares - scales * np.eye(3)) > _EVEN * scales).any():
            return True
    banks = filter(None, (bank for _, bank in decode_runs(clips, Channel.SCALE)))
    sizes = (np.abs(values.T, order="C") for bank in banks for values in (bank.values, bank.defaults))
    return any((np.ptp(size, axis=0) > _EVEN * size.max(axis=0)).any() for size in sizes)
