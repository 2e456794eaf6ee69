"""The example player, on Wine's Direct3D 8."""

from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from support import wine
from support.corpus import corpus_file
from support.player import SOURCES, both_pictures, differences
from support.ports import assert_same_triangles, left_handed, posed_corners
from support.scenes import clip, material, model_of, sheet, skeleton, square, texture, tracks

import oldbones
from oldbones.animate.hierarchy import palettes, place_bones
from oldbones.animate.sampling import Times
from oldbones.animate.transforms import unit
from oldbones.export.d3d8.porting import port
from oldbones.model import COMBINERS, Blend, Channel, Coordinates, Interpolation, Stage
from oldbones.model.reshaping import join_tracks
from oldbones.rendering.camera import orbit

FACING = {"yaw": 0, "pitch": 0}


def assert_alike(found, wanted, mean=2.5, most=8, share=0.99):
    """Of 255, in the worst channel, over the pixels that the model covers."""
    gaps = differences(found, wanted)
    print(f"mean {gaps.mean():.2f}; {(gaps <= most).mean():.2%} within {most}")
    assert len(gaps) > 20_000
    assert gaps.mean() <= mean
    assert (gaps <= most).mean() >= share


@pytest.mark.parametrize(
    ("name", "animation", "profile", "blending"),
    [
        ("tiny.x", 0, "geforce3", "shader"),
        ("tiny.x", 0, "geforce2", "software"),
        ("Hobgoblin.M2", "Run", "geforce3", "shader"),
        ("Hobgoblin.M2", "Run", "software", "software"),
        ("sample", "Fly", "geforce3", "shader"),
    ],
)
def test_its_pixels_match_the_renderers(scarab, tmp_path, name, animation, profile, blending):
    model = oldbones.load(scarab if name == "sample" else corpus_file(name))
    done, found, wanted = both_pictures(model, profile, animation, 0.4, tmp_path)
    assert done.manifest.blending == blending
    assert_alike(found, wanted)


def test_two_matrix_blending_and_extra_passes_match_too(scarab, tmp_path):
    """With plain coordinates in place of the sphere map, which fixed function lacks."""
    model = oldbones.load(scarab)
    flat = [
        replace(
            batch, material=batch.material and replace(batch.material, stages=tuple(map(_by_uv, batch.material.stages)))
        )
        for batch in model.batches
    ]
    done, found, wanted = both_pictures(replace(model, batches=tuple(flat)), "geforce2", "Walk", 0.4, tmp_path)
    assert {draw.vertex_blend for part in done.manifest.parts for draw in part.draws} == {0, 1}
    assert max(len(batch.passes) for batch in done.manifest.batches) > 1
    assert_alike(found, wanted)


def _by_uv(stage):
    return replace(stage, coordinates=Coordinates.UV0) if stage.coordinates is Coordinates.SPHERE else stage


def test_fixed_functions_sphere_map_is_near(scarab, tmp_path):
    _, found, wanted = both_pictures(oldbones.load(scarab), "geforce2", "Fly", 0.4, tmp_path)
    assert_alike(found, wanted, mean=12, most=32, share=0.9)


def chart(cases, colors=None):
    """A tile for each combiner, blend mode and fade, before a wall. Its tint changes, and a texture slides."""
    random = np.random.default_rng(0)
    images = [texture(random.integers(0, 256, (2, 2, 4)) * (0.5, 0.5, 0.5, 1)) for _ in range(4)]
    images[0] = texture([[(90, 20, 60, 255), (30, 120, 40, 255)], [(10, 50, 110, 255), (100, 100, 20, 40)]])
    side = int(np.ceil(np.sqrt(len(cases))))
    wall = np.add(square(1, side / 2), ((side - 1) / 2, (side - 1) / 2, 0.99))
    sheets = [sheet(material(diffuse=(0.2, 0.3, 0.1, 1)), wall, colors=colors)]
    for place, (name, blend, opacities) in enumerate(cases):
        stages = [Stage(i, Coordinates(i % 2), 0 if i == 1 else None) for i in range(COMBINERS[name].stage_count)]
        moving = {} if colors else {"tint": 0, "opacities": opacities}
        surface = material(
            name, *stages, blend=blend, lit=bool(colors or place % 2), diffuse=(0.8, 0.7, 0.9, 1), **moving
        )
        corners = np.add(square(1, 0.48), (place % side, place // side, 1))
        sheets.append(sheet(surface, corners, uvs1=[(0, 0), (0, 1), (1, 1), (1, 0)], colors=colors))
    channels = {
        Channel.TINT: tracks({0: (1, 1, 1), 1: (0.2, 1, 0.5)}, default=(1, 1, 1)),
        Channel.OPACITY: tracks({0: (1,), 1: (0,)}, default=(1,)),
        Channel.UV_TRANSLATION: tracks({0: (0, 0, 0), 1: (0.7, 0.3, 0)}, default=(0, 0, 0)),
        Channel.UV_ROTATION: tracks({0: (0, 0, 0.6, 0.8)}, default=(0, 0, 0, 1)),
        Channel.UV_SCALE: tracks({0: (1, 0.5, 1)}, default=(1, 1, 1)),
    }
    return model_of(*sheets, textures=tuple(images), animations=(clip(channels),))


@pytest.mark.parametrize("profile", ["geforce2", "geforce3"])
def test_a_chart_of_materials_matches(tmp_path, profile):
    """Few, since Mesa takes a while over each new state, but with each way of joining passes."""
    cases = [
        ("Decal", Blend.OPAQUE, (0,)),
        ("Mod", Blend.ALPHA_KEY, (0,)),
        ("Mod2x_Mod2x", Blend.ADD, ()),
        ("Mod_AddAlpha", Blend.ALPHA_KEY, ()),
        ("Opaque_Alpha", Blend.ALPHA, (0,)),
        ("Opaque_Mod2xNA_Alpha", Blend.OPAQUE, ()),
        ("Mod_Mod_Mod_Const", Blend.OPAQUE, ()),
        ("Mod_Mod", Blend.MOD2X, ()),
    ]
    _, found, wanted = both_pictures(chart(cases), profile, 0, 0.4, tmp_path, FACING)
    assert_alike(found, wanted)


@pytest.mark.parametrize("profile", ["geforce2", "geforce3"])
def test_vertex_colours_match(tmp_path, profile):
    colors = [(1, 0, 0, 1), (0, 1, 0, 0.9), (0, 0, 1, 0.5), (1, 1, 1, 1)]
    model = chart([("Diffuse", Blend.OPAQUE, ()), ("Mod", Blend.ALPHA, ())], colors)
    _, found, wanted = both_pictures(model, profile, 0, 0.4, tmp_path, FACING)
    assert_alike(found, wanted)


def test_pixel_art_is_magnified_as_squares(tmp_path):
    tile = replace(texture(np.random.default_rng(0).integers(0, 256, (16, 16, 4))), pixel_art_side=16)
    model = model_of(sheet(material("Opaque", 0)), textures=(tile,))
    _, found, wanted = both_pictures(model, "geforce2", None, 0, tmp_path, FACING)
    assert_alike(found, wanted)


def players_joints(model, folder, view, times):
    """The joints at each time, and the model's name as C has it."""
    done = port(model, folder, "indexed", animation=0)
    left_handed(view).astype("<f4").tofile(folder / "view")
    program = wine.build(
        Path(__file__).with_name("joints.c"), folder, f"-I{folder}", f"-I{SOURCES}", "-trigraphs", "-lm"
    )
    wine.run(program, *times, cwd=folder)
    content, size = (folder / "joints.bin").read_bytes(), 64 * len(times) * len(done.manifest.joints)
    return done, np.frombuffer(content[:size], "<f4").reshape(len(times), -1, 4, 4), content[size:].decode()


@pytest.mark.parametrize("name", ["tiny.x", "Hobgoblin.M2"])
def test_the_indexed_profile_poses_as_the_model_does(tmp_path, name):
    """Wine ignores the indices, so the player's matrices go through `process_vertices` instead."""
    model = oldbones.load(corpus_file(name))
    done, joints, _ = players_joints(model, tmp_path, np.eye(4), [0.4])
    parts = {batch.part: model.parts[batch.part] for batch, _ in model.drawn_batches()}.values()
    wanted = np.hstack(oldbones.pose(model, 0, 0.4))[
        np.concatenate([model.mesh.triangles[part.span] for part in parts])
    ]
    assert_same_triangles(posed_corners(done.files, joints[0]), wanted)


def test_it_plays_every_kind_of_track_and_bone_and_names_stay_text(tmp_path):
    random, kinds = np.random.default_rng(0), list(product(range(5), range(8)))
    count = len(kinds)

    def bank(default, interpolations, values):
        def one(bone):
            keys = dict(zip((0.1, 0.35, 0.8), values(random.standard_normal((3, len(default)))), strict=True))
            chosen = {} if bone % 7 == 6 else keys
            tangents = values(random.standard_normal((len(chosen), 2, len(default))))
            kind, period = interpolations[bone % len(interpolations)], 0.9 if bone % 5 == 0 else -1
            return tracks(chosen, default=default, interpolation=kind, period=period, tangents=tangents)

        return join_tracks([one(bone) for bone in range(count)])

    straight, turning = list(Interpolation)[:4], [Interpolation.STEP, Interpolation.NLERP, Interpolation.SLERP]
    channels = {
        Channel.TRANSLATION: bank((0, 0, 0), straight, np.asarray),
        Channel.ROTATION: bank((0, 0, 0, 1), turning, unit),
        Channel.SCALE: bank((1, 1, 1), straight, lambda values: 1 + values / 10),
    }
    parents = [-1, *(int(random.integers(min(bone, 6))) for bone in range(1, count))]
    rig = skeleton(parents, random.standard_normal((count, 3)), *map(list, zip(*kinds, strict=True)))
    name = '*/ "??/\n#error \\ ../é骨%s1'
    model = model_of(
        sheet(material(name=name)),
        skeleton=replace(rig, names=(name,) * count),
        animations=(clip(channels, name=name),),
    )
    view, times = orbit(30, 20), [0.05, 0.2, 0.6, 1.5, 2.95]
    done, joints, spelled = players_joints(replace(model, name=name), tmp_path, view, times)

    placed = place_bones(rig, model.animations[0], Times.playing(model.animations[0], times), view)
    np.testing.assert_allclose(joints, left_handed(view @ palettes(rig, placed)), atol=1e-3)
    assert spelled == name
    assert all(file.replace(".", "").replace("_", "").isalnum() for file in done.files)
