"""The whole model."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from importlib import import_module
from operator import index
from pathlib import Path
from typing import cast

from oldbones.errors import OldbonesError, UsageError
from oldbones.model.animation import Animation, Channel
from oldbones.model.effects import Effects
from oldbones.model.guarantees import require, require_indices
from oldbones.model.image import Texture
from oldbones.model.material import Material
from oldbones.model.mesh import Batch, Mesh, Part
from oldbones.model.skeleton import Attachment, Skeleton
from oldbones.notices import Notices

_NAMES_IN_AN_ERROR = 12


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    name: str
    origin: str  # the file that it was read from, for messages
    format: str  # "m2" or "x"
    version: int
    mesh: Mesh
    skeleton: Skeleton
    parts: tuple[Part, ...]
    batches: tuple[Batch, ...]
    textures: tuple[Texture, ...] = ()
    animations: tuple[Animation, ...] = ()
    rest: Animation = field(default_factory=lambda: Animation("rest", 0.0, lambda channel: None))  # moves no bone
    attachments: tuple[Attachment, ...] = ()
    decode_effects: Callable[[], Effects] = Effects
    sort_by_priority: bool = False  # transparent batches go by priority before distance
    details: Mapping[str, object] = field(default_factory=dict)  # the format's own facts, as JSON values
    files: tuple[Path, ...] = ()  # what it was read from on disk, textures aside
    warnings: Notices = field(default_factory=Notices)

    def __post_init__(self) -> None:
        joints = len(self.skeleton.joint_bones)
        require_indices(self.mesh.joints, joints, "joints")
        for part in self.parts:
            inside = 0 <= part.span.start <= part.span.stop <= len(self.mesh.triangles)
            require(inside, f"part {part.name}", "lies outside the triangles")
            require(0 <= part.sort_joint < joints, f"part {part.name}", "is sorted by a joint that does not exist")
        for batch in self.batches:
            require(0 <= batch.part < len(self.parts), "batches", "one draws a part that does not exist")
            for stage in batch.material.stages if batch.material else ():
                exists = stage.texture is None or 0 <= stage.texture < len(self.textures)
                require(exists, "batches", "one uses a texture that does not exist")
        for attachment in self.attachments:
            require(0 <= attachment.bone < len(self.skeleton), "attachments", "one has no bone")

    def __repr__(self) -> str:
        counts = f"{len(self.mesh.triangles)} triangles, {len(self.skeleton)} bones, {len(self.animations)} animations"
        return f"<Model {self.name!r}: {counts}>"

    def _repr_png_(self) -> bytes:
        """A notebook shows a model as its picture. Drawing lies layers above, so it is looked up by name."""
        return cast(bytes, import_module("oldbones.picture_files").notebook_picture(self))

    @cached_property
    def effects(self) -> Effects:
        """Its particle emitters, ribbons, lights and cameras, which are decoded on first use."""
        effects = self.decode_effects()
        effects.check(len(self.skeleton), len(self.textures))
        return effects

    def animation(self, choice: str | int | Animation | None) -> Animation:
        """The clip with this name (in any letter case) or index. None or "rest" gives the rest shape."""
        if choice is None or isinstance(choice, Animation):
            return self._own(choice) if choice else self.rest
        if not isinstance(choice, str):
            if 0 <= index(choice) < len(self.animations):
                return self.animations[choice]
            raise OldbonesError(f"{self.origin}: has no animation {choice}: it has {len(self.animations)}, from 0")
        for spelling in (str, str.casefold):
            for animation in (*self.animations, self.rest):
                if spelling(animation.name) == spelling(choice):
                    return animation
        if choice.isdecimal():
            return self.animation(int(choice))
        raise OldbonesError(f"{self.origin}: has no animation {choice!r}: {self._suggest(choice)}")

    @property
    def idle(self) -> Animation:
        """The clip to show when none is asked for: Stand, else the first."""
        playable = [clip for clip in self.animations if not clip.missing_file]
        standing = [clip for clip in playable if clip.name.casefold() in ("stand", "idle")]
        return next(iter(standing or playable), self.rest)

    def drawn_batches(self) -> Iterator[tuple[Batch, Material]]:
        """The batches of the visible parts that draw something, in file order."""
        for batch in self.batches:
            part = self.parts[batch.part]
            if batch.material and part.visible and part.triangle_count:
                yield batch, batch.material

    def input_paths(self) -> Iterator[Path]:
        """Every file on disk that belongs to the model, which no output may replace."""
        yield from self.files
        yield from filter(None, (texture.source.path for texture in self.textures))

    def _own(self, clip: Animation) -> Animation:
        bones = None if clip in self.animations else clip.tracks(Channel.TRANSLATION)
        if bones is not None and len(bones) != len(self.skeleton):
            raise UsageError(f"{self.origin}: has {len(self.skeleton)} bones, but {clip.name} moves {len(bones)}")
        return clip

    def _suggest(self, wanted: str) -> str:
        from difflib import get_close_matches

        names = [animation.name for animation in self.animations]
        if len(names) <= _NAMES_IN_AN_ERROR:
            return f"it has {', '.join(names) or 'none'}"
        return f"the nearest are {', '.join(get_close_matches(wanted, names, cutoff=0))}; `info` lists them all"
