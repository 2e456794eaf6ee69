"""Every real model, through the Khronos validator and three.js."""

import numpy as np
import pytest
from support.corpus import each_file
from support.gltf import worst_stray

import oldbones

MOST_CLIPS = 12


def check(path, export, play):
    try:
        model = oldbones.load(path)
    except oldbones.OldbonesError as error:
        if "has no mesh" not in str(error) and "skin" not in str(error):
            raise
        return
    glb = export(model)
    clips = [clip for clip in model.animations if not clip.missing_file]
    assert [animation["name"] for animation in glb.get("animations", [])] == [clip.name for clip in clips]
    if any(model.drawn_batches()):
        random = np.random.default_rng(0)
        tried = random.permutation(clips)[:MOST_CLIPS]
        moments = [(None, 0), *((clip.name, clip.duration * share) for clip in tried for share in random.random(2))]
        played = play(glb.path, moments)
        assert worst_stray(model, moments, played["poses"]) < 0.005
        assert played["durations"] == pytest.approx({clip.name: clip.duration for clip in clips})
    if not all(part.visible for part in model.parts):
        export(model, [], all_parts=True)
    glb.path.unlink()


@each_file("*.m2")
def test_m2(path, export, play):
    check(path, export, play)


@each_file("*.x")
def test_x(path, export, play):
    check(path, export, play)
