"""What a caller can tell a reader."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from oldbones.files.source import File
from oldbones.formats.listfile import Listfile


@dataclass(frozen=True)
class ReadOptions:
    # Images to use instead of the model's own, by replaceable slot (number or name) or by the name in the file.
    textures: Mapping[int | str, File] = field(default_factory=dict)
    skins: Sequence[File] = ()  # images for the replaceable slots (for .x, the textures), in their order
    encoding: str | None = None  # of the names in a .x file
    ticks_per_second: float | None = None  # of a .x file's clips
    up: str = "y"  # the axis of a .x file that points up
    animation_files: Sequence[File] = ()  # .x files whose clips are applied to the model
    listfile: Listfile | None = None  # names the files that a chunked M2 refers to by id
