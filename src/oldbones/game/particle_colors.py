"""The colours that a display gives a model's particles."""

import numpy as np

from oldbones.formats.dbc_layouts import PARTICLE_COLORS
from oldbones.game.game import Game
from oldbones.model import Model
from oldbones.model.reshaping import recolored
from oldbones.notices import Kind

_SLOTS = 11, 12, 13


def with_particle_colors(game: Game, model: Model, row_id: int) -> Model:
    if row_id <= 0 or not any(emitter.color_slot in _SLOTS for emitter in model.effects.emitters):
        return model
    table = game.table_if_present(PARTICLE_COLORS)
    if (row := table.get(row_id) if table else None) is None:
        cause = f"has no id {row_id}" if table else "was not found"
        model.warnings.add(
            Kind.MISSING, f"ParticleColor.dbc {cause}, so the particles of {model.name} keep their colours"
        )
        return model
    packed = np.array([row.start, row.middle, row.end]).T
    colors = (packed[..., None] >> (16, 8, 0) & 0xFF) / 255
    return recolored(model, dict(zip(_SLOTS, colors, strict=True)))
