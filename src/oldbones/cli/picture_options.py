"""The options that say how a model is pictured."""

import re
from dataclasses import dataclass
from math import isfinite
from typing import Any, Literal

from cyclopts import Parameter

from oldbones.errors import UsageError


@Parameter(name="*", group="The picture")
@dataclass(frozen=True)
class PictureOptions:
    animation: str | None = None
    "A clip's name or index. By default Stand, or else the first."

    time: float | None = None
    "Seconds into the clip."

    size: str = "512"
    "Pixels: one number for a square, or WIDTHxHEIGHT."

    yaw: float | None = None
    "Degrees round from the model's front. By default 35, or 65 for something long."

    pitch: float | None = None
    "Degrees above the model. By default 15, or 45 for something flat."

    zoom: float = 1.0
    "1 fills the picture."

    background: str = "transparent"
    "A CSS colour, such as white or '#203040'."

    ambient: float = 0.55
    "The light that comes from all round."

    sun: float = 0.6
    "The light that comes from one direction."

    sun_yaw: float = -35.0
    "Degrees to the right of the camera."

    sun_pitch: float = 40.0
    "Degrees above the camera."

    animate: bool = False
    "Play the clip as a loop. A .gif or .apng does so anyway."

    turntable: bool = False
    "Go once round the model, while the clip plays or at --time."

    seconds: float | None = None
    "The length of the loop. By default one run of the clip, or about 4 seconds a turn."

    fps: float = 25.0
    "Frames a second."

    device: Literal["cpu", "gpu"] = "cpu"
    "What draws the picture. The CPU gives the same bytes every time."

    def keywords(self) -> dict[str, Any]:
        """The arguments of `save_picture`."""
        from oldbones.rendering.lighting import Lighting

        keywords = dict(vars(self))
        light = [keywords.pop(name) for name in ("ambient", "sun", "sun_yaw", "sun_pitch")]
        if not all(map(isfinite, light)):
            raise UsageError("the light's levels and angles must be finite numbers")
        return keywords | {"size": self._pixels(), "light": Lighting.studio(*light)}

    def _pixels(self) -> tuple[int, int]:
        if sides := re.fullmatch(r"\s*(\d{1,9})\s*(?:[xX×,*]\s*(\d{1,9})\s*)?", self.size):  # noqa: RUF001
            return int(sides[1]), int(sides[2] or sides[1])
        raise UsageError(f"--size must be like 512 or 800x600, not {self.size!r}")
