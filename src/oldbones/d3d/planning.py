"""How a skinned mesh can be drawn on a device, and why."""

from enum import StrEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from oldbones.arrays import Array
from oldbones.d3d.caps import Caps, read_caps
from oldbones.d3d.skins import checked_skin
from oldbones.d3d.states import MOST_INFLUENCES, WORLD_MATRICES
from oldbones.errors import OldbonesError, UsageError

RESERVED_CONSTANTS = 17  # a skinning shader's own: the rest hold three rows for each bone


class Blending(StrEnum):
    SHADER = "shader"  # a vs_1_1 shader with a palette in its constants
    INDEXED = "indexed"  # fixed function, with indices into the world matrices
    NON_INDEXED = "non-indexed"  # fixed function, with the same few world matrices for a whole draw
    SOFTWARE = "software"  # indexed, by the runtime's software vertex processing


class Demand(NamedTuple):
    """The bones that a mesh uses."""

    bones: int
    per_triangle: int  # the most on any one
    per_vertex: int
    normals: bool = True

    @staticmethod
    def of(triangles: ArrayLike, weights: ArrayLike, indices: ArrayLike, normals: bool = True) -> Demand:
        """The arrays are as for `split_palette`. Only a vertex's four heaviest bones count toward a palette."""
        corners, shares, bones = checked_skin(triangles, weights, indices)
        if not corners.size:
            return Demand(0, 0, 0, normals)
        bones[shares == 0] = -1
        per_vertex = _most_distinct(bones[np.bincount(corners.ravel(), minlength=len(bones)) > 0])
        if per_vertex > MOST_INFLUENCES:
            bones = np.take_along_axis(bones, (-shares).argsort(axis=1, kind="stable")[:, :MOST_INFLUENCES], axis=1)
        sets = bones[corners].reshape(len(corners), -1)
        return Demand(int((np.unique(sets) >= 0).sum()), _most_distinct(sets), per_vertex, normals)


class Option(NamedTuple):
    """One way of blending, on one device, for one mesh."""

    blending: Blending
    palette: int  # matrices in a draw; 0 if the device cannot blend this way
    influences: int  # matrices on a vertex
    fits: bool  # no influence need be dropped, bar those past the four that any vertex can have
    reason: str


class Plan(NamedTuple):
    chosen: Option
    reason: str
    options: tuple[Option, ...]  # every way, usable or not


def plan_blending(
    demand: Demand, caps: Caps | str, *, blending: Blending | str | None = None, drop_influences: bool = False
) -> Plan:
    """The hardware method with the largest palette that holds every triangle's bones, or else software.

    blending: the method to use instead, if the device has it.
    drop_influences: stay in hardware even if that takes dropping the lightest influences.
    """
    caps = read_caps(caps)
    plan = _choose(tuple(_option(method, demand, caps) for method in Blending), caps, blending, drop_influences)
    if demand.per_vertex <= MOST_INFLUENCES:
        return plan
    loss = f"a vertex has {demand.per_vertex} bones, and no method takes more than its {MOST_INFLUENCES} heaviest"
    return plan._replace(reason=f"{plan.reason}; {loss}")


def _choose(options: tuple[Option, ...], caps: Caps, blending: str | None, drop_influences: bool) -> Plan:
    *hardware, software = options
    if blending is not None:
        return _insist(blending, options, caps, drop_influences)
    usable = [option for option in hardware if option.fits]
    usable = usable or [option for option in hardware if drop_influences and option.palette > 1]
    if not usable:
        return Plan(software, "; ".join(dict.fromkeys(option.reason for option in hardware)), options)
    chosen = max(usable, key=lambda option: option.palette)
    return Plan(chosen, chosen.reason, options)


def _insist(blending: str, options: tuple[Option, ...], caps: Caps, drop_influences: bool) -> Plan:
    if blending not in Blending:
        raise UsageError(f"blending must be one of {', '.join(Blending)}, not {blending!r}")
    chosen = next(option for option in options if option.blending == blending)
    if not (chosen.fits or (drop_influences and chosen.palette > 1)):
        raise OldbonesError(f"{caps.name}: cannot use {blending} blending: {chosen.reason}")
    return Plan(chosen, f"it was asked for; {chosen.reason}", options)


def _option(blending: Blending, demand: Demand, caps: Caps) -> Option:
    palette, influences, cause = _capacity(blending, caps, demand.normals)
    per_vertex = min(demand.per_vertex, MOST_INFLUENCES)
    per_triangle = min(demand.per_triangle, 3 * MOST_INFLUENCES)
    fits = bool(palette) and per_vertex <= influences and per_triangle <= palette
    if fits:
        cause += f", and the mesh has {demand.bones}, with at most {per_triangle} on a triangle"
    elif palette and per_triangle > palette:
        cause += f", but one triangle has {per_triangle}"
    elif palette:
        cause += f", but only {influences} on a vertex (MaxVertexBlendMatrices), and one has {per_vertex}"
    return Option(blending, palette, influences, fits, cause)


def _capacity(blending: Blending, caps: Caps, normals: bool) -> tuple[int, int, str]:
    """The matrices in a draw and on a vertex, and where those figures come from."""
    if blending is not Blending.SOFTWARE and not caps.transforms_vertices:
        return 0, 0, "the device has no hardware vertex processing"
    fixed = min(max(caps.max_vertex_blend_matrices, 1), MOST_INFLUENCES)
    match blending:
        case Blending.SHADER:
            constants = caps.max_vertex_shader_const
            if not caps.runs_shaders:
                return 0, 0, "the device has no vs_1_1"
            palette = min(max(constants - RESERVED_CONSTANTS, 0) // 3, WORLD_MATRICES)
            return palette, MOST_INFLUENCES, f"a shader with {constants} constants holds {_bones(palette)}"
        case Blending.INDEXED:
            if not (palette := caps.indexed_palette(normals)):
                return 0, 0, "MaxVertexBlendMatrixIndex is 0, so there is no indexed blending"
            cap = f"MaxVertexBlendMatrixIndex is {caps.max_vertex_blend_matrix_index}{', halved for normals' * normals}"
            return palette, fixed, f"indexed blending ({cap}) holds {_bones(palette)}"
        case Blending.NON_INDEXED:
            cap = f"MaxVertexBlendMatrices is {caps.max_vertex_blend_matrices}"
            return fixed, fixed, f"a draw without indices ({cap}) holds {_bones(fixed)}"
        case Blending.SOFTWARE:
            return WORLD_MATRICES, MOST_INFLUENCES, f"software processing holds {_bones(WORLD_MATRICES)}"


def _bones(count: int) -> str:
    return f"{count} bone{'s' * (count != 1)}"


def _most_distinct(rows: Array) -> int:
    """The most values from 0 up that one row has."""
    ordered = np.sort(rows, axis=1)
    return int(((ordered[:, 1:] != ordered[:, :-1]).sum(axis=1) + (ordered[:, 0] >= 0)).max())
