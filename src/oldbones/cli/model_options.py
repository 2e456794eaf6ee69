"""The options of every command that opens a model."""

import re
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from cyclopts import Parameter

from oldbones.cli.sections import section
from oldbones.errors import UsageError

if TYPE_CHECKING:
    from oldbones.game.displays import DisplayKind
    from oldbones.model import Model

_DISPLAY = section("In place of a path", 1)
_CHARACTER = section("Characters", 4)
_IDS = re.compile(r"(\d{1,10})(?:(?:-|\.\.)(\d{1,10}))?")
_EVERY_ID = range(1 << 31)
NO_MODEL = "name a model: a path, or --creature, --item, --object or --race"


def parse_ids(texts: list[str], option: str) -> list[range]:
    """`1,5,10-20`, with both ends included, or `all`, or `@FILE` for the same in a file."""
    spans = []
    for text in texts:
        words = _text_of(Path(text[1:])) if text.startswith("@") else text
        for word in re.split(r"[,;\s]+", re.sub(r" ?[-\u2013] ?", "-", words).strip(",; \t\r\n")):
            match = _IDS.fullmatch(word)
            span = match and range(int(match[1]), int(match[2] or match[1]) + 1)
            if not span and word.casefold() != "all":
                raise UsageError(f"{option}: {word[:40]!r} is neither an id, nor a range such as 10-20, nor `all`")
            spans.append(span or _EVERY_ID)
    return spans


def _text_of(path: Path) -> str:
    from oldbones.files.folder import read_bytes

    content = read_bytes(path)
    is_wide = content.startswith((BOM_UTF16_LE, BOM_UTF16_BE))  # as Windows PowerShell's `>` writes
    return content.decode("utf-16" if is_wide else "utf-8-sig", errors="replace")


@Parameter(name="*")
@section("Finding and reading", 2)
@dataclass(frozen=True)
class ModelOptions:
    data: Annotated[list[Path], Parameter(metavar="PATH")] = field(default_factory=list)
    "A game folder, an MPQ archive or an extracted tree. Repeatable, and the first wins; also OLDBONES_DATA."

    creature: Annotated[list[str], _DISPLAY, Parameter(metavar="IDS")] = field(default_factory=list)
    "A creature's display id. A batch takes several, as 1,5,10-20, all or @FILE."

    item: Annotated[list[str], _DISPLAY, Parameter(metavar="IDS")] = field(default_factory=list)
    "An item's display id, or several."

    object: Annotated[list[str], _DISPLAY, Parameter(metavar="IDS")] = field(default_factory=list)
    "A game object's display id, or several."

    race: Annotated[str | None, _DISPLAY, Parameter(metavar="NAME|ID")] = None
    "A character of this race, by name or id. With --item, the race that a helm is shaped for."

    sex: Annotated[str | None, _CHARACTER, Parameter(alias="--gender", metavar="SEX")] = None
    "male (the default) or female."

    skin: Annotated[int | None, _CHARACTER, Parameter(alias="--skin-color", metavar="N")] = None
    "The skin colour. This and the other features count from 0, as in the game's database."

    face: Annotated[int | None, _CHARACTER, Parameter(metavar="N")] = None
    "The face."

    hair_style: Annotated[int | None, _CHARACTER, Parameter(alias="--hair", metavar="N")] = None
    "The hair style."

    hair_color: Annotated[int | None, _CHARACTER, Parameter(metavar="N")] = None
    "The hair colour."

    facial_hair: Annotated[int | None, _CHARACTER, Parameter(metavar="N")] = None
    "The beard, tusks, earrings or markings."

    equip: Annotated[list[str], _CHARACTER, Parameter(metavar="SLOT=ID")] = field(default_factory=list)
    (
        "An item's display id for head, shoulders, shirt, chest, waist, legs, feet, wrists, hands, tabard, back, "
        "mainhand, offhand or ranged. Repeatable."
    )

    texture: Annotated[list[str], Parameter(metavar="IMAGE")] = field(default_factory=list)
    "An image for the replaceable skin, by its path or its name beside the model. Or SLOT=IMAGE, or NAME=IMAGE."

    listfile: Annotated[Path | None, Parameter(metavar="FILE")] = None
    "A file of id;path lines that names what a chunked M2 refers to by id."

    animations_from: Annotated[list[Path], Parameter(metavar="FILE")] = field(default_factory=list)
    "A .x file whose clips are applied to a .x model. Repeatable."

    ranges: Annotated[list[str], Parameter(name="--range", metavar="FIRST:LAST")] = field(default_factory=list)
    "FIRST:LAST cuts the clips to these ticks. NAME=FIRST:LAST makes a clip of them, and is repeatable."

    encoding: Annotated[str | None, Parameter(metavar="NAME")] = None
    "The encoding of the names in a .x file."

    ticks_per_second: Annotated[float | None, Parameter(alias="--tick-rate", metavar="N")] = None
    "The speed of a .x file's clips."

    up: Annotated[str, Parameter(metavar="AXIS", allow_leading_hyphen=True)] = "y"
    "The axis of a .x file that points up. Try z or -z if the model lies down."

    def load(self, path: Path | None) -> Model:
        from oldbones.loading import load

        if not (path or self.id_spans() or self.race):
            raise UsageError(NO_MODEL)
        return load(path, **self.keywords(), **self.display())

    def keywords(self) -> dict[str, Any]:
        """The arguments of `load`, less the path and the display ids. They can be pickled."""
        same = "race sex skin face hair_style hair_color facial_hair listfile ranges encoding ticks_per_second up"
        return {name: getattr(self, name) for name in same.split()} | {
            "data": self.data or None,
            "equipment": self._equipment(),
            "textures": self._textures(),
            "animations": self.animations_from,
        }

    def id_spans(self) -> dict[DisplayKind, list[range]]:
        """The display ids as they were given, for each kind that was."""
        given: dict[DisplayKind, list[str]] = {"creature": self.creature, "item": self.item, "object": self.object}
        return {kind: parse_ids(texts, f"--{kind}") for kind, texts in given.items() if texts}

    def displays(self) -> list[tuple[DisplayKind, int]]:
        """Each display once. A range stands for the ids in it that have a model; a lone id stands for itself."""
        from oldbones.loading import display_ids

        chosen: list[tuple[DisplayKind, int]] = []
        for kind, spans in self.id_spans().items():
            known = display_ids(kind, data=self.data or None) if any(len(span) > 1 for span in spans) else []
            for span in spans:
                chosen += [(kind, display) for display in (span if len(span) == 1 else known) if display in span]
        return list(dict.fromkeys(chosen))

    def display(self) -> dict[str, Any]:
        """The argument of `load` for the one display id, if there is one."""
        spans = [(kind, span) for kind, spans in self.id_spans().items() for span in spans]
        if sum(len(span) for _, span in spans) > 1:
            raise UsageError("this command takes one display id; `render` and `convert` take several")
        return {kind: span[0] for kind, span in spans}

    def _equipment(self) -> dict[str, int]:
        worn = {}
        for text in (text for given in self.equip for text in given.split(",") if text.strip()):
            match = re.fullmatch(r"\s*([^=:]+?)\s*[=:]\s*(\d{1,10})\s*", text)
            if match is None:
                raise UsageError(f"--equip: {text!r} is not SLOT=ID, such as head=1128")
            if match[1] in worn:
                raise UsageError(f"--equip: {match[1]} is given twice")
            worn[match[1]] = int(match[2])
        return worn

    def _textures(self) -> list[str] | dict[int | str, str]:
        pairs = [text.split("=", 1) for text in self.texture if "=" in text and not Path(text).is_file()]
        if not pairs:
            return self.texture
        if len(pairs) < len(self.texture):
            raise UsageError("--texture: give every image with SLOT= before it, or none")
        return {int(key) if key.isdecimal() else key: image for key, image in pairs}
