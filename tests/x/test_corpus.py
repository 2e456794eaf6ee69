"""Real files, against what Assimp and Irrlicht get from them."""

import numpy as np
import pytest
from support.corpus import corpus_file, each_file, each_row, worst_miss

import oldbones

WITHOUT_A_MESH = {"scene.x", "SSR06_init.x", "attack.x", "stand.x", "wark.x"}


@each_row("x-shapes")
def test_rest_shape(row):
    model = oldbones.load(row["path"])
    positions = oldbones.pose(model).positions
    assert len(model.mesh.triangles) == row["triangles"]
    assert worst_miss(row["points"], positions) <= 0.002 * row["size"]
    assert np.linalg.norm(np.ptp(positions, axis=0)) == pytest.approx(row["size"], rel=0.002)


@each_row("x-poses")
def test_pose(row):
    model = oldbones.load(row["path"])
    clip = model.animations[row["animation"]]
    rate = row["ticks_per_second"] or clip.details["ticks_per_second"]
    assert clip.duration == pytest.approx(row["last_tick"] / rate)
    assert worst_miss(row["points"], oldbones.pose(model, clip, row["tick"] / rate).positions) <= 0.002 * row["size"]


@each_file("*.x")
def test_every_file_is_read(path):
    if path.name in WITHOUT_A_MESH:
        with pytest.raises(oldbones.OldbonesError, match="has no mesh, only"):
            oldbones.load(path)
        return
    model = oldbones.load(path)
    np.testing.assert_allclose(np.linalg.norm(model.mesh.normals, axis=1), 1, atol=1e-5)
    np.testing.assert_allclose(model.mesh.weights.sum(axis=1), 1, atol=1e-5)
    assert sum(part.triangle_count for part in model.parts) == len(model.mesh.triangles) > 0
    for clip in model.animations:
        assert clip.duration == 0 or 0.3 < clip.duration < 60
        assert np.isfinite(oldbones.pose(model, clip, clip.duration / 3).positions).all()


def test_clips_from_other_files_move_the_model():
    clips = [corpus_file(name) for name in ("wark.x", "attack.x", "stand.x")]
    model = oldbones.load(corpus_file("SSR06_model.x"), animations=clips)
    rest = oldbones.pose(model).positions
    assert [clip.name for clip in model.animations] == ["wark", "attack", "stand"]
    for clip in model.animations:
        farthest = np.linalg.norm(oldbones.pose(model, clip, clip.duration / 2).positions - rest, axis=1).max()
        assert 0.01 < farthest / np.ptp(rest, axis=0).max() < 1
