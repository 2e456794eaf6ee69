"""The body texture: a skin, with a face, hair, underwear and armour painted over its regions.

Regions and orders are those of build 12340, after whoa. The texture is as large as its finest layer needs.
"""

from collections.abc import Iterator, Mapping, Sequence
from enum import Enum
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from oldbones.errors import OldbonesError
from oldbones.files.source import File
from oldbones.formats.dbc import Table
from oldbones.formats.dbc_layouts import ItemDisplay, Section
from oldbones.formats.images import read_image
from oldbones.game.looks import Kind, Look
from oldbones.game.outfit import Slot
from oldbones.model import Image
from oldbones.notices import Kind as NoticeKind
from oldbones.notices import Notices

if TYPE_CHECKING:
    import PIL.Image

_BARE_FEET = 0x2  # of a race's flags
_MOST_ENLARGED = 2048  # a fine layer makes the texture no larger than this


class Region(Enum):
    """Left, top, width and height, in eighths of the texture. Up to `Foot`, in the order of an item's textures."""

    ArmUpper = 0, 0, 4, 2
    ArmLower = 0, 2, 4, 2
    Hand = 0, 4, 4, 1
    TorsoUpper = 4, 0, 4, 2
    TorsoLower = 4, 2, 4, 1
    LegUpper = 4, 3, 4, 2
    LegLower = 4, 5, 4, 2
    Foot = 4, 7, 4, 1
    HeadUpper = 0, 5, 4, 1
    HeadLower = 0, 6, 4, 2


_HEAD = (Region.HeadUpper, Region.HeadLower)
_WIDE_HEAD = 8, 0, 8, 8  # in a skin twice as wide as it is high, as from Warlords on, the head has the right half
# Which slots may paint each region, from the lowest up.
_PAINTERS = {
    Region.ArmUpper: (Slot.SHIRT, Slot.CHEST),
    Region.ArmLower: (Slot.SHIRT, Slot.CHEST, Slot.WRISTS, Slot.HANDS),
    Region.Hand: (Slot.HANDS,),
    Region.TorsoUpper: (Slot.SHIRT, Slot.CHEST, Slot.TABARD),
    Region.TorsoLower: (Slot.SHIRT, Slot.CHEST, Slot.TABARD, Slot.WAIST),
    Region.LegUpper: (Slot.LEGS, Slot.CHEST, Slot.WAIST),
    Region.LegLower: (Slot.LEGS, Slot.CHEST, Slot.FEET),
    Region.Foot: (Slot.FEET,),
}
# An item that has a shape of its own there (a sleeve, a cuff, a skirt), by this one of its geosets, goes on top.
_SHAPES = {Region.ArmLower: {Slot.CHEST: 0, Slot.HANDS: 0}, Region.LegLower: {Slot.LEGS: 2, Slot.CHEST: 2}}
_UNDERWEAR = {Region.LegUpper: (Slot.LEGS, Slot.CHEST), Region.TorsoUpper: (Slot.SHIRT, Slot.CHEST)}  # and its covers


class Layer(NamedTuple):
    region: Region
    names: tuple[str, ...]  # the first that exists is used


def layers(look: Look, sections: Table[Section], worn: Mapping[Slot, ItemDisplay]) -> Iterator[Layer]:
    """All that goes over the skin, from the lowest up."""
    for kind, first in ((Kind.FACE, 0), (Kind.FACIAL_HAIR, 0), (Kind.HAIR, 1)):
        lower, upper = look.textures(sections, kind)[first : first + 2]
        yield from (Layer(region, (name,)) for region, name in zip(_HEAD, (upper, lower), strict=True) if name)
    underwear = dict(zip(_UNDERWEAR, look.textures(sections, Kind.UNDERWEAR), strict=False))
    for place, (region, slots) in enumerate(_PAINTERS.items()):
        if region is Region.Foot and look.race.flags & _BARE_FEET:
            continue
        painters = [slot for slot in slots if slot in worn and worn[slot].regions[place]]
        if underwear.get(region) and not any(slot in painters for slot in _UNDERWEAR[region]):
            yield Layer(region, (underwear[region],))
        shapes = _SHAPES.get(region, {})
        for slot in sorted(painters, key=lambda slot: slot in shapes and worn[slot].geosets[shapes[slot]] > 0):
            stem = f"Item/TextureComponents/{region.name}Texture/{worn[slot].regions[place]}"
            yield Layer(region, (f"{stem}_U.blp", f"{stem}_{'MF'[look.sex]}.blp"))


class Body:
    """An `ImageSource` that is painted on first use."""

    path = None  # no one file holds it

    def __init__(self, skin: File, painted: Sequence[tuple[Region, File]], warnings: Notices) -> None:
        self.origin = skin.origin
        self._skin = skin
        self._painted = painted
        self._warnings = warnings

    @cached_property
    def image(self) -> Image | None:
        if (skin := self._picture(self._skin)) is None:
            return None
        wide = skin.width == 2 * skin.height
        pieces = [
            (_WIDE_HEAD if wide and region in _HEAD else region.value, picture)
            for region, file in self._painted
            if (picture := self._picture(file))
        ]
        finest = max((picture.width // box[2] for box, picture in pieces), default=1)
        eighth = max(-(-skin.height // 8), min(finest, _MOST_ENLARGED // 8))
        canvas = _fitted(skin.convert("RGB"), eighth * (16 if wide else 8), eighth * 8)  # a skin's alpha is ignored
        for (left, top, width, height), picture in pieces:
            piece = _fitted(picture, width * eighth, height * eighth)
            canvas.paste(piece, (left * eighth, top * eighth), piece)
        return Image(np.asarray(canvas.convert("RGBA")))

    def _picture(self, file: File) -> PIL.Image.Image | None:
        import PIL.Image

        try:
            return PIL.Image.fromarray(read_image(file).pixels)
        except OldbonesError as error:
            self._warnings.add(NoticeKind.MISSING, f"texture left out: {error}")
            return None


def _fitted(picture: PIL.Image.Image, width: int, height: int) -> PIL.Image.Image:
    from PIL.Image import Resampling

    return picture if picture.size == (width, height) else picture.resize((width, height), Resampling.BILINEAR)
