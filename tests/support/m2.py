"""Small M2 models, built and read in memory."""

from dataclasses import replace

from oldbones.files.finder import Finder
from oldbones.files.source import Memory
from oldbones.formats.options import ReadOptions
from oldbones.formats.reading import read_model
from oldbones.sample.builder import (
    ENV,
    RUN,
    STAND,
    WALK,
    Attachment,
    Batch,
    Blueprint,
    Bone,
    Color,
    Section,
    Sequence,
    Texture,
    Track,
    Transform,
    build,
)

CORNERS = [(1, 0, 0), (0, 2, 0), (0, 0, 3)]
QUARTER_TURN_ABOUT_Z = (0, 0, 0.5**0.5, 0.5**0.5)


def triangle(**changes):
    return replace(Section(CORNERS, [(0, 1, 2)]), **changes)


def simple(**changes):
    """One textured triangle on one bone."""
    return replace(Blueprint(sections=[triangle()], batches=[Batch()], textures=[Texture("a.blp")]), **changes)


def busy():
    """A little of everything. Run is external, and Walk is its alias."""
    still = (0, 0, 0, 1)
    return simple(
        sequences=[Sequence(STAND), Sequence(RUN, 2000, external=True), Sequence(WALK, 2000, alias_of=1)],
        loops=[500],
        bones=[
            Bone(translation=Track({0: {0: (0, 0, 0), 1000: (0, 0, 2)}, 1: {0: (0, 0, 0), 2000: (4, 0, 0)}})),
            Bone(0, (0, 1, 0), key=6, rotation=Track({0: {0: still}, 1: {0: still, 1000: QUARTER_TURN_ABOUT_Z}})),
            Bone(1, scale=Track.looping(0, {0: (1, 1, 1), 500: (3, 3, 3)})),
        ],
        sections=[triangle(bones=[[0], [0], [1]]), triangle(bones=(1, 2), weights=(0.25, 0.75), geoset=101)],
        textures=[Texture("a.blp"), Texture("shine.blp", repeat_u=False), Texture(slot=11)],
        batches=[Batch(0, [0], color=0, weight=0, transforms=[0]), Batch(1, [1], coords=[ENV], blend=4)],
        colors=[Color(Track({0: {0: (1, 0.5, 0)}, 1: {0: (0, 0, 1)}}), 0.5)],
        weights=[Track({0: {0: 1, 1000: 0}, 1: {0: 0.25}})],
        transforms=[Transform(Track.looping(0, {0: (0, 0, 0), 500: (1, 2, 0)}))],
        attachments=[Attachment(11, 1, (1, 3, 5))],
    )


def read_files(files, name="Model.m2", **options):
    source = Memory(files)
    return read_model(source.find(name), Finder.inside(source, name), ReadOptions(**options))


def read_built(blueprint, version=264, ids=None, **options):
    return read_files(build(blueprint, version, ids), f"{blueprint.name}.m2", **options)


def write_built(folder, blueprint, version=264, ids=None):
    """The path of the .m2."""
    for name, data in build(blueprint, version, ids).items():
        (folder / name).write_bytes(data)
    return folder / f"{blueprint.name}.m2"


def messages(model, kind=None):
    return [notice.message for notice in model.warnings if kind in (None, notice.kind)]
