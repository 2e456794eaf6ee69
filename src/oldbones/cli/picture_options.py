"""The options that say how a model is pictured."""

import re
from dataclasses import dataclass
from math import isfinite
from typing import Annotated, Any, Literal

from cyclopts import Parameter

from oldbones.errors import UsageError


@Parameter(name="*", group="The picture")
@dataclass(frozen=True)
class PictureOptions:
    animation: str | None = None
    "A clip's name or index. By default Stand (or a spell's Hold), else the first."

    time: float | None = None
    "Seconds into the clip. By default its start, or where a spell shows best."

    size: str = "512"
    "Pixels: one number for a square, or WIDTHxHEIGHT."

    camera: str | None = None
    "portrait, character, scene or an index for one of the model's own, or orbit. By default only a scene uses its own."

    yaw: float | None = None
    "Degrees round from the model's front. By default 35, or 65 for something long."

    pitch: float | None = None
    "Degrees above the model. By default 15, or 45 for something flat."

    zoom: float = 1.0
    "1 fills the picture."

    background: str = "transparent"
    "A CSS colour, such as white or '#203040'."

    ambient: float | None = None
    "The light that comes from all round; by default 0.55. Any of these four puts out the model's own lights."

    sun: float | None = None
    "The light that comes from one direction; by default 0.6."

    sun_yaw: float | None = None
    "Degrees to the right of the camera; by default -35."

    sun_pitch: float | None = None
    "Degrees above the camera; by default 40."

    effects: Annotated[bool, Parameter(negative="--no-effects")] = True
    "Draw particles and ribbons."

    seed: int = 0
    "Another number gives other particles."

    speed: float | None = None
    "Units a second that the model travels, leaving its particles behind. By default the clip's own."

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
        levels = {name.removeprefix("sun_"): keywords.pop(name) for name in ("ambient", "sun", "sun_yaw", "sun_pitch")}
        light = {name: level for name, level in levels.items() if level is not None}
        if not all(map(isfinite, light.values())):
            raise UsageError("the light's levels and angles must be finite numbers")
        return keywords | {"size": self._pixels(), "light": Lighting.studio(**light) if light else None}

    def _pixels(self) -> tuple[int, int]:
        if sides := re.fullmatch(r"\s*(\d{1,9})\s*(?:[xX×,*]\s*(\d{1,9})\s*)?", self.size):  # noqa: RUF001
            return int(sides[1]), int(sides[2] or sides[1])
        raise UsageError(f"--size must be like 512 or 800x600, not {self.size!r}")
