"""A surface, what it is made of, and the joints that move it."""

from collections.abc import Iterable, Sequence
from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from oldbones.arrays import Array
from oldbones.sample.scarab.brushes import ramp
from oldbones.sample.scarab.shapes import Surface
from oldbones.sample.scarab.skeleton import other_side


class Finish(Enum):
    ENAMEL = auto()
    GOLD = auto()
    GEM = auto()
    WING = auto()
    GLOW = auto()


class Swatch(NamedTuple):
    """A rectangle of a finish's texture, in shares of its size."""

    finish: Finish
    left: float = 0
    top: float = 0
    width: float = 1
    height: float = 1


CASE = Swatch(Finish.ENAMEL, 0, 0, 0.5, 1)
SHIELD = Swatch(Finish.ENAMEL, 0.5, 0, 0.5, 0.5)
BROW = Swatch(Finish.ENAMEL, 0.5, 0.5, 0.25, 0.5)
LIMB = Swatch(Finish.ENAMEL, 0.75, 0.5, 0.25, 0.5)
POLISHED = Swatch(Finish.GOLD, 0, 0, 0.25, 1)
RIBBED = Swatch(Finish.GOLD, 0.25, 0, 0.25, 1)
BELLY = Swatch(Finish.GOLD, 0.5, 0, 0.25, 1)
BRONZE = Swatch(Finish.GOLD, 0.75, 0, 0.25, 1)
GEM, WING, GLOW = Swatch(Finish.GEM), Swatch(Finish.WING), Swatch(Finish.GLOW)
_MARGIN = 0.008  # keeps a swatch's neighbours out of its edge


class Piece(NamedTuple):
    surface: Surface
    swatch: Swatch
    joints: Sequence[str]  # with several, each passes smoothly to the next along the surface

    @property
    def uvs(self) -> Array:
        _, left, top, width, height = self.swatch
        uvs: Array = self.surface.uvs * (width - 2 * _MARGIN, height - 2 * _MARGIN) + (left + _MARGIN, top + _MARGIN)
        return uvs

    @property
    def weights(self) -> Array:
        """(rings, spokes, joints)"""
        place = self.surface.uvs[..., 1:] * (len(self.joints) - 1)
        return ramp(np.abs(place - np.arange(len(self.joints))), 1, 0)


def piece(surface: Surface, swatch: Swatch, *joints: str) -> Piece:
    return Piece(surface, swatch, joints)


def both_sides(left: Iterable[Piece]) -> list[Piece]:
    pieces = list(left)
    return pieces + [
        Piece(surface.mirrored(), swatch, [*map(other_side, joints)]) for surface, swatch, joints in pieces
    ]
