"""A model's vertices at a moment of a clip."""

from oldbones.animate.blending import Posed, blend
from oldbones.animate.hierarchy import palettes, place_bones
from oldbones.animate.sampling import Times
from oldbones.arrays import Floats
from oldbones.model import Animation, Mesh, Model


def pose(model: Model, animation: str | int | Animation | None = None, time: float = 0.0) -> Posed:
    """Every vertex, hidden parts too, `time` seconds into a clip: a name, an index, or None for the rest shape."""
    clip = model.animation(animation)
    bone_to_model = place_bones(model.skeleton, clip, Times.playing(clip, time))
    return skin(model.mesh, palettes(model.skeleton, bone_to_model)[0])


def skin(mesh: Mesh, palette: Floats, threads: int | None = None) -> Posed:
    return blend(mesh.positions, mesh.weights, mesh.joints, palette, mesh.normals, threads=threads)
