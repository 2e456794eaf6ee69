"""A model held at one moment, for the formats that cannot move."""

from typing import NamedTuple

import numpy as np

from oldbones.animate.appearance import INVISIBLE, Appearance
from oldbones.animate.hierarchy import palettes, place_bones
from oldbones.animate.sampling import Times
from oldbones.animate.showing import best_time
from oldbones.arrays import Floats
from oldbones.errors import OldbonesError
from oldbones.model import Animation, Model
from oldbones.model.surfaces import Surface, surfaces
from oldbones.notices import Kind

_ROUNDING = 1e-6


class Still(NamedTuple):
    clip: Animation  # with `time`, what gives the materials their colours
    time: float
    positions: Floats
    normals: Floats
    surfaces: list[Surface]  # those that show


def take_still(model: Model, clip: Animation, time: float | None, scale: float) -> Still:
    drawn = surfaces(model)
    colored = model.idle if clip is model.rest else clip  # a spell at rest has not faded in yet
    time = best_time(drawn, colored) if time is None else time
    appearance = Appearance.at(colored, Times.playing(colored, time))
    showing = [surface for surface in drawn if appearance.color(surface.material)[0, 3] >= INVISIBLE]
    if not showing:
        model.warnings.add(Kind.SKIPPED, "the file is empty: no triangles show at this time")
    positions, normals = _posed(model, clip, time)
    with np.errstate(over="ignore", invalid="ignore"):
        positions = positions * np.float32(scale)
    if not np.isfinite(positions).all():
        raise OldbonesError(f"{model.origin}: animation {clip.name}: the posed vertices are too large for a float")
    return Still(colored, time, positions, normals, showing)


def _posed(model: Model, clip: Animation, time: float) -> tuple[Floats, Floats]:
    """An M2 at rest is as it is stored, so it need not wait for Numba."""
    mesh, skeleton = model.mesh, model.skeleton
    (palette,) = palettes(skeleton, place_bones(skeleton, clip, Times.playing(clip, time)))
    if np.abs(palette - np.eye(4)).max() <= _ROUNDING * min(np.abs(mesh.positions).max(initial=0), 10):
        return mesh.positions, mesh.normals
    from oldbones.animate.posing import skin

    posed = skin(mesh, palette)
    return posed.positions, mesh.normals if posed.normals is None else np.nan_to_num(posed.normals)
