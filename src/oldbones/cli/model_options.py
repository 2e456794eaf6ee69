"""The options of every command that opens a model."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from oldbones.errors import UsageError

if TYPE_CHECKING:
    from oldbones.model import Model


@Parameter(name="*", group="Finding and reading")
@dataclass(frozen=True)
class ModelOptions:
    data: list[Path] = field(default_factory=list)
    "A folder to seek files in. Repeatable; also OLDBONES_DATA."

    texture: list[str] = field(default_factory=list)
    "An image for the replaceable skin, or SLOT=IMAGE, or NAME=IMAGE. Repeatable."

    animations_from: list[Path] = field(default_factory=list)
    "A .x file whose clips are applied to a .x model. Repeatable."

    encoding: str | None = None
    "The encoding of the names in a .x file."

    ticks_per_second: Annotated[float | None, Parameter(alias="--tick-rate")] = None
    "The speed of a .x file's clips."

    def load(self, path: Path) -> Model:
        from oldbones.loading import load

        return load(
            path,
            data=self.data or None,
            textures=self._textures(),
            animations=self.animations_from,
            encoding=self.encoding,
            ticks_per_second=self.ticks_per_second,
        )

    def _textures(self) -> list[str] | dict[int | str, str]:
        pairs = [text.split("=", 1) for text in self.texture if "=" in text and not Path(text).is_file()]
        if not pairs:
            return self.texture
        if len(pairs) < len(self.texture):
            raise UsageError("--texture: give every image with SLOT= before it, or none")
        return {int(key) if key.isdecimal() else key: image for key, image in pairs}
