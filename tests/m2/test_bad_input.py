"""Irregular files load with a warning. Broken ones give one line."""

import json
import random
import struct

import numpy as np
import pytest
from support.m2 import busy, messages, read_files, simple, triangle

import oldbones
from oldbones.formats.m2.layouts import layouts_for
from oldbones.model import Channel
from oldbones.sample.builder import Batch, Bone, FileIds, Sequence, Texture, Track, build

LAYOUTS = layouts_for(264)


def use(files):
    model = read_files(files)
    for clip in (model.rest, *model.animations):
        for channel in Channel:
            clip.tracks(channel)
    json.dumps(oldbones.describe(model), allow_nan=False)
    return model


def edited(blueprint, edit, name="Model.m2"):
    """`edit` gets the header, and a function that gives any of its tables; all can be written to."""
    files = build(blueprint)
    data = files[name] = bytearray(files[name])
    header = np.frombuffer(data, LAYOUTS.header if name == "Model.m2" else LAYOUTS.profile, 1)[0]
    edit(header, lambda table: np.frombuffer(data, LAYOUTS.tables[table], *header[table].item()))
    return files | {name: bytes(data)}


def with_count(table, count, name="Model.m2"):
    return edited(simple(), lambda header, _: header[table].__setitem__("count", count), name)


def with_field(table, field, value, name="Model.m2"):
    return edited(simple(), lambda _, tables: tables(table)[field].fill(value), name)


def with_name_length(length):
    return edited(simple(), lambda _, tables: tables("textures")["name"]["count"].fill(length))


def moving(keys, loop=None, **changes):
    return build(simple(bones=[Bone(translation=Track({0: keys}, loop=loop))], **changes))


TWO_KEYS = {0: (0, 0, 0), 500: (1, 0, 0)}
IRREGULAR = {
    "have no weights": build(simple(sections=[triangle(weights=(0,))])),
    "have no normal": build(simple(sections=[triangle(normals=(0, 0, 0))])),
    "bone past the table's end": build(simple(sections=[triangle(bones=(9,))])),
    "texture coordinates are not numbers": build(simple(sections=[triangle(second_uvs=(np.nan, 0))])),
    "texture combos: a batch reads past": with_count("texture_combos", 0),
    "coord combos: a batch reads past": with_count("coord_combos", 0),
    "past the last texture": build(simple(batches=[Batch(0, [5])])),
    "material is past": with_count("materials", 0),
    "blend mode 9": build(simple(batches=[Batch(blend=9)])),
    "drawn in their plain colour": build(simple(batches=[Batch(0, [])])),
    "glows or filters have no texture": build(simple(batches=[Batch(0, [], blend=4)])),
    "a loop has no length": moving(TWO_KEYS, loop=0, loops=[0]),
    "has no length, so": moving(TWO_KEYS, sequences=[Sequence(duration=0)]),
    "global sequence is past": moving(TWO_KEYS, loop=3),
    "earlier than the key before": moving({500: (0, 0, 0), 100: (1, 0, 0)}),
    "keys are not numbers": moving({0: (np.inf, 0, 0)}),
    "alias leads to no real": build(simple(sequences=[Sequence(alias_of=1), Sequence(alias_of=0)])),
    "is padded": build(simple(textures=[Texture("a.blp \0\0junk")])),
    "is cut short": with_name_length(2),
}


@pytest.mark.parametrize("warning", IRREGULAR)
def test_irregular(warning):
    model = use(IRREGULAR[warning])
    assert any(warning in message for message in messages(model))
    assert [texture.name for texture in model.textures] == ["a.blp"]
    assert np.isfinite(oldbones.pose(model, 0, 0.3).positions).all()


def test_a_lost_normal_is_its_triangles():
    # The corners lie on the axes at 1, 2 and 3, so the plane's normal is (6, 3, 2) / 7.
    np.testing.assert_allclose(use(IRREGULAR["have no normal"]).mesh.normals, [[3 / 7, 2 / 7, 6 / 7]] * 3, atol=1e-6)


BROKEN = {
    "Model.m2: version: is 300": edited(simple(), lambda header, _: header.__setitem__("version", 300)),
    "Model.m2: vertices: needs 206,158,430,160 bytes": with_count("vertices", 0xFFFFFFFF),
    "Model00.skin: vertices: it uses vertex 2, but the model has 2": with_count("vertices", 2),
    "Model00.skin: indices: one is 2": with_count("vertex_lookup", 2, "Model00.skin"),
    "Model00.skin: sections: section 0 ends at": with_field("sections", "index_count", 6, "Model00.skin"),
    "Model00.skin: batches: one draws section 4": with_field("batches", "section", 4, "Model00.skin"),
    "Model00.skin: header: starts with b'JUNK'": build(simple()) | {"Model00.skin": b"JUNK" * 20},
    "Model.m2: bones: the parent of bone 0 is 0": with_field("bones", "parent", 0),
    "Model.m2: vertices: a position is not a number": with_field("vertices", "position", np.nan),
    "Model0005-00.anim: bone translation times: needs": build(busy()) | {"Model0005-00.anim": b"ab"},
}


@pytest.mark.parametrize("message", BROKEN)
def test_broken(message):
    with pytest.raises(oldbones.OldbonesError) as raised:
        use(BROKEN[message])
    assert str(raised.value).startswith(message)


def test_tracks_that_share_their_bytes_cannot_multiply_them():
    def share(header, tables):
        tracks = tables("bones")["translation"]
        tracks[:] = tracks[0]

    long = Track({0: dict.fromkeys(range(20_000), (0, 0, 0))})
    with pytest.raises(oldbones.OldbonesError, match="keys in one animation is past the limit"):
        use(edited(simple(bones=[Bone(translation=long), *[Bone()] * 900]), share))


def test_a_track_with_one_array_serves_every_sequence():
    def shorten(header, tables):
        for part in ("times", "values"):
            tables("bones")["translation"][part]["count"][0] = 1

    model = use(edited(busy(), shorten))
    assert model.animation("Run").tracks(Channel.TRANSLATION).times.tolist() == [0, 1]


def mutants(files, rounds, seed):
    chance = random.Random(seed)
    words = [struct.pack("<I", word) for word in (0, 1, 3, 0xFFFF, 0x7F7FFFFF, 0x7F800001, 0x80000000, 0xFFFFFFFF)]
    for _ in range(rounds):
        name = chance.choice([*files, "Model.m2"])
        data = bytearray(files[name])
        for _ in range(chance.choice([1, 1, 2, 8])):
            at = chance.randrange(len(data) // 4) * 4
            data[at : at + 4] = chance.choice([*words, chance.randbytes(4), struct.pack("<I", chance.randrange(999))])
        yield files | {name: bytes(data[: chance.randrange(len(data))] if chance.random() < 0.1 else data)}


@pytest.mark.parametrize(("version", "ids"), [(256, None), (260, None), (264, None), (274, FileIds(skeleton=7))])
def test_mutants_load_or_give_one_line(version, ids):
    errors = []
    for files in mutants(build(busy(), version, ids), 150, seed=version):
        try:
            use(files)
        except oldbones.OldbonesError as error:
            errors.append(str(error))
    assert 0 < len(errors) < 150
    assert all(error.startswith("Model") and "\n" not in error for error in errors)


def test_a_path_that_no_file_can_have():
    with pytest.raises(oldbones.OldbonesError, match="cannot be the name of a file"):
        oldbones.load("a\0b/c.m2")
