"""Models by display id, and by race."""

import math
from dataclasses import replace
from typing import Literal

from oldbones.errors import OldbonesError, UsageError
from oldbones.files.finder import Finder
from oldbones.formats.dbc_layouts import (
    CREATURE_DISPLAYS,
    CREATURE_EXTRAS,
    CREATURE_MODELS,
    ITEM_DISPLAYS,
    OBJECT_DISPLAYS,
    RACES,
    CreatureDisplay,
    Race,
)
from oldbones.formats.m2.names import BODY, CREATURE_SKINS
from oldbones.game.character import Dresser, chosen_items, head_code
from oldbones.game.game import Game, model_name
from oldbones.game.items import hang_items, lone_piece
from oldbones.game.looks import find_race
from oldbones.game.outfit import SEXES, Outfit
from oldbones.game.particle_colors import with_particle_colors
from oldbones.game.slots import blp_name, fill_slots, with_variants
from oldbones.model import Model
from oldbones.model.guarantees import BrokenGuarantee
from oldbones.model.reshaping import faded, scaled
from oldbones.notices import Kind

type DisplayKind = Literal["creature", "item", "object"]

_HUMAN = 1
_INVISIBLE = 1  # an alpha of no more than this marks a helper that players never see


def load_creature(game: Game, display_id: int, outfit: Outfit) -> Model:
    if outfit.race is not None or outfit.sex is not None:
        raise UsageError("a creature's display fixes its race and sex")
    return _creature(game, game.row(CREATURE_DISPLAYS, display_id), outfit, None)


def load_character(game: Game, outfit: Outfit) -> Model:
    race, sex = find_race(game, outfit.race), outfit.sex or 0
    if not race.displays[sex]:
        raise OldbonesError(f"{game.table(RACES).origin}: there is no {SEXES[sex]} {race.folder}")
    return _creature(game, game.row(CREATURE_DISPLAYS, race.displays[sex]), outfit, (race, sex))


def load_item(game: Game, display_id: int, outfit: Outfit) -> Model:
    """A helm is in the shape for `outfit`'s race and sex."""
    if outfit.features or outfit.equipment:
        raise UsageError("an item has no features or equipment; only a race and a sex, which choose a helm's shape")
    item = game.row(ITEM_DISPLAYS, display_id)
    chosen = outfit.race is not None or outfit.sex is not None
    head = (
        head_code(find_race(game, _HUMAN if outfit.race is None else outfit.race), outfit.sex or 0) if chosen else None
    )
    model = lone_piece(game, item, head).read(game, attached=False)
    return _labelled(model, "item", item.id, particle_color=item.particle_color)


def load_object(game: Game, display_id: int, outfit: Outfit) -> Model:
    if outfit != Outfit():
        raise UsageError("an object has no race, features or equipment")
    display = game.row(OBJECT_DISPLAYS, display_id)
    if not display.name:
        raise OldbonesError(f"object {display_id}: has no model")
    return _labelled(game.read(display.name, f"object {display_id}")[0], "object", display_id)


def skin_names(name: str, display: CreatureDisplay) -> dict[int, str]:
    """The skins that a display gives the model of this name, by slot."""
    folder = model_name(name).rpartition("/")[0]
    return {slot: blp_name(folder, skin) for slot, skin in zip(CREATURE_SKINS, display.skins, strict=True) if skin}


def with_display(game: Game, model: Model, finder: Finder, name: str, display: CreatureDisplay) -> Model:
    """With the display's skins, geosets and particle colours."""
    model = with_particle_colors(game, model, display.particle_color)
    variants = {group: display.geosets >> 4 * (group - 1) & 0xF for group in range(1, 9)}
    model = with_variants(model, {group: variant for group, variant in variants.items() if variant})
    return fill_slots(game, model, finder, skin_names(name, display))


def race_with_model(game: Game, model_ids: set[int]) -> tuple[Race, int] | None:
    """The race and sex whose players have one of these rows of CreatureModelData."""
    races, displays = game.table_if_present(RACES), game.table(CREATURE_DISPLAYS)
    for race in races.where() if races else ():
        for sex, display_id in enumerate(race.displays):
            if (display := displays.get(display_id)) and display.model in model_ids:
                return race, sex
    return None


def armed(game: Game, model: Model, outfit: Outfit) -> Model:
    """For a model that is not a character's."""
    if outfit.needs_character:
        raise OldbonesError(f"{model.origin}: is not the model of a race, so it can only be given weapons and a shield")
    return hang_items(game, model, chosen_items(game, outfit, model.warnings)) if outfit.equipment else model


def _creature(game: Game, display: CreatureDisplay, outfit: Outfit, person: tuple[Race, int] | None) -> Model:
    row = game.table(CREATURE_MODELS).get(display.model)
    if row is None or not row.name:
        raise OldbonesError(f"creature {display.id}: {game.table(CREATURE_MODELS).origin} has no model {display.model}")
    model, finder = game.read(row.name, f"creature {display.id}")
    model = with_display(game, model, finder, row.name, display)
    npc = None
    if person is None and display.extra > 0:
        if npc := game.table(CREATURE_EXTRAS).get(display.extra):
            person = game.row(RACES, npc.race), int(npc.sex == 1)
        else:
            model.warnings.add(
                Kind.MISSING, f"creature {display.id}: CreatureDisplayInfoExtra.dbc has no id {display.extra}"
            )
    if person is None and any(texture.slot == BODY for texture in model.textures):
        person = race_with_model(game, {display.model})
    model = Dresser(game, model, finder, *person, outfit, npc).dressed() if person else armed(game, model, outfit)
    scale = math.prod(factor if 0 < factor < math.inf else 1.0 for factor in (display.scale, row.scale))
    try:
        model = scaled(_with_alpha(model, display), scale)
    except BrokenGuarantee as error:
        raise OldbonesError(f"creature {display.id}: its scale, {scale:g}, is too large") from error
    return _labelled(model, "creature", display.id, scale=scale, particle_color=display.particle_color)


def _with_alpha(model: Model, display: CreatureDisplay) -> Model:
    if display.alpha <= _INVISIBLE:
        model.warnings.add(Kind.APPROXIMATED, f"creature {display.id} is invisible in the game, and is shown solid")
    return faded(model, display.alpha / 255) if _INVISIBLE < display.alpha < 255 else model


def _labelled(model: Model, kind: DisplayKind, display_id: int, **facts: object) -> Model:
    return replace(model, details={**model.details, "display": {"kind": kind, "id": display_id, **facts}})
