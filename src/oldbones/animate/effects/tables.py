"""Emitters and ribbons as records for the kernels."""

from collections.abc import Sequence

import numpy as np

from oldbones.animate.effects.records import EMITTER, RIBBON, Keys
from oldbones.arrays import Array
from oldbones.model import Emitter, Ramp, Ribbon, Skeleton, Style

_POINTS_A_SEGMENT = 16
_FASTEST_RIBBON = 240.0  # edges a second


@np.errstate(over="ignore")  # the kernels drop what is not finite
def emitter_table(emitters: Sequence[Emitter], skeleton: Skeleton) -> tuple[Array, Keys]:
    rows: list[tuple[object, ...]] = []
    ramps: list[Ramp] = []
    faces_camera, first = _under_billboards(skeleton), 0
    for emitter in emitters:
        runs = []
        for ramp in (
            emitter.colors,
            emitter.alphas,
            emitter.sizes,
            emitter.head_cells,
            emitter.tail_cells,
            _path(emitter),
        ):
            runs.append((first, len(ramp.times)))
            ramps.append(ramp)
            first += len(ramp.times)
        # Where such a bone has been depends on where the camera has been, so its particles stay with it.
        style = emitter.style | Style.ATTACHED if faces_camera[emitter.bone] else emitter.style
        fields = vars(emitter) | {"runs": runs, "style": style}
        rows.append(tuple(fields[name] for name in EMITTER.names or ()))
    keys = Keys(np.zeros(first, np.float32), np.zeros((first, 4), np.float32))
    first = 0
    for ramp in ramps:
        run, first = slice(first, first + len(ramp.times)), first + len(ramp.times)
        keys.times[run], keys.values[run, : ramp.values.shape[1]] = ramp.times, ramp.values
    return np.array(rows, EMITTER), keys


@np.errstate(over="ignore")
def ribbon_table(ribbons: Sequence[Ribbon], period: float, most_edges: int) -> Array:
    """If there is a period, a whole number of edges fit in it."""
    rows = []
    for ribbon in ribbons:
        rate = min(ribbon.rate, _FASTEST_RIBBON, most_edges / ribbon.lifespan)
        if period * rate >= 1:
            rate = round(period * rate) / period
        rows.append((rate, ribbon.lifespan, ribbon.lift, ribbon.scale, ribbon.rows, ribbon.columns))
    return np.array(rows, RIBBON)


def _under_billboards(skeleton: Skeleton) -> Array:
    """For each bone, and last for the model itself."""
    under = np.append(skeleton.billboards > 0, False)
    for bones in skeleton.generations[1:] if under.any() else ():
        under[bones] |= under[skeleton.parents[bones]]
    return under


_NO_PATH = Ramp.constant(0, 0, 0)


def _path(emitter: Emitter) -> Ramp:
    """Points on the spline, by the share of its length."""
    points = np.array(emitter.spline, float)
    if len(points) < 4:
        return _NO_PATH
    controls = np.lib.stride_tricks.sliding_window_view(points, 4, axis=0)[::3]
    s = np.linspace(0, 1, _POINTS_A_SEGMENT + 1)
    weights = np.array([(1 - s) ** 3, 3 * s * (1 - s) ** 2, 3 * s**2 * (1 - s), s**3])
    path = np.vstack([points[:1], *(controls @ weights[:, 1:]).mT])
    lengths = np.concatenate([[0], np.linalg.norm(np.diff(path, axis=0), axis=1).cumsum()])
    return Ramp(lengths / (lengths[-1] or 1), path)
