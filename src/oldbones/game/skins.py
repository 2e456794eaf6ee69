"""What the tables say of a model that was given by its path."""

from collections.abc import Iterator
from itertools import takewhile

from oldbones.errors import OldbonesError, UsageError
from oldbones.files.finder import Finder
from oldbones.files.source import split_name
from oldbones.formats.dbc_layouts import CREATURE_DISPLAYS, CREATURE_MODELS, ITEM_DISPLAYS, SECTIONS, CreatureModel
from oldbones.formats.m2.names import BODY, CREATURE_SKINS, OBJECT
from oldbones.game.catalog import item_rows, uses_of
from oldbones.game.character import Dresser
from oldbones.game.displays import armed, race_with_model, skin_names, with_display
from oldbones.game.game import Game
from oldbones.game.looks import Kind as SectionKind
from oldbones.game.looks import choose_look, find_race
from oldbones.game.outfit import Outfit
from oldbones.game.slots import blp_name, fill_slots, open_slots
from oldbones.model import Model
from oldbones.notices import Kind


def apply_tables(game: Game, model: Model, finder: Finder, path: str, outfit: Outfit) -> Model:
    """The first skins that the tables name and that exist. Without any, the reader's guess stands."""
    parts = split_name(path)
    if outfit.needs_character:
        return _as_asked(game, model, finder, parts, outfit)
    slots = open_slots(model)
    try:
        if BODY in slots and (dressed := _as_plain_character(game, model, finder, parts, outfit)):
            return dressed
        if slots & {*CREATURE_SKINS}:
            model = _as_creature(game, model, finder, parts)
        elif slots == {OBJECT}:
            model = _as_item(game, model, finder, parts)
    except UsageError:
        raise
    except OldbonesError as error:
        model.warnings.add(Kind.MISSING, f"the tables were not used for the skin: {error}")
    return armed(game, model, outfit)


def _as_asked(game: Game, model: Model, finder: Finder, parts: list[str], outfit: Outfit) -> Model:
    """The race and sex are the model's own, unless the caller says others."""
    try:
        game.table(SECTIONS)  # its absence is the cause to report
    except UsageError as error:
        raise UsageError(f"{error}; --texture names the image of a creature's skin") from None
    race, sex = race_with_model(game, {row.id for row in _model_rows(game, parts)}) or (None, 0)
    if outfit.race is not None:
        race = find_race(game, outfit.race)
    if race is None:
        raise OldbonesError(f"{model.origin}: is not the model of a race in the tables; --race says which it is")
    return Dresser(game, model, finder, race, sex if outfit.sex is None else outfit.sex, outfit, None).dressed()


def _as_plain_character(game: Game, model: Model, finder: Finder, parts: list[str], outfit: Outfit) -> Model | None:
    rows = _model_rows(game, parts)
    person = race_with_model(game, {row.id for row in rows}) if rows else None
    if person is None or (sections := game.table_if_present(SECTIONS)) is None:
        return None
    skin = choose_look(game, *person, outfit).textures(sections, SectionKind.SKIN)[0]
    return Dresser(game, model, finder, *person, outfit, None).dressed() if game.texture(skin, finder) else None


def _as_creature(game: Game, model: Model, finder: Finder, parts: list[str]) -> Model:
    slots = open_slots(model)
    for row in _model_rows(game, parts):
        for display in game.table(CREATURE_DISPLAYS).where(model=row.id):
            names = [name for slot, name in skin_names(row.name, display).items() if slot in slots]
            if names and all(game.texture(name, finder) for name in names):
                _say_chosen(model, "creature", display.id)
                return with_display(game, model, finder, row.name, display)
    return model


def _as_item(game: Game, model: Model, finder: Finder, parts: list[str]) -> Model:
    for item, name in _item_skins(game, parts):
        if game.texture(name, finder):
            _say_chosen(model, "item", item)
            return fill_slots(game, model, finder, {OBJECT: name})
    return model


def _item_skins(game: Game, parts: list[str]) -> Iterator[tuple[int, str]]:
    if (table := game.table_if_present(ITEM_DISPLAYS)) is None:
        return
    folder = f"Item/ObjectComponents/{''.join(parts[-2:-1])}"
    for item in map(table.row, item_rows(uses_of(table, "models", parts[-1]), parts[-1])):
        for name, skin in zip(item.models, item.skins, strict=True):
            if name and skin and parts[-1].casefold().startswith(name.casefold().partition(".")[0]):
                yield item.id, blp_name(folder, skin)


def _say_chosen(model: Model, kind: str, display_id: int) -> None:
    model.warnings.add(Kind.GUESSED, f"chose the skin of {kind} {display_id}; `find` lists the model's display ids")


def _model_rows(game: Game, parts: list[str]) -> list[CreatureModel]:
    """Those with the file's name. Where several folders have one, those that fit the most of its path."""
    if not game.table_if_present(CREATURE_DISPLAYS) or (table := game.table_if_present(CREATURE_MODELS)) is None:
        return []
    named = uses_of(table, "name", parts[-1]).get(parts[-1].casefold(), {})
    fits = {name: _shared_ending(parts, name.split("/")) for name in named}
    best = max(fits.values(), default=0)
    fitting = (table.row(row) for name, rows in named.items() if fits[name] == best for row in rows)
    return list({row.id: row for row in fitting}.values())


def _shared_ending(ours: list[str], theirs: list[str]) -> int:
    pairs = zip(reversed(ours), reversed(theirs), strict=False)
    return len(list(takewhile(lambda pair: pair[0].casefold() == pair[1].casefold(), pairs)))
