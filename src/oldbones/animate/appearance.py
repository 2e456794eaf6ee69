"""The moving parts of materials: tints, opacities and texture transforms."""

from typing import NamedTuple

import numpy as np

from oldbones.animate.sampling import Times, sample_channel
from oldbones.animate.transforms import rotation_matrices
from oldbones.arrays import Floats
from oldbones.model import Animation, Channel, Coordinates, Material, Stage

INVISIBLE = 1e-4  # a batch with less opacity is not drawn
UNFADED = 0.99999  # a batch with less opacity is transparent

_UV_CENTER = np.array([0.5, 0.5, 0.0], np.float32)
_UV_IDENTITY = np.eye(2, 3, dtype=np.float32)[None]


class Appearance(NamedTuple):
    """Every material track of a clip at T times. None where the model has no such tracks."""

    moments: int
    tints: Floats | None  # (T, N, 3)
    opacities: Floats | None  # (T, N, 1)
    uv_matrices: Floats | None  # (T, N, 2, 3), on (u, v, 1)

    @staticmethod
    def at(animation: Animation, times: Times) -> Appearance:
        tints, opacities = (sample_channel(animation, channel, times) for channel in (Channel.TINT, Channel.OPACITY))
        return Appearance(len(times.clip), tints, opacities, _uv_matrices(animation, times))

    @np.errstate(over="ignore", invalid="ignore")
    def color(self, material: Material) -> Floats:
        """(T, 4): the diffuse colour times the tint, and the batch's opacity."""
        color = np.array([material.diffuse] * self.moments, np.float32)
        if self.tints is not None and material.tint is not None:
            color[:, :3] *= self.tints[:, material.tint]
        if self.opacities is not None:
            for track in material.opacities:
                color[:, 3] *= self.opacities[:, track, 0]
        return color

    def uv_matrix(self, stage: Stage) -> Floats:
        """(T, 2, 3), where T is 1 for a stage that has no transform."""
        if self.uv_matrices is None or stage.transform is None or stage.coordinates is Coordinates.SPHERE:
            return _UV_IDENTITY
        return self.uv_matrices[:, stage.transform]


@np.errstate(over="ignore", invalid="ignore")
def _uv_matrices(animation: Animation, times: Times) -> Floats | None:
    """uv' = c + R S (uv + t - c): the translation comes first."""
    channels = Channel.UV_TRANSLATION, Channel.UV_ROTATION, Channel.UV_SCALE
    shifts, rotations, scales = (sample_channel(animation, channel, times) for channel in channels)
    if shifts is None or rotations is None or scales is None:
        return None
    matrices = (rotation_matrices(rotations) * scales[..., None, :])[..., :2, :]
    matrices[..., 2] = _UV_CENTER[:2] + np.matvec(matrices, shifts - _UV_CENTER)
    return matrices
