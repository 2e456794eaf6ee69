"""Items that are models of their own, alone or hung on a wearer."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

from oldbones.errors import OldbonesError
from oldbones.formats.dbc_layouts import ItemDisplay
from oldbones.formats.m2.names import ATTACHMENTS, OBJECT
from oldbones.game.game import Game, model_name
from oldbones.game.outfit import Slot
from oldbones.game.particle_colors import with_particle_colors
from oldbones.game.slots import blp_name, fill_slots
from oldbones.model import Model
from oldbones.model.joining import attach
from oldbones.model.reshaping import held
from oldbones.notices import Kind

COMPONENTS = "Item/ObjectComponents"
FOLDERS = ("Weapon", "Shield", "Shoulder", "Quiver", "Ammo")  # and Head, whose names end with a race and a sex
_SHIELD, _RIGHT_HAND, _LEFT_HAND, _RIGHT_SHOULDER, _LEFT_SHOULDER, _HELM = 0, 1, 2, 5, 6, 11
_HAND_SIDES = {_RIGHT_HAND: "R", _LEFT_HAND: "L"}
_FINGERS = ("IndexFinger", "MiddleFinger", "PinkyFinger", "RingFinger", "Thumb")
_HANDS_CLOSED = 15  # the animation's id
USUAL_HEAD = "HuM"


class Piece(NamedTuple):
    """One of an item's two models."""

    item: ItemDisplay
    side: int
    folder: str
    head: str = ""  # for a helm, the race's prefix and M or F

    @property
    def name(self) -> str:
        stem = model_name(self.item.models[self.side]).rpartition(".")[0]
        return f"{COMPONENTS}/{self.folder}/{stem}{self.head and f'_{self.head}'}.m2"

    def read(self, game: Game, *, attached: bool) -> Model:
        model, finder = game.read(self.name, f"item {self.item.id}", attached=attached)
        model = with_particle_colors(game, model, self.item.particle_color)
        skin = self.item.skins[self.side]
        return fill_slots(game, model, finder, {OBJECT: blp_name(f"{COMPONENTS}/{self.folder}", skin)} if skin else {})


def lone_piece(game: Game, item: ItemDisplay, head: str | None) -> Piece:
    """The table does not say what kind of item a display is, so each folder is tried."""
    sides = [side for side, name in enumerate(item.models) if name]
    if not sides:
        raise OldbonesError(f"item {item.id}: has no model of its own; put it on a character, with --race and --equip")
    for piece in _lone_candidates(game, item, sides[0], head):
        if game.data.holds(piece.name):
            return piece
    name, folders = model_name(item.models[sides[0]]), ", ".join((*FOLDERS, f"Head for {head or 'any race'}"))
    raise OldbonesError(f"item {item.id}: {name} was not found under {COMPONENTS} ({folders}) in {game.data.origin}")


def _lone_candidates(game: Game, item: ItemDisplay, side: int, head: str | None) -> Iterator[Piece]:
    yield from (Piece(item, side, folder) for folder in FOLDERS)
    yield Piece(item, side, "Head", head or USUAL_HEAD)
    if head is None:
        yield Piece(item, side, "Head")
        start = model_name(item.models[side]).rpartition(".")[0].casefold() + "_"
        for name in game.data.names(f"{COMPONENTS}/Head"):
            if name.casefold().startswith(start) and name[len(start) + 2 :].casefold() in ("m.m2", "f.m2"):
                yield Piece(item, side, "Head", name[len(start) : -len(".m2")])


def worn_pieces(game: Game, slot: Slot, item: ItemDisplay, head: str) -> dict[int, Piece]:
    """What an item hangs from which attachment points."""
    match slot:
        case Slot.HEAD:
            pieces = {_HELM: Piece(item, 0, "Head", head)}
        case Slot.SHOULDERS:
            pieces = {_LEFT_SHOULDER: Piece(item, 0, "Shoulder"), _RIGHT_SHOULDER: Piece(item, 1, "Shoulder")}
        case Slot.OFFHAND if game.data.holds(Piece(item, 0, "Shield").name):
            pieces = {_SHIELD: Piece(item, 0, "Shield")}
        case Slot.MAINHAND | Slot.OFFHAND | Slot.RANGED:
            in_left = slot is Slot.OFFHAND or (slot is Slot.RANGED and _is_bow(item))
            pieces = {_LEFT_HAND if in_left else _RIGHT_HAND: Piece(item, 0, "Weapon")}
        case _:
            pieces = {}
    return {point: piece for point, piece in pieces.items() if item.models[piece.side]}


def _is_bow(item: ItemDisplay) -> bool:
    name = item.models[0].casefold()
    return name.startswith("bow") and "crossbow" not in name


def hang_items(game: Game, wearer: Model, worn: Mapping[Slot, ItemDisplay], head: str = USUAL_HEAD) -> Model:
    """One that cannot be hung is left out, with a warning."""
    points = {point.id: point for point in reversed(wearer.attachments)}
    hung: dict[int, dict[str, object]] = {}
    for slot in (slot for slot in Slot if slot in worn):
        for point, piece in worn_pieces(game, slot, worn[slot], head).items():
            label = ATTACHMENTS[point]
            if point in hung or point not in points:
                cause = "is taken" if point in hung else f"is not on {wearer.name}"
                wearer.warnings.add(Kind.SKIPPED, f"{slot} left out: item {piece.item.id}: its point, {label}, {cause}")
                continue
            try:
                guest = piece.read(game, attached=True)
            except OldbonesError as error:
                wearer.warnings.add(Kind.MISSING, f"{slot} left out: {error}")
                continue
            hung[point] = {
                "slot": slot.value,
                "item": piece.item.id,
                "model": piece.name,
                "bone": len(wearer.skeleton),
                "particle_color": piece.item.particle_color,
            }
            wearer = attach(wearer, guest, points[point], label)
    wearer = _close_hands(wearer, [side for point, side in _HAND_SIDES.items() if point in hung])
    return replace(wearer, details={**wearer.details, "attached": list(hung.values())}) if hung else wearer


def _close_hands(model: Model, sides: list[str]) -> Model:
    names = {finger + side for finger in _FINGERS for side in sides}
    fingers = [bone for bone, name in enumerate(model.skeleton.names) if name in names]
    grips = [clip for clip in model.animations if clip.details.get("id") == _HANDS_CLOSED and not clip.missing_file]
    return held(model, fingers, grips[0]) if fingers and grips else model
