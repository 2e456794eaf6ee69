"""Cutting a skinned mesh into draws that each fit a palette."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from oldbones.animate.blending import blend
from oldbones.animate.splitting.influences import Influences
from oldbones.animate.splitting.lists import NONE, renumbered
from oldbones.animate.splitting.packing import Needs, groups_of, pack, runs_of
from oldbones.arrays import Array, Floats, Ints
from oldbones.d3d.skins import checked_skin
from oldbones.errors import UsageError

_NO_LIMIT = (1 << 31) - 1


class PaletteDraw(NamedTuple):
    """To draw it, load `palette[joints]` and take `positions[vertices]`, and so on for each other attribute."""

    joints: Ints  # (n,): the mesh's matrix for each slot of the palette, rising
    vertices: Ints  # (v,): the mesh's vertex for each of its own, rising
    weights: Floats  # (v, k), heaviest first
    indices: Ints  # (v, k): slots; 0 where the weight is 0
    triangles: Ints  # (t, 3): its own vertices
    source_triangles: Ints  # (t,): the mesh's triangle for each of its own, rising

    def slot_weights(self) -> Floats:
        """(v, n): the weight of every slot, as blending without indices wants them."""
        weights = np.zeros((len(self.vertices), len(self.joints)), np.float32)
        np.add.at(weights, (np.arange(len(weights))[:, None], self.indices), self.weights)
        return weights


class Split(NamedTuple):
    draws: list[PaletteDraw]
    duplicated_vertices: int  # copies beyond the first
    lost_weight: float  # the largest share of one vertex's weight that was dropped; 0 if the split is exact


def split_palette(
    triangles: ArrayLike,
    weights: ArrayLike,
    indices: ArrayLike,
    size: int,
    *,
    influences: int = 4,
    positions: ArrayLike | None = None,
    keep_order: bool = False,
    most_vertices: int = _NO_LIMIT,
    most_triangles: int = _NO_LIMIT,
) -> Split:
    """Cut a mesh by triangle into few draws of at most `size` matrices each. The arrays are as for `blend`.

    influences: the most bones on a vertex. Beyond that, or where one triangle has more bones than `size`, the
        lightest are dropped and the rest renormalised.
    positions: if given, copies of a vertex along a seam lose the same influences, so that no crack opens.
    keep_order: draw the triangles in their order, as see-through surfaces need. It takes more draws.
    most_vertices, most_triangles: in one draw.
    """
    if min(size, influences, most_triangles) < 1 or most_vertices < 3:
        raise UsageError("a draw needs room for at least one matrix, one influence and one triangle")
    corners, shares, bones = checked_skin(triangles, weights, indices)
    skin = Influences.of(shares, bones)
    if positions is not None and np.shape(positions) != (len(skin.bones), 3):
        raise UsageError(f"positions must be ({len(skin.bones)}, 3), not {np.shape(positions)}")
    skin = skin.heaviest(min(influences, size)).fitted(
        corners, size, None if positions is None else np.asarray(positions)
    )
    draws = cut_into_draws(corners, skin, size, keep_order, most_vertices, most_triangles)
    used = np.bincount(corners.ravel(), minlength=len(skin.lost)) > 0
    copies = sum(len(draw.vertices) for draw in draws) - int(used.sum())
    return Split(draws, copies, float(skin.lost[used].max(initial=0)))


def cut_into_draws(
    triangles: Array, skin: Influences, size: int, keep_order: bool, most_vertices: int, most_triangles: int
) -> list[PaletteDraw]:
    """Every triangle must already fit."""
    if not len(triangles):
        return []
    vertices, corners = renumbered(triangles)
    needs = Needs.of(corners, skin.bones[vertices])
    labels = runs_of(needs.sets[needs.patches], size, _NO_LIMIT) if keep_order else pack(corners, needs, size)
    draws = []
    for chosen in groups_of(labels):
        whole = _draw(triangles, skin, chosen)
        if len(whole.vertices) <= most_vertices and len(chosen) <= most_triangles:
            draws.append(whole)
        else:
            runs = groups_of(runs_of(whole.triangles, most_vertices, most_triangles))
            draws += [_draw(triangles, skin, chosen[run]) for run in runs]
    return draws


def largest_error(
    draws: Iterable[PaletteDraw], positions: ArrayLike, weights: ArrayLike, indices: ArrayLike, palette: ArrayLike
) -> float:
    """How far dropped influences move any vertex, in the pose that the whole mesh's `palette` gives."""
    points, matrices = np.asarray(positions), np.asarray(palette)
    exact = blend(points, weights, indices, matrices).positions
    misses = (
        blend(points[draw.vertices], draw.weights, draw.indices, matrices[draw.joints]).positions - exact[draw.vertices]
        for draw in draws
    )
    return max((float(np.linalg.norm(miss, axis=1).max()) for miss in misses), default=0.0)


def _draw(triangles: Array, skin: Influences, chosen: Array) -> PaletteDraw:
    vertices, corners = renumbered(triangles[chosen])
    joints, slots = renumbered(skin.bones[vertices])
    width = int((slots != NONE).any(axis=0).sum())
    weights, indices = skin.weights[vertices, :width], np.maximum(slots[:, :width], 0)
    return PaletteDraw(joints, vertices, weights, indices, corners, chosen.astype(np.int32))
