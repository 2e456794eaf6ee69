"""The scarab's body, piece by piece. Whatever is symmetrical is made for the left side, then mirrored."""

from collections.abc import Iterator

import numpy as np

from oldbones.animate.transforms import unit
from oldbones.sample.scarab.pieces import (
    BELLY,
    BRONZE,
    BROW,
    CASE,
    GEM,
    GLOW,
    LIMB,
    POLISHED,
    RIBBED,
    SHIELD,
    WING,
    Piece,
    both_sides,
    piece,
)
from oldbones.sample.scarab.shapes import (
    FORWARD,
    LEFT,
    UP,
    ball,
    card,
    circle,
    hull,
    piping,
    ring,
    sheet,
    spindle,
    tube,
)
from oldbones.sample.scarab.skeleton import EYE, FEELER, LEGS, SUN, WING_ROOT, Leg

GEAR_TEETH = 12
_GAZE = unit(np.array([0.4, 0.78, 0.48]))
_CLAW_RADII = (0.04, 0.04, 0.036, 0.028, 0)


def pieces() -> list[Piece]:
    legs = [part for name, leg in LEGS.items() for part in _leg(name, leg)]
    left = [*_belly(), *_wing_case(), _wing(), *_shield(), *_head(), *_feeler(), *legs]
    return [*both_sides(left), *_horn(), *_sun()]


def _belly() -> Iterator[Piece]:
    outline = [(-1.1, 0, 0), (-1.09, 0.25, 0.17), (-0.7, 0.5, 0.3), (0, 0.44, 0.3), (0.5, 0.3, 0.2), (0.75, 0.1, 0.1)]
    yield piece(hull(outline, 0.64, 12, 7, (0, 180)), BELLY, "abdomen", "abdomen", "body", "thorax")


def _wing_case() -> Iterator[Piece]:
    outline = [(-1.25, 0, 0), (-1.24, 0.3, 0.25), (-0.85, 0.62, 0.56), (-0.2, 0.63, 0.62), (0.05, 0.54, 0.52)]
    shell = hull([*outline, (0.08, 0.36, 0.36)], 0.64, 18, 10, (0, 98)).moved(0.022 * LEFT)
    yield piece(shell, CASE, "case.L")
    yield piece(shell.lining(0.015), BRONZE, "case.L")
    yield piece(piping(shell.points[:, 0], shell.normals[:, 0], 0.018), POLISHED, "case.L")
    yield piece(piping(shell.points[:, -1], shell.normals[:, -1], 0.03), POLISHED, "case.L")


def _wing() -> Piece:
    """Folded away under its case. In flight it is scaled up."""
    along, across = np.mgrid[0:1:7j, 0:1:3j][..., None]
    camber = 0.03 * np.sin(np.pi * across) - 0.06 * along**2
    points = WING_ROOT - 0.75 * along * FORWARD + (0.085 - 0.36 * across) * LEFT + camber * UP
    return piece(sheet(points), WING, "wing.L", "wing tip.L")


def _shield() -> Iterator[Piece]:
    outline = [(0.09, 0.47, 0.44), (0.2, 0.56, 0.53), (0.5, 0.52, 0.48), (0.68, 0.33, 0.3), (0.7, 0.25, 0.21)]
    shell = hull(outline, 0.68, 10, 10, (0, 104))
    yield piece(shell, SHIELD, "thorax")
    yield piece(shell.lining(0.015), BRONZE, "thorax")
    yield piece(piping(shell.points[0], shell.normals[0], 0.03), POLISHED, "thorax")
    yield piece(piping(shell.points[-1], shell.normals[-1], 0.026), POLISHED, "thorax")
    yield piece(piping(shell.points[:, -1], shell.normals[:, -1], 0.03), POLISHED, "thorax")


def _head() -> Iterator[Piece]:
    outline = [(0.55, 0.2, 0.17), (0.75, 0.29, 0.23), (1, 0.25, 0.17), (1.1, 0.12, 0.08), (1.105, 0, 0)]
    yield piece(hull(outline, 0.69, 8, 8, (0, 180)), BROW, "head")
    yield piece(ball(EYE, 0.088, 7), GEM, "head")
    yield piece(ring(EYE + 0.012 * _GAZE, _GAZE, 0.092, 0.02, 12), POLISHED, "head")
    yield piece(card(EYE + 0.06 * FORWARD, 0.17), GLOW, "glint.L")
    jaw = [(0.98, 0.13, 0.61, 0.05), (1.17, 0.21, 0.58, 0.05), (1.29, 0.1, 0.57, 0.025), (1.29, 0.025, 0.57, 0)]
    yield piece(tube(jaw, 6, 5, UP), POLISHED, "head")
    prong = [(1.13, 0, 1.3, 0.05), (1.12, 0.16, 1.36, 0.058), (1.05, 0.34, 1.56, 0.045), (0.97, 0.27, 1.84, 0.02)]
    yield piece(tube([*prong, (0.94, 0.15, 1.95, 0)], 11, 7, FORWARD), POLISHED, "head")


def _horn() -> Iterator[Piece]:
    stem = [(0.86, 0, 0.76, 0.15), (1.02, 0, 0.88, 0.1), (1.17, 0, 1.08, 0.06), (1.14, 0, 1.32, 0.05)]
    yield piece(tube(stem, 9, 10), RIBBED, "head")
    yield piece(ball(np.array([1.135, 0, 1.32]), 0.072), POLISHED, "head")


def _sun() -> Iterator[Piece]:
    """A gem that floats between the horn's prongs, in a turning gear."""
    yield piece(ball(SUN, 0.125, 8), GEM, "head")
    yield piece(card(SUN - 0.1 * FORWARD, 0.55), GLOW, "halo")  # behind it, so as not to wash out the gold
    yield piece(ring(SUN, FORWARD, 0.155, 0.024, 2 * GEAR_TEETH), POLISHED, "gear")
    for ray in circle(FORWARD, GEAR_TEETH)[:-1]:
        yield piece(spindle(SUN + 0.16 * ray, SUN + 0.225 * ray, [(0, 0.026), (1, 0)], 1, 4), POLISHED, "gear")


def _feeler() -> Iterator[Piece]:
    root, bend, tip = FEELER
    stalk = np.column_stack([FEELER, (0.022, 0.014, 0.016)])
    yield piece(tube(stalk, 5, 4, FORWARD), RIBBED, "feeler.L", "fan.L")
    leaf = [(0, 0.008), (0.4, 0.02), (0.85, 0.04), (1, 0)]
    for spread in (-0.65, 0, 0.65):
        heading = unit(unit(tip - bend) + spread * unit(np.cross(tip - root, UP)))
        yield piece(spindle(tip, tip + 0.19 * heading, leaf, 4, 4, UP), POLISHED, "fan.L")


def _leg(name: str, leg: Leg) -> Iterator[Piece]:
    thigh, shin, foot = (f"{name} {part}.L" for part in ("thigh", "shin", "foot"))
    hip, knee, ankle, toe = leg
    hinge = unit(np.cross(knee - hip, ankle - knee))
    yield piece(spindle(hip, knee, [(0, 0.06), (0.4, 0.13), (0.75, 0.09), (1, 0.045)], 5, 7, hinge), LIMB, thigh)
    yield piece(ball(knee, 0.07), POLISHED, thigh)
    greave = [(0, 0.04), (0.22, 0.115), (0.65, 0.04), (0.97, 0.055), (1.03, 0.02)]
    yield piece(spindle(knee, ankle, greave, 6, 7, hinge), LIMB, shin)
    down = unit(ankle - knee)
    outward = np.cross(down, hinge)
    for share, length in [(0.4, 0.16), (0.6, 0.14), (0.8, 0.13)]:
        base = knee + share * (ankle - knee)
        spur = spindle(base, base + length * (outward + 0.6 * down), [(0, 0.04), (1, 0)], 1, 4, hinge)
        yield piece(spur, POLISHED, shin)
    arch = (ankle + toe) / 2 + 0.02 * UP
    claw = np.column_stack([[ankle - 0.06 * down, ankle + 0.08 * down, arch, toe + 0.07 * UP, toe], _CLAW_RADII])
    yield piece(tube(claw, 6, 5, hinge), RIBBED, shin, foot, foot, foot)
