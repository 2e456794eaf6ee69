"""The settings of a picture, checked before anything is drawn."""

import re
from dataclasses import dataclass
from functools import cached_property
from math import isfinite
from numbers import Integral

import numpy as np

from oldbones import limits
from oldbones.arrays import Floats
from oldbones.errors import UsageError
from oldbones.model import Model
from oldbones.rendering.draw_list import TRANSPARENT, Rgba
from oldbones.rendering.framing import flattering_angles
from oldbones.rendering.lighting import Lighting
from oldbones.rendering.staging import choose_camera

type Size = int | tuple[int, int]


@dataclass(frozen=True)
class View:
    """How a model is pictured. `render` and `film` take these fields as keywords."""

    size: Size = 512  # pixels: a side, or (width, height)
    yaw: float | None = None  # degrees round from the model's front, toward its left; by default to suit its shape
    pitch: float | None = None  # degrees above it
    zoom: float = 1.0  # 1 fills the picture
    background: str | Rgba | None = None  # a CSS colour, or RGBA from 0 to 1; None is transparent
    light: Lighting | None = None  # by default the model's own lights, or `Lighting.studio()`
    camera: str | int | None = None  # "orbit", or one of the model's own; by default a scene's own, else "orbit"
    effects: bool = True  # particles and ribbons
    seed: int = 0  # another gives other particles
    speed: float | None = None  # how fast it travels forward, leaving its effects behind; by default the clip's own
    device: str = "cpu"
    threads: int | None = None

    def __post_init__(self) -> None:
        side = limits.PICTURE_SIDE.most
        rules = (
            ("size", min(self.pixels) >= 1, "at least one pixel each way"),
            ("size", max(self.pixels) <= side, f"within the limit of {side:,} pixels each way"),
            ("yaw", isfinite(self.yaw or 0), "a finite number of degrees"),
            ("pitch", isfinite(self.pitch or 0), "a finite number of degrees"),
            ("zoom", 1e-6 <= self.zoom <= 1e6, "between 0.000001 and 1,000,000"),
            ("background", all(0 <= channel <= 1 for channel in self.rgba), "numbers from 0 to 1"),
            ("light", isinstance(self.light, Lighting | None), "a `Lighting`, such as `Lighting.studio()`"),
            ("seed", isinstance(self.seed, Integral), "a whole number"),
            ("speed", abs(self.speed or 0) <= 1e6, "within 1,000,000 of 0"),
            ("device", self.device in ("cpu", "gpu"), "'cpu' or 'gpu'"),
        )
        for field, holds, wanted in rules:
            if not holds:
                raise UsageError(f"{field} must be {wanted}, not {getattr(self, field)!r}")

    @cached_property
    def pixels(self) -> tuple[int, int]:
        match np.ravel(np.array(self.size, object)).tolist():
            case [Integral() as side]:
                return int(side), int(side)
            case [Integral() as width, Integral() as height]:
                return int(width), int(height)
        raise UsageError(f"size must be a whole number of pixels, or (width, height), not {self.size!r}")

    @property
    def aspect(self) -> float:
        return self.pixels[0] / self.pixels[1]

    @cached_property
    def rgba(self) -> Rgba:
        """The background, from 0 to 1."""
        if self.background is None:
            return TRANSPARENT
        channels = _css_color(self.background) if isinstance(self.background, str) else self.background
        if np.shape(channels) not in ((3,), (4,)):
            raise UsageError(f"background must be a CSS colour, or 3 or 4 numbers, not {self.background!r}")
        red, green, blue, alpha, *_ = *map(float, channels), 1.0
        return red, green, blue, alpha

    def own_camera(self, model: Model, turntable: bool = False) -> int | None:
        """Which of the model's cameras is used, if any. Asking for an angle is asking to orbit."""
        orbits = turntable or self.yaw is not None or self.pitch is not None
        chosen = None if orbits and self.camera is None else choose_camera(model, self.camera)
        if orbits and chosen is not None:
            raise UsageError("a model's own camera cannot be given a yaw, a pitch or a turntable")
        return chosen

    def angles(self, bounds: Floats, is_creature: bool) -> tuple[float, float]:
        yaw, pitch = flattering_angles(bounds, is_creature)
        return yaw if self.yaw is None else self.yaw, pitch if self.pitch is None else self.pitch


def _css_color(text: str) -> tuple[float, ...]:
    """The # may be left off, as a shell takes it for the start of a comment."""
    name = re.sub("^(?=[0-9a-f]+$)", "#", text.strip().lower())
    if name in ("transparent", "none"):
        return TRANSPARENT
    from PIL import ImageColor

    try:
        return tuple(channel / 255 for channel in ImageColor.getrgb(name))
    except ValueError:
        raise UsageError(f"background must be a CSS colour, such as white or #203040, not {text!r}") from None
