"""A character's underwear when no table names it: by the names of the files beside its skin."""

import re

from oldbones.files.finder import Finder
from oldbones.files.folder import Folder
from oldbones.files.source import File
from oldbones.formats.m2.names import BODY
from oldbones.formats.m2.textures import GuessedImage
from oldbones.game.body import Body, Region
from oldbones.game.game import Game
from oldbones.game.slots import with_images
from oldbones.model import Model

_PIECES = {Region.LegUpper: "NakedPelvisSkin", Region.TorsoUpper: "NakedTorsoSkin"}


def underwear_for(skin: File, finder: Finder) -> list[tuple[Region, File]]:
    """`HumanFemaleSkin00_03` goes with `HumanFemaleNakedPelvisSkin00_03`."""
    if not (parts := re.fullmatch(r"(?i)(.+)skin(\d+_\d+\.blp)", skin.name)):
        return []
    found = ((region, finder.find(f"{parts[1]}{piece}{parts[2]}")) for region, piece in _PIECES.items())
    return [(region, file) for region, file in found if file]


def with_underwear(game: Game, model: Model, finder: Finder) -> Model:
    """A bare skin is nude, so one that was guessed is painted over."""
    source = next(texture.source for texture in model.textures if texture.slot == BODY)
    skin = source.file if isinstance(source, GuessedImage) else None
    painted = underwear_for(skin, finder) if skin else []
    if not (skin and painted and source.origin):  # asking for the origin tells the user which skin was chosen
        return model
    if isinstance(finder.home, Folder):  # the data note what they serve, but know nothing of loose files
        for file in (skin, *dict(painted).values()):
            game.data.serve(file.name, file)
    return with_images(model, {BODY: Body(skin, painted, model.warnings)})
