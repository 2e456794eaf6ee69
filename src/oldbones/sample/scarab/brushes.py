"""Painting with arithmetic. A canvas is (H, W, channels) floats from 0 to 1, and a mask has one channel."""

import numpy as np
from numpy.typing import ArrayLike

from oldbones.arrays import Array, Bytes


def colour(code: str) -> Array:
    return np.array([byte / 255 for byte in bytes.fromhex(code)])


def coordinates(width: int, height: int) -> tuple[Array, Array]:
    """U and V at the centre of each texel."""
    rows, columns = np.indices((height, width), np.float32)[..., None] + 0.5
    return columns / width, rows / height


def ramp(value: Array, start: float, end: float) -> Array:
    """0 at `start`, easing to 1 at `end`, which may be the smaller."""
    share = np.clip((value - start) / (end - start), 0, 1)
    eased: Array = share * share * (3 - 2 * share)
    return eased


def gradient(value: Array, *codes: str) -> Array:
    """The colours are spread evenly from 0 to 1."""
    stops = np.linspace(0, 1, len(codes))
    return np.concatenate([np.interp(value, stops, channel) for channel in np.transpose([*map(colour, codes)])], -1)


def mix(under: ArrayLike, over: ArrayLike, mask: ArrayLike) -> Array:
    mixed: Array = np.add(under, np.subtract(over, under) * mask)
    return mixed


def to_line(value: Array) -> Array:
    """The distance to the nearest whole number."""
    distance: Array = np.abs(value - np.rint(value))
    return distance


def mottle(u: Array, v: Array, grain: float) -> Array:
    """Soft blotches from about -1 to 1, like the marks of a brush."""
    ripples: Array = np.sin(grain * u + 2 * np.sin(0.7 * grain * v)) * np.sin(1.3 * grain * v + 2 * np.sin(grain * u))
    return ripples


def to_pixels(canvas: Array, alpha: ArrayLike = 1) -> Bytes:
    rgba = np.concatenate([canvas, np.broadcast_to(alpha, (*canvas.shape[:2], 1))], axis=-1)
    return np.array(np.rint(rgba.clip(0, 1) * 255), np.uint8)
