"""Dressing the model of a race."""

from dataclasses import replace

from oldbones.errors import OldbonesError
from oldbones.files.finder import Finder
from oldbones.formats.dbc import Schema, Table
from oldbones.formats.dbc_layouts import (
    FACIAL_STYLES,
    HAIR_GEOSETS,
    HELM_RULES,
    ITEM_DISPLAYS,
    SECTIONS,
    CreatureExtra,
    ItemDisplay,
    Race,
)
from oldbones.formats.m2.names import BODY, EXTRA, HAIR, OBJECT
from oldbones.game import geosets
from oldbones.game.body import Body, layers
from oldbones.game.game import Game
from oldbones.game.items import COMPONENTS, hang_items, worn_pieces
from oldbones.game.looks import Kind, Look, choose_look
from oldbones.game.outfit import HELD, Outfit, Slot
from oldbones.game.slots import blp_name, fill_slots, open_slots, with_images, with_variants
from oldbones.model import Model
from oldbones.notices import Kind as NoticeKind
from oldbones.notices import Notices

_UNPAINTED = {Slot.HEAD, Slot.SHOULDERS, Slot.BACK, *HELD}


def head_code(race: Race, sex: int) -> str:
    return race.prefix + "MF"[sex]


def chosen_items(game: Game, outfit: Outfit, warnings: Notices) -> dict[Slot, ItemDisplay]:
    worn = {slot: game.row(ITEM_DISPLAYS, item) for slot, item in outfit.equipment.items() if item}
    for slot, item in worn.items():
        if not any(item.skins if slot is Slot.BACK else item.models if slot in _UNPAINTED else item.regions):
            warnings.add(NoticeKind.SKIPPED, f"item {item.id} shows nothing in the {slot} slot; is that a display id?")
    return worn


class Dresser:
    """`outfit` is what the caller chose, and overrides what the `npc` has."""

    def __init__(
        self, game: Game, model: Model, finder: Finder, race: Race, sex: int, outfit: Outfit, npc: CreatureExtra | None
    ) -> None:
        self._game, self._model, self._finder = game, model, finder
        self._sections = game.table(SECTIONS)
        self._look = choose_look(game, race, sex, outfit, npc)
        self._worn = self._npc_items(npc, outfit) | chosen_items(game, outfit, model.warnings)
        repainted = outfit.features or outfit.equipment.keys() - _UNPAINTED
        self._baked = blp_name("Textures/BakedNpcTextures", npc.baked) if npc and npc.baked and not repainted else ""

    def dressed(self) -> Model:
        look, model = self._look, self._model
        model = with_variants(self._textured(model), self._variants(look))
        worn = {slot.value: item.id for slot, item in self._worn.items()}
        model = replace(model, details={**model.details, "character": look.as_json() | {"equipment": worn}})
        return hang_items(self._game, model, self._worn, head_code(look.race, look.sex))

    def _npc_items(self, npc: CreatureExtra | None, outfit: Outfit) -> dict[Slot, ItemDisplay]:
        own = zip(Slot, npc.items if npc else (), strict=False)
        wanted = {slot: item for slot, item in own if item > 0 and slot not in outfit.equipment}
        if not wanted or (table := self._table(ITEM_DISPLAYS, "the NPC's equipment")) is None:
            return {}
        worn = {}
        for slot, item in wanted.items():
            if row := table.get(item):
                worn[slot] = row
            else:
                self._missing(f"{slot} left out: {table.origin} has no id {item}")
        return worn

    def _textured(self, model: Model) -> Model:
        skin, extra, _ = self._look.textures(self._sections, Kind.SKIN)
        names = {BODY: skin, EXTRA: extra, HAIR: self._hair_texture()}
        if (cloak := self._worn.get(Slot.BACK)) and cloak.skins[0]:
            names[OBJECT] = blp_name(f"{COMPONENTS}/Cape", cloak.skins[0])
        if BODY in open_slots(model):
            if self._baked and self._game.texture(self._baked, self._finder):
                names[BODY] = self._baked
            elif body := self._body(skin):
                model = with_images(model, {BODY: body})
            else:
                names[BODY] = self._baked or skin  # for the warning
        return fill_slots(self._game, model, self._finder, {slot: name for slot, name in names.items() if name})

    def _hair_texture(self) -> str:
        """A bald head has none, but its beard needs one, and takes that of style 1."""
        looks = self._look, self._look._replace(hair_style=1)
        return next(filter(None, (look.textures(self._sections, Kind.HAIR)[0] for look in looks)), "")

    def _body(self, skin_name: str) -> Body | None:
        if (skin := self._game.texture(skin_name, self._finder)) is None:
            return None
        painted = []
        for region, names in layers(self._look, self._sections, self._worn):
            if file := next(filter(None, (self._game.texture(name, self._finder) for name in names)), None):
                painted.append((region, file))
            else:
                self._missing(f"texture {' or '.join(names)} was not found {self._finder.sought(names[0])}")
        return Body(skin, painted, self._model.warnings)

    def _variants(self, look: Look) -> geosets.Variants:
        whose = {"race": look.race.id, "sex": look.sex}
        hairs, beards = self._table(HAIR_GEOSETS, "the hair"), self._table(FACIAL_STYLES, "the facial hair")
        hair = next(hairs.where(**whose, style=look.hair_style), None) if hairs else None
        beard = next(beards.where(**whose, style=look.facial_hair), None) if beards else None
        own = geosets.own_variants(hair, beard, look.section(self._sections, Kind.FACE))
        return own | self._helm_variants(look) | geosets.worn_variants(self._worn)

    def _helm_variants(self, look: Look) -> geosets.Variants:
        """A helm that is not there hides nothing."""
        helm = self._worn.get(Slot.HEAD)
        if helm is None or not helm.helm_rules[look.sex]:
            return {}
        pieces = worn_pieces(self._game, Slot.HEAD, helm, head_code(look.race, look.sex)).values()
        if not any(self._game.data.holds(piece.name) for piece in pieces):
            return {}
        rules = self._table(HELM_RULES, "what the helm hides")
        rule = rules.get(helm.helm_rules[look.sex]) if rules else None
        return geosets.helm_variants(rule, look.race.id) if rule else {}

    def _table[Row](self, schema: Schema[Row], subject: str) -> Table[Row] | None:
        """One that the character can do without."""
        try:
            return self._game.table(schema)
        except OldbonesError as error:
            self._missing(f"{subject} is unknown: {error}")
            return None

    def _missing(self, message: str) -> None:
        self._model.warnings.add(NoticeKind.MISSING, message)
