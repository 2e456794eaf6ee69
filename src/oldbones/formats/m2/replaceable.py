"""Guessing a model's replaceable textures from the names of the files beside it, for when no table says.

Creatures keep a few skins in a folder of their own (`WolfSkinBlack`, or `Drake1Red` with `Drake2Red`). Items share
a folder with hundreds of others, and their skins start with their name, less its side or race
(`Shoulder_Plate_A_01Blue` for `LShoulder_Plate_A_01`). Characters have `HumanMaleSkin00_00`, and hair one folder up.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import takewhile
from operator import eq
from typing import NamedTuple

from oldbones.files.finder import Finder
from oldbones.files.source import File, Source, split_name
from oldbones.formats.m2.names import BODY, CREATURE_SKINS, EXTRA, HAIR, OBJECT
from oldbones.formats.m2.textures import TextureEntry
from oldbones.model import Texture

_EFFECT = re.compile(
    r"reflect|refl$|glow|envmap|enviro|env$|specular|spec$|shine|particle|sparkle|flare|gradient|ribbon|vfx|fx\d*$"
    r"|emissive|normalmap|mask$|alpha\d*$"
)
_ACCESSORY = re.compile(r"saddle|armou?r|harness|hair|mane|wing|eye|weapon|gear|banner")
_ITEM_AFFIXES = re.compile(r"^[lr](?=shoulder)|_[a-z]{2}_?[mf]$|_[lr]$")
_FEW_SKINS = 24  # more strangers than this beside a creature are a dump of textures, not its skins
_MOST_SKINS = 256
_RELATED_LETTERS = 4  # names that start alike for this long are taken to be of one family


class _Candidate(NamedTuple):
    name: str  # of the file
    key: str  # its letters and digits
    shared: int  # how much of that is the model's name

    @property
    def rest(self) -> str:
        return self.key[self.shared :]


def skin_sets(model_name: str, textures: Iterable[Texture | TextureEntry], finder: Finder) -> list[dict[int, File]]:
    """Every likely way to fill a model's replaceable slots, the likeliest first. Each suits `ReadOptions.textures`.

    `model_name` is the file's name without its suffix. A set may leave slots out.
    """
    textures = list(textures)
    beside = _sets_in(finder.home, model_name, textures, finder)
    if any(found.keys() - {HAIR} for found in beside):
        return beside
    elsewhere = (_sets_in(folder, model_name, textures, finder) for folder in finder.texture_folders())
    return next(filter(None, elsewhere), beside)


def _sets_in(
    folder: Source, model_name: str, textures: list[Texture | TextureEntry], finder: Finder
) -> list[dict[int, File]]:
    slots = {texture.slot for texture in textures}
    fixed = {_key(split_name(texture.name)[-1]) for texture in textures if split_name(texture.name)}
    own = _model_key(model_name)
    rivals = {_model_key(name[:-3]) for name in finder.home.names() if name.casefold().endswith(".m2")} - {own}
    keyed = ((name, _key(name)) for name in folder.names() if name.casefold().endswith(".blp"))
    images = [_Candidate(name, key, _shared_length(key, own)) for name, key in keyed]
    if folder is not finder.home:  # it may serve many models, so only a kindred name counts
        images = [image for image in images if _is_related(image, own)]
    candidates = sorted((it for it in images if it.key not in fixed and not _EFFECT.search(it.rest)), key=_rank)
    # With nothing else there, a model's namesake is its skin, even if some of its batches name that outright.
    candidates = candidates or [image for image in images if image.key == own]
    if BODY in slots:
        return _character_sets(model_name, slots, candidates, folder, finder)
    if creature_slots := [slot for slot in CREATURE_SKINS if slot in slots]:
        named = _creature_sets(creature_slots, _creature_candidates(own, rivals, candidates))
    elif OBJECT in slots:
        named = [{OBJECT: found.name} for found in _item_candidates(own, rivals, candidates)]
    else:
        return []
    return [files for choice in named if (files := _found(choice, folder))]


def _key(file_name: str) -> str:
    return re.sub(r"\.\w+$|[\W_]", "", file_name.casefold())


def _model_key(stem: str) -> str:
    return _key(_ITEM_AFFIXES.sub("", stem.casefold()) + ".m2")


def _shared_length(first: str, second: str) -> int:
    return sum(takewhile(bool, map(eq, first, second, strict=False)))


def _rank(candidate: _Candidate) -> tuple[object, ...]:
    plain = candidate.rest.removeprefix("skin") in ("", "default")
    return -candidate.shared, not plain, "skin" not in candidate.key, candidate.key


def _found(names: dict[int, str], folder: Source) -> dict[int, File]:
    return {slot: file for slot, name in names.items() if (file := folder.find(name))}


def _is_related(candidate: _Candidate, own: str) -> bool:
    return candidate.shared >= min(_RELATED_LETTERS, len(own))


def _belongs_to_rival(candidate: _Candidate, rivals: set[str]) -> bool:
    """Whether another model's whole name fits it better: `OgreMageSkin` is not for `Ogre`."""
    return any(candidate.key[:length] in rivals for length in range(candidate.shared + 1, len(candidate.key) + 1))


def _item_candidates(own: str, rivals: set[str], candidates: list[_Candidate]) -> list[_Candidate]:
    fitting = [
        found
        for found in candidates
        if found.shared == len(own) and not (own[-1:].isdigit() and _runs_on(found, own))
        if not _belongs_to_rival(found, rivals)
    ]
    # Alone in a folder, a model was put there with its skin, whatever that is called; unless it is one of a crowd.
    return fitting or (candidates if not rivals and len(candidates) <= len(CREATURE_SKINS) else [])


def _runs_on(candidate: _Candidate, own: str) -> bool:
    """`Axe_1` is not `Axe_12`, though it may be `Axe_1_2`."""
    return bool(re.match(r"[\W_]*".join(map(re.escape, own)) + r"\d", candidate.name.casefold()))


def _creature_candidates(own: str, rivals: set[str], candidates: list[_Candidate]) -> list[_Candidate]:
    related = [found for found in candidates if _is_related(found, own)]
    unclaimed = [found for found in related if not _belongs_to_rival(found, rivals)]
    at_home = not rivals and len(candidates) <= _FEW_SKINS
    # Models of one family often share their skins, so a rival's are better than none.
    loose = [found for found in candidates if at_home or ("skin" in found.key and not _belongs_to_rival(found, rivals))]
    return (unclaimed or related or loose)[:_MOST_SKINS]


def _creature_sets(slots: list[int], candidates: list[_Candidate]) -> list[dict[int, str]]:
    bodies = [found for found in candidates if not _ACCESSORY.search(found.rest)] or candidates
    if len(slots) == 1:
        return [{slots[0]: found.name} for found in bodies]
    place = CREATURE_SKINS.index(slots[0]) + 1
    leads = [found for found in bodies if _split_number(found)[0] == place]
    leads = leads or [found for found in bodies if not _split_number(found)[0]] or bodies
    others = [found for found in candidates if found not in leads]
    return [{slots[0]: lead.name, **dict(_partners(lead, slots[1:], others))} for lead in leads]


def _partners(lead: _Candidate, slots: list[int], others: list[_Candidate]) -> Iterator[tuple[int, str]]:
    """For each further slot, the file with that slot's number, or else an accessory, nearest the lead's colour."""
    for slot in slots:
        place = CREATURE_SKINS.index(slot) + 1
        numbered = [found for found in others if _split_number(found)[0] == place]
        if choices := numbered or [found for found in others if not _split_number(found)[0]]:
            partner = min(choices, key=lambda found: _difference(lead, found))
            others = [found for found in others if found is not partner]
            yield slot, partner.name


def _split_number(candidate: _Candidate) -> tuple[int, str]:
    """Which of a creature's three skins a name says it is (0 if it does not), and the rest of the name."""
    numbers = list(re.finditer(r"(?<!\d)0*([123])(?!\d)", candidate.rest))
    if not numbers:
        return 0, candidate.rest
    last = numbers[-1]
    return int(last[1]), candidate.rest[: last.start()] + candidate.rest[last.end() :]


def _difference(lead: _Candidate, other: _Candidate) -> tuple[bool, int]:
    """The same colour is best, then no colour at all, then any other."""
    ours, theirs = (_ACCESSORY.sub("", _split_number(found)[1]).replace("skin", "") for found in (lead, other))
    return theirs not in ours, abs(len(ours) - len(theirs))


def _character_sets(
    model_name: str, slots: set[int], candidates: list[_Candidate], folder: Source, finder: Finder
) -> list[dict[int, File]]:
    bodies = [found for found in candidates if re.fullmatch(r"skin\d+", found.rest)]
    bodies = bodies or [found for found in candidates if re.search(r"(?<!pelvis|.torso)skin\d*$", found.key)]
    race = re.sub(r"(?i)(fe)?male(_hd)?$", "", model_name)
    hair_names = (f"Character/{race}/Hair00_00.blp", f"{race}/Hair00_00.blp")
    hair = next(filter(None, map(finder.find, hair_names)), None) if HAIR in slots else None
    sets = []
    for body in bodies:
        extra = {EXTRA: f"{body.name[:-4]}_Extra.blp"} if EXTRA in slots else {}
        sets.append(_found({BODY: body.name} | extra, folder))
    return [found | {HAIR: hair} for found in sets or [{}]] if hair else sets
