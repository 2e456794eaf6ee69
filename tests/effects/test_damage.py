import random
import struct
from contextlib import suppress

import numpy as np
import pytest
from support import effects as e
from support.effects import blueprint, emitter, ribbon
from support.m2 import messages, read_files, triangle

import oldbones
from oldbones.formats.m2.layouts import layouts_for
from oldbones.sample.builder import Batch, Bone, Sequence, Track, build

MOVING = Track({0: {0: 1, 500: 20}})
EXTREMES = [struct.pack("<f", value) for value in (0, -1, 1e-30, 1e-6, 1e9, 3e38, -3e38, np.inf, np.nan)]
EXTREMES += [b"\xff\xff\xff\xff", b"\1\0\0\0", b"\xff\xff\0\0"]


def files_of(version):
    ramps = {"sizes": {0: (1, 1), 1: (2, 2)}, "head_cells": {0: 0, 1: 3}} if version >= 264 else {"sizes": (1, 2, 1)}
    common = {"rate": MOVING, "speed": 1, "gravity": 1, "width": 0.2, "length": 1, "latitude": 1, **ramps}
    plan = blueprint(
        sections=[triangle()],
        batches=[Batch()],
        sequences=[Sequence(duration=1000)],
        loops=[300],
        bones=[Bone(translation=Track({0: {0: (0, 0, 0), 1000: (0, 1, 0)}}))],
        particles=[
            emitter(**common, flags=e.HEAD | e.TAIL | e.SORTED | e.FOLLOWS, enabled=Track.looping(0, {0: 1, 200: 0})),
            emitter(**common, flags=e.HEAD | e.BURST, shape=3, spline=np.eye(4, 3)),
        ],
        ribbons=[ribbon(above=MOVING)],
        lights=[{"diffuse_color": (1, 1, 1)}, {"kind": 1, "diffuse_color": (1, 1, 1), "diffuse_level": MOVING}],
        cameras=[{"kind": 0, "field_of_view": 1, "eye_base": (5, 0, 0), "roll": MOVING}],
    )
    start = len(build(blueprint(sections=[triangle()], batches=[Batch()]), version)["Model.m2"])
    return build(plan, version) | {"a.blp": e.WHITE}, start


def damage(version, seed, folder):
    files, start = files_of(version)
    rng, data = random.Random(seed), bytearray(files["Model.m2"])
    for _ in range(rng.choice((1, 4, 16))):
        place = rng.randrange(start, len(data) - 4) & ~3
        data[place : place + 4] = rng.choice([*EXTREMES, rng.randbytes(4)])
    if seed % 10 == 0:
        del data[rng.randrange(start, len(data)) :]
    with suppress(oldbones.OldbonesError):
        model = read_files(files | {"Model.m2": bytes(data)})
        oldbones.describe(model)
        oldbones.save(model, folder / "out.glb")
        for camera in (None, "portrait"):
            assert oldbones.render(model, time=0.7, size=16, camera=camera).shape == (16, 16, 4)


@pytest.mark.parametrize("version", [256, 264, 272])
def test_damaged_records_give_a_picture_or_one_line(version, tmp_path):
    for seed in range(40):
        damage(version, seed, tmp_path)


def test_a_table_that_cannot_be_read_is_left_out():
    files, _ = files_of(264)
    data = bytearray(files["Model.m2"])
    struct.pack_into("<I", data, layouts_for(264).header.fields["particles"][1] + 4, 1 << 30)
    model = read_files(files | {"Model.m2": bytes(data)})
    assert oldbones.render(model, size=16).any()
    assert (len(model.effects.emitters), len(model.effects.ribbons)) == (0, 1)
    assert any(message.startswith("particles: they are left out") for message in messages(model))
