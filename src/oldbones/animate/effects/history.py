"""What emitters and ribbons were doing over a stretch of time, sampled once for all the frames within it."""

from collections.abc import Sequence

import numpy as np

from oldbones.animate.effects import records
from oldbones.animate.effects.births import Loop
from oldbones.animate.effects.records import FRAME, ROW, History
from oldbones.animate.hierarchy import place_bones
from oldbones.animate.sampling import Times, sample
from oldbones.arrays import Floats
from oldbones.model import Animation, Channel, Effects, Skeleton
from oldbones.model.effects import Fixture

_EMITTER_COLUMNS = {Channel.GRAVITY: records.GRAVITY, Channel.EMISSION: records.SETTINGS}
_RIBBON_COLUMNS = {
    Channel.RIBBON_COLOR: records.RIBBON_COLOR,
    Channel.RIBBON_ALPHA: records.RIBBON_COLOR + 3,
    Channel.RIBBON_HEIGHT: records.ABOVE,
    Channel.RIBBON_CELL: records.CELL,
    Channel.RIBBON_SWITCH: records.SWITCH,
}
_BONES_AT_ONCE = 1 << 16


class Mounts:
    """Where some fixtures are on their bones."""

    def __init__(self, fixtures: Sequence[Fixture]) -> None:
        self.bones = np.array([fixture.bone for fixture in fixtures], np.intp)
        self._to_bones = np.tile(np.eye(4, dtype=np.float32), (len(fixtures), 1, 1))
        with np.errstate(over="ignore"):
            for matrix, fixture in zip(self._to_bones, fixtures, strict=True):
                matrix[:3, :3] *= fixture.scale
                matrix[:3, 3] = fixture.offset
        self._loose = np.flatnonzero(self.bones < 0)

    @np.errstate(over="ignore", invalid="ignore")
    def placed(self, bone_to_model: Floats) -> Floats:
        """(T, N, 4, 4): from each one's space to the model's."""
        if len(self._loose) == len(self.bones):
            return self._to_bones[None].repeat(len(bone_to_model), axis=0)
        placed: Floats = bone_to_model.take(self.bones, axis=1) @ self._to_bones
        if len(self._loose):
            placed[:, self._loose] = self._to_bones[self._loose]
        return placed


def as_frames(matrices: Floats) -> Floats:
    """(..., FRAME): the columns, with 0 in each one's last lane."""
    columns = matrices.mT.copy()
    columns[..., 3] = 0
    return columns.reshape(*matrices.shape[:-2], FRAME)


def record_history(
    skeleton: Skeleton, effects: Effects, mounts: Mounts, clip: Animation, loop: Loop | None, step: float, steps: range
) -> History:
    seconds = np.arange(steps.start, steps.stop, dtype=float) * step
    if loop:
        seconds = loop.start + (seconds - loop.start) % loop.seconds
    rows = np.zeros((len(mounts.bones), len(steps), ROW), np.float32)
    at_once = max(_BONES_AT_ONCE // max(len(skeleton), 1), 1)
    for first in range(0, len(steps), at_once):
        run = slice(first, first + at_once)
        placed = mounts.placed(place_bones(skeleton, clip, Times.playing(clip, seconds[run])))
        rows[:, run, :FRAME] = as_frames(placed).swapaxes(0, 1)
    times = Times.playing(clip, seconds)
    emitters, ribbons = np.split(rows, [len(effects.emitters)])
    for sources, columns in ((emitters, _EMITTER_COLUMNS), (ribbons, _RIBBON_COLUMNS)):
        for channel, column in columns.items() if len(sources) else ():
            values = sample(clip.needed(channel), times).reshape(len(steps), len(sources), -1)
            sources[..., column : column + values.shape[2]] = values.swapaxes(0, 1)
    return History(steps.start * step, step, rows)
