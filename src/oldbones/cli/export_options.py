"""The options that say what of a model is exported."""

from dataclasses import dataclass, field
from typing import Annotated, Any

from cyclopts import Parameter

from oldbones.errors import UsageError


@Parameter(name="*", group="The export")
@dataclass(frozen=True)
class ExportOptions:
    animation: Annotated[list[str], Parameter(metavar="CLIP")] = field(default_factory=list)
    "A clip's name or index. For glTF it is repeatable, and all by default. It poses an OBJ or STL."

    no_animations: bool = False
    "Leave every clip out."

    time: Annotated[float | None, Parameter(metavar="SECONDS")] = None
    "Seconds into the clip, for an OBJ or STL."

    scale: Annotated[float, Parameter(metavar="FACTOR")] = 1.0
    "Multiplies every length."

    all_parts: bool = False
    "Include the hidden parts, such as a character's other hair styles."

    no_textures: bool = False
    "Read no image, and leave plain colours."

    def keywords(self) -> dict[str, Any]:
        """The arguments of `save`."""
        if self.no_animations and self.animation:
            raise UsageError("--animation and --no-animations cannot be used together")
        return {
            "animation": [] if self.no_animations else self.animation or None,
            "time": self.time,
            "scale": self.scale,
            "all_parts": self.all_parts,
            "textures": not self.no_textures,
        }
