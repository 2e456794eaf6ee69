from dataclasses import replace

import numpy as np
import pytest
from support.m2 import busy, messages, read_built, simple

from oldbones import pose
from oldbones.animate.appearance import Appearance
from oldbones.animate.hierarchy import place_bones
from oldbones.animate.sampling import Times
from oldbones.model.joining import attach
from oldbones.model.reshaping import scaled
from oldbones.sample.builder import Color, Track, Transform

STILL = simple(attachments=busy().attachments, bones=[busy().bones[0], *simple().bones])
OTHER = replace(
    busy(), colors=[Color((0, 1, 0), 0.75)], weights=[0.5], transforms=[Transform(Track({0: {0: (3, 4, 0)}}))]
)


@pytest.fixture(params=[(busy(), OTHER), (busy(), simple()), (STILL, OTHER), (busy(), simple(bones=[], sequences=[]))])
def models(request):
    host, guest = map(read_built, request.param)
    return host, guest, attach(host, guest, host.attachments[0], "Hat")


@pytest.mark.parametrize("time", [0.0, 0.7, 1.3])
def test_the_guest_follows_its_point_and_plays_its_own_clip(models, time):
    host, guest, joined = models
    point = host.attachments[0]
    for clip in host.animations:
        placed = place_bones(host.skeleton, clip, Times.playing(clip, time))[0, point.bone]
        carried = (pose(guest, guest.idle, time).positions + point.offset) @ placed[:3, :3].T + placed[:3, 3]
        expected = np.concatenate([pose(host, clip, time).positions, carried])
        np.testing.assert_allclose(pose(joined, clip.name, time).positions, expected, atol=1e-4)


def test_the_rest_shape_needs_no_skinning(models):
    np.testing.assert_allclose(pose(models[2]).positions, models[2].mesh.positions, atol=1e-5)


def test_each_batch_keeps_its_triangles_textures_and_tracks(models):
    def looks(model, clip):
        appearance = Appearance.at(clip, Times.playing(clip, 0.3))
        for batch, material in model.drawn_batches():
            corners = model.mesh.positions[model.mesh.triangles[model.parts[batch.part].span]]
            stages = [
                (model.textures[stage.texture], appearance.uv_matrix(stage).tolist()) for stage in material.stages
            ]
            yield np.diff(corners, axis=1).tolist(), appearance.color(material).tolist(), stages

    host, guest, joined = models
    assert list(looks(joined, joined.animations[-1])) == [*looks(host, host.animations[-1]), *looks(guest, guest.idle)]


def test_warnings_that_come_late_are_heard(models):
    host, guest, joined = models
    assert guest.textures[0].image is None
    assert messages(joined) == messages(guest) != messages(host)


def test_scaling_scales_every_pose(models):
    joined = models[2]
    for clip in (None, *range(len(joined.animations))):
        expected = 2.5 * pose(joined, clip, 0.6).positions
        np.testing.assert_allclose(pose(scaled(joined, 2.5), clip, 0.6).positions, expected, atol=1e-4)
