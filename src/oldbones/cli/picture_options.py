"""The options that say how a model is pictured."""

import re
from dataclasses import dataclass
from math import isfinite
from typing import Annotated, Any, Literal

from cyclopts import Parameter

from oldbones.cli.sections import section
from oldbones.errors import UsageError


@Parameter(name="*")
@section("The picture", 0)
@dataclass(frozen=True)
class PictureOptions:
    animation: Annotated[str | None, Parameter(metavar="NAME|INDEX")] = None
    "A clip's name or index. By default Stand (or a spell's Hold), else the first."

    time: Annotated[float | None, Parameter(metavar="SECONDS")] = None
    "Seconds into the clip. By default its start, or where a spell shows best."

    size: Annotated[str, Parameter(metavar="N|WxH")] = "512"
    "Pixels: one number for a square, or WIDTHxHEIGHT."

    camera: Annotated[str | None, Parameter(metavar="NAME|INDEX")] = None
    "portrait, character, scene or an index for one of the model's own, or orbit. By default only a scene uses its own."

    yaw: Annotated[float | None, Parameter(metavar="DEGREES")] = None
    "Degrees round from the model's front. By default 35, or 65 for something long."

    pitch: Annotated[float | None, Parameter(metavar="DEGREES")] = None
    "Degrees above the model. By default 15, or 45 for something flat."

    zoom: Annotated[float, Parameter(metavar="FACTOR")] = 1.0
    "1 fills the picture."

    background: Annotated[str, Parameter(metavar="COLOUR")] = "transparent"
    "A CSS colour, such as white, 203040 or '#203040'."

    ambient: Annotated[float | None, Parameter(metavar="LEVEL")] = None
    "The light that comes from all round; by default 0.55. Any of these four puts out the model's own lights."

    sun: Annotated[float | None, Parameter(metavar="LEVEL")] = None
    "The light that comes from one direction; by default 0.6."

    sun_yaw: Annotated[float | None, Parameter(metavar="DEGREES")] = None
    "Degrees to the right of the camera; by default -35."

    sun_pitch: Annotated[float | None, Parameter(metavar="DEGREES")] = None
    "Degrees above the camera; by default 40."

    no_effects: bool = False
    "Leave out particles and ribbons."

    seed: Annotated[int, Parameter(metavar="N")] = 0
    "Another number gives other particles."

    speed: Annotated[float | None, Parameter(metavar="N")] = None
    "Units a second that the model travels, leaving its particles behind. By default the clip's own."

    animate: bool = False
    "Play the clip as a loop. A .gif or .apng does so anyway."

    turntable: bool = False
    "Go once round the model, while the clip plays or at --time."

    seconds: Annotated[float | None, Parameter(metavar="N")] = None
    "The length of the loop. By default one run of the clip, or about 4 seconds a turn."

    fps: Annotated[float, Parameter(metavar="N")] = 25.0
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
        keywords["effects"] = not keywords.pop("no_effects")
        return keywords | {"size": self._pixels(), "light": Lighting.studio(**light) if light else None}

    def _pixels(self) -> tuple[int, int]:
        if sides := re.fullmatch(r"\s*(\d{1,9})\s*(?:[xX×,*]\s*(\d{1,9})\s*)?", self.size):  # noqa: RUF001
            return int(sides[1]), int(sides[2] or sides[1])
        raise UsageError(f"--size must be like 512 or 800x600, not {self.size!r}")
