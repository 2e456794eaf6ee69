"""What the viewer does, with no window."""

import time
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest
from support.corpus import corpus_file

import oldbones
from oldbones.files.data import open_data
from oldbones.viewer.browsing import models_around
from oldbones.viewer.session import Session
from oldbones.viewer.watching import Watcher


def settle(session):
    """Poll until a change has been noticed and loaded."""
    for _ in range(3):
        session.poll()
    while session.is_loading:
        time.sleep(0.01)
        session.poll()


def opened(path, clip=None, load=oldbones.load, data=()):
    session = Session([path], load, open_data(data))
    session.open(0, clip)
    settle(session)
    return closing(session)


def picture(session, size=64):
    return session.shown.exhibit.renderer.draw(session.draw_list(session.shown, 1 / size), size, size)


def test_the_model_starts_whole_and_large(scarab):
    with opened(scarab, "fly") as session:
        assert session.shown.playback.clip.name == "Fly"
        shown = np.argwhere(picture(session)[..., 3] > 8)
        assert 0 < shown.min() <= shown.max() < 63
        assert np.ptp(shown, axis=0).max() > 40


def test_tipping_turns_another_axis_upward(scarab):
    with opened(scarab) as session:
        session.reframe(90.0)
        level = replace(session.orbit, pitch=0.0).camera(1.0)
        np.testing.assert_allclose(np.abs(level.model_to_view[1, :3]), (0, 0, 1), atol=1e-6)
        assert 0 < np.argwhere(picture(session)[..., 3] > 8).min() < 20


def test_a_clip_that_is_not_there_leaves_the_model_in_view(scarab):
    with opened(scarab, "Swim") as session:
        assert "has no animation 'Swim'" in session.error
        assert session.shown.playback.clip.name == "Stand"


def test_a_new_clip_starts_from_the_old_pose(scarab):
    with opened(scarab) as session:

        def palette():
            return session.draw_list(session.shown, 0.01).geometries[0].palette

        before = palette()
        session.step_clip(-1)
        faded = np.median(np.abs(palette() - before).max(axis=(1, 2)))
        session.shown.playback.fading = None
        assert faded < 1e-4 < np.median(np.abs(palette() - before).max(axis=(1, 2)))


def test_a_reload_keeps_what_the_user_chose(scarab):
    with opened(scarab, "Walk") as session:
        session.shown.playback.scrub(0.3)
        session.step_skin(1)
        session.show_parts([index != 1 for index in range(len(session.shown.exhibit.model.parts))])
        session.orbit = session.orbit.turned(50, 10).zoomed(1.2)
        before, old = picture(session), session.shown
        scarab.write_bytes(scarab.read_bytes() + bytes(16))
        settle(session)
        assert session.shown is not old
        assert session.shown.exhibit.skin.name == "ScarabSkinRuby"
        np.testing.assert_array_equal(picture(session), before)


@pytest.mark.parametrize("name", ["Scarab00.skin", "ScarabGold.blp"])
def test_a_missing_file_is_taken_up_when_it_arrives(scarab, name):
    away = scarab.with_name(name).rename(scarab.parents[1] / "away")
    with opened(scarab) as session:
        assert name in (session.error or str(session.shown.exhibit.model.warnings))
        away.rename(scarab.with_name(name))
        settle(session)
        assert not session.error
        assert name not in str(session.shown.exhibit.model.warnings)


def test_a_skin_that_cannot_be_read_changes_nothing(scarab):
    scarab.with_name("ScarabSkinRuby.blp").write_bytes(b"BLP2")
    with opened(scarab) as session:
        before = picture(session)
        session.step_skin(1)
        assert "ScarabSkinRuby.blp" in session.error
        np.testing.assert_array_equal(picture(session), before)


def test_a_character_keeps_its_underwear_in_another_skin():
    with opened(corpus_file("GoblinMale.M2")) as session:
        exhibit = session.shown.exhibit
        session.step_skin(1)
        [body] = (texture.image.pixels for texture in exhibit.model.textures if texture.slot == 1)
        bare = oldbones.load_texture(exhibit.skin.files[1].path)
        changed = (body[..., :3] != bare[..., :3]).any(axis=2)
        assert changed[:, len(body) // 2 :].mean() > 0.02
        assert not changed[:, : len(body) // 2].any()  # the arms and the head


def test_a_model_in_the_data_has_its_skins(scarab):
    root = scarab.parents[1]
    with opened(scarab.relative_to(root), load=lambda path: oldbones.load(path, data=root), data=root) as session:
        assert [skin.name for skin in session.shown.exhibit.skins] == ["ScarabSkinEmerald", "ScarabSkinRuby"]


def test_with_every_part_hidden_all_still_works(scarab):
    with opened(scarab) as session:
        session.show_parts([False] * len(session.shown.exhibit.model.parts))
        session.overlays = replace(session.overlays, wireframe=True, weights=True)
        session.reframe()
        assert not session.error
        assert not picture(session).any()


def test_damaged_files_show_an_error_or_a_picture(scarab):
    whole, random = scarab.read_bytes(), np.random.default_rng(0)
    with opened(scarab) as session:
        session.overlays = replace(session.overlays, bones=True, wireframe=True)
        for _ in range(12):
            damaged = np.frombuffer(whole, np.uint8).copy()
            damaged[random.integers(0, len(whole), 30)] = random.integers(0, 256, 30)
            scarab.write_bytes(damaged)
            session.open(0)
            settle(session)
            assert "could not be shown" not in session.error
            assert session.error or picture(session).shape == (64, 64, 4)


def test_a_scene_opens_on_its_own_camera_and_is_steered_from_there():
    with opened(corpus_file("ui_worgen.m2")) as session:
        session.aspect = 1.5
        assert session.camera is not None
        own = session.draw_list(session.shown, 0.01).camera
        session.steer(lambda orbit: orbit)
        steered = session.draw_list(session.shown, 0.01).camera
        assert (session.camera, steered.focal) == (None, own.focal)
        np.testing.assert_allclose(steered.model_to_view, own.model_to_view, atol=1e-3)


def test_particles_can_be_hidden():
    with opened(corpus_file("ClockworkHorse.M2")) as session:
        session.shown.playback.scrub(1.0)
        assert len(session.draw_list(session.shown, 0.01).geometries) == 2
        session.toggle_effects()
        assert len(session.draw_list(session.shown, 0.01).geometries) == 1


def test_a_screenshot_replaces_nothing(scarab):
    taken = scarab.with_name("Scarab-001.png")
    taken.write_text("mine")
    with opened(scarab) as session:
        session.save_screenshot(picture(session), scarab.parent)
        assert taken.read_text() == "mine"
        np.testing.assert_array_equal(oldbones.load_texture(scarab.with_name("Scarab-002.png")), picture(session))


def test_a_file_that_is_still_growing_is_left_alone(tmp_path):
    path, watcher = tmp_path / "model", Watcher()
    watcher.watch([path])
    for size in (1, 2, 3):
        path.write_bytes(bytes(size))
        assert not watcher.has_changed()
    assert [watcher.has_changed(), watcher.has_changed()] == [True, False]


def test_a_folder_is_searched_below_and_a_file_only_beside(tmp_path):
    paths = [tmp_path / name for name in ("a.X", "B.m2", "c/d.M2")]
    (tmp_path / "c").mkdir()
    with pytest.raises(oldbones.OldbonesError, match="holds no"):
        models_around(tmp_path)
    for path in (*paths, tmp_path / "B00.skin"):
        path.touch()
    assert models_around(tmp_path) == paths
    assert models_around(paths[1]) == paths[:2]
