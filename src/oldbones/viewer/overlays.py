"""Bones, wireframe and blend weights, added to a draw list."""

from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from oldbones.animate.hierarchy import bones_to_model
from oldbones.animate.posing import skin
from oldbones.arrays import Array, Floats, Ints
from oldbones.model import Blend, Mesh, Skeleton
from oldbones.rendering.draw_list import Draw, DrawList, Geometry
from oldbones.rendering.scene import Moment
from oldbones.viewer.strokes import plain_surface, with_strokes

_CLAY = plain_surface(lit=True, depth_test=True, depth_write=True)
_ON_THE_SURFACE = plain_surface(lit=False, depth_test=True, depth_write=False)
_OVER_ALL = plain_surface(lit=False, depth_test=False, depth_write=False)

_WIRE_COLOR = (0.55, 0.95, 1.0, 0.45)
_BONE_COLOR = (1.0, 0.68, 0.2, 0.95)
_CHOSEN_COLOR = (1.0, 1.0, 1.0, 1.0)
_OUTLINE_COLOR = (0.0, 0.0, 0.0, 0.7)
_WIRE_NEARNESS = 0.998  # of its distance, so that its own triangles do not hide it
_HEAT = np.array([(0.1, 0.15, 0.6), (0, 0.8, 0.9), (0.1, 0.85, 0.1), (1, 0.9, 0), (1, 0.05, 0)])  # weights 0 to 1
_GOLDEN_ANGLE = np.pi * (3 - np.sqrt(5))  # between hues, so that neighbouring bones differ


@dataclass(frozen=True)
class Overlays:
    bones: bool = False
    wireframe: bool = False
    weights: bool = False
    bone: int | None = None  # the one that is marked, and whose weights alone are shown

    def added_to(self, frame: DrawList, skeleton: Skeleton, moment: Moment, pixel: float) -> DrawList:
        """`pixel` is the width of a thin line, in heights of the picture."""
        own = [draw for draw in frame.draws if draw.geometry == 0]
        if self.weights:
            frame = _as_weights(frame, own, skeleton, self.bone)
        if self.wireframe and own:
            frame = _with_wireframe(frame, own, pixel)
        if self.bones:
            frame = _with_bones(frame, skeleton, moment, self.bone, pixel)
        return frame


def _spans(draws: list[Draw]) -> tuple[tuple[int, int], ...]:
    """Each once, though a part may have several layers."""
    return tuple(sorted({(draw.triangles.start, draw.triangles.stop) for draw in draws}))


def _as_weights(frame: DrawList, draws: list[Draw], skeleton: Skeleton, bone: int | None) -> DrawList:
    mesh, palette = frame.geometries[0]
    white = np.ones(4, np.float32)
    solid = [draw for draw in draws if draw.blend.state.covers]  # a glow's card, made opaque, would hide the model
    painted = [Draw(_CLAY, 0, slice(*span), white, (), Blend.OPAQUE, 0.0) for span in _spans(solid or draws)]
    return frame._replace(geometries=[Geometry(_painted(mesh, skeleton, bone), palette)], draws=painted)


@lru_cache(maxsize=1)
def _painted(mesh: Mesh, skeleton: Skeleton, bone: int | None) -> Mesh:
    bones = skeleton.joint_bones[mesh.joints]
    colors = np.ones((len(bones), 4), np.float32)
    if bone is None:
        hues = 0.55 + 0.45 * np.cos(_GOLDEN_ANGLE * bones[..., None] + np.arange(3) * 2 * np.pi / 3)
        colors[:, :3] = (hues * mesh.weights[..., None]).sum(axis=1)
    else:
        share, stops = (mesh.weights * (bones == bone)).sum(axis=1), np.linspace(0, 1, len(_HEAT))
        colors[:, :3] = np.transpose([np.interp(share, stops, channel) for channel in _HEAT.T])
    return replace(mesh, colors=colors)


def _with_wireframe(frame: DrawList, draws: list[Draw], pixel: float) -> DrawList:
    mesh, palette = frame.geometries[0]
    ends = skin(mesh, palette).positions[_edges(mesh, _spans(draws))] * np.float32(_WIRE_NEARNESS)
    return with_strokes(frame, _ON_THE_SURFACE, ends, pixel, _WIRE_COLOR)


@lru_cache(maxsize=1)
def _edges(mesh: Mesh, spans: tuple[tuple[int, int], ...]) -> Ints:
    """(E, 2): each edge once."""
    triangles = np.concatenate([mesh.triangles[start:stop] for start, stop in spans])
    pairs = np.sort(triangles[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2), axis=1)
    return np.unique(np.ascontiguousarray(pairs).view(np.int64)).view(np.int32).reshape(-1, 2)


@np.errstate(over="ignore", invalid="ignore")
def _with_bones(frame: DrawList, skeleton: Skeleton, moment: Moment, chosen: int | None, pixel: float) -> DrawList:
    """A dot at each bone, and a wedge that narrows from its parent to it."""
    model_to_view = frame.camera.model_to_view
    origins = (model_to_view @ bones_to_model(skeleton, moment.bone_to_parent, model_to_view)[0])[:, :3, 3]
    children = np.flatnonzero(skeleton.parents >= 0)
    links = np.stack([origins[skeleton.parents[children]], origins[children]], axis=1)
    for widths, color in (((5, 2.5), _OUTLINE_COLOR), ((3, 1), _BONE_COLOR)):
        frame = with_strokes(frame, _OVER_ALL, links, np.multiply(widths, pixel), color)
    marked = origins[:0] if chosen is None else origins[[chosen]]
    dots = (
        (origins, 7, _OUTLINE_COLOR),
        (origins, 5, _BONE_COLOR),
        (marked, 13, _OUTLINE_COLOR),
        (marked, 10, _CHOSEN_COLOR),
    )
    for points, side, color in dots:
        frame = with_strokes(frame, _OVER_ALL, _dashes(points, side * pixel / frame.camera.focal), side * pixel, color)
    return frame


def _dashes(points: Floats, reach: float) -> Array:
    """Level lines through the points, which make squares when drawn as wide as they are long."""
    dashes: Array = points[:, None] + points[:, None, 2:] * np.array([(reach, 0, 0), (-reach, 0, 0)], np.float32)
    return dashes
