"""An M2 file as records, with the skeleton files that stand in for some of them."""

from dataclasses import dataclass
from functools import cached_property

from oldbones.binary import Binary
from oldbones.formats.m2.blocks import Block, chunk_table, read_chunks
from oldbones.formats.m2.companions import Companions, open_binary
from oldbones.formats.m2.layouts import (
    ANIMATION_FILE_ID,
    PARENT_SKELETON,
    SKELETON_HEADERS,
    U32,
    VERSIONS,
    ModelFlag,
    layouts_for,
    record,
)
from oldbones.notices import Kind, Notices

_START = record(magic="S4", version=U32, name=(U32, 2), flags=U32)
_MOST_SKELETONS = 8
_LONGEST_NAME = 1024


@dataclass(frozen=True)
class Rig:
    """Where bones, attachments and sequences are: the model's own header, or the chunks of one .skel."""

    sequences: Block
    bones: Block
    attachments: Block
    animation_ids: dict[tuple[int, int], int]  # (id, variation) to the file id of its .anim


class M2File:
    def __init__(self, data: bytes, origin: str, companions: Companions) -> None:
        self.origin = origin
        self.companions = companions
        self.warnings = Notices()
        image = Binary(data, origin)
        self.chunks = read_chunks(image) if data.startswith(b"MD21") else {}
        image = self.chunks.get(b"MD21", image)
        magic, version, _, flags = image.record("header", _START).item()
        if magic != b"MD20":
            raise image.error("header", f"starts with {magic!r}, not MD20")
        if version not in VERSIONS:
            raise image.error("version", f"is {version}, and only {VERSIONS[0]} to {VERSIONS[-1]} are known")
        self.version: int = version
        self.flags: int = flags
        self.layouts = layouts_for(version, bool(flags & ModelFlag.COMBINER_COMBOS.value))
        self.body = Block(image, self.layouts.header, self.layouts)

    def warn(self, kind: Kind, field: str, what: str) -> None:
        self.warnings.add(kind, f"{field}: {what}")

    def file_ids(self, tag: bytes) -> list[int]:
        return chunk_table(self.chunks, tag, U32)

    def text(self, field: str, count: int, offset: int, ending: str = "") -> str:
        """A name. One that stops short of its NUL and of `ending` is read on to its NUL, as the client does."""
        if count == 0:
            return ""
        room = self.body.binary.data[offset : offset + _LONGEST_NAME].tobytes()
        name, terminator, rest = room[:count].partition(b"\0")
        if not terminator and not name.lower().endswith(ending.encode()):
            name = room.partition(b"\0")[0]
        text = name.strip().decode(errors="replace")
        if not terminator:
            self.warn(Kind.REPAIRED, field, f"{text!r} is cut short by its stated length, and was read whole")
        elif rest or name != name.strip():
            self.warn(Kind.REPAIRED, field, f"{text!r} is padded with spaces or stray bytes, which were ignored")
        return text

    @cached_property
    def rigs(self) -> list[Rig]:
        """The model's own rig; or its .skel, then that one's parents."""
        own_ids = _animation_ids(self.chunks)
        file_id = next(iter(self.file_ids(b"SKID")), 0)
        if not file_id:
            return [Rig(self.body, self.body, self.body, own_ids)]
        file = self.companions.find(".skel", file_id)
        if file is None:
            places = self.companions.sought(".skel", file_id)
            raise self.body.binary.error("skeleton", f"{self.companions.stem}.skel was not found {places}")
        family = self._skeleton_family(open_binary(file))
        # A child shares its parent's .anim files, unless it names its own.
        shared = [_animation_ids(chunks) for chunks in family] + [own_ids]
        return [
            self._rig(chunks, {key: found for ids in reversed(shared[generation:]) for key, found in ids.items()})
            for generation, chunks in enumerate(family)
        ]

    def holder(self, table: str) -> Block:
        """The block with the model's `bones` or `attachments`."""
        blocks: list[Block] = [getattr(rig, table) for rig in self.rigs]
        return next((block for block in blocks if block.count(table)), self.body)

    def _skeleton_family(self, skeleton: Binary) -> list[dict[bytes, Binary]]:
        family = []
        for _ in range(_MOST_SKELETONS):
            if skeleton.data[:2].tobytes() != b"SK":
                raise skeleton.error("header", "is not that of a .skel file")
            family.append(read_chunks(skeleton))
            parent_id = next((link[1] for link in chunk_table(family[-1], b"SKPD", PARENT_SKELETON)), 0)
            parent = self.companions.by_id(parent_id, ".skel")
            if parent is None:
                if parent_id:
                    names = self.companions.sought_by_id(parent_id, ".skel")
                    self.warn(Kind.MISSING, "parent skeleton", f"was not found {names}, so its animations are left out")
                return family
            skeleton = open_binary(parent)
        raise skeleton.error("parent skeleton", f"the chain of parents is a ring, or longer than {_MOST_SKELETONS}")

    def _rig(self, chunks: dict[bytes, Binary], animation_ids: dict[tuple[int, int], int]) -> Rig:
        sequences, bones, attachments = (
            Block(chunks[tag], header, self.layouts) if tag in chunks else self.body
            for tag, header in SKELETON_HEADERS.items()
        )
        return Rig(sequences, bones, attachments, animation_ids)


def _animation_ids(chunks: dict[bytes, Binary]) -> dict[tuple[int, int], int]:
    entries = chunk_table(chunks, b"AFID", ANIMATION_FILE_ID)
    return {(animation, variation): file_id for animation, variation, file_id in entries if file_id}
