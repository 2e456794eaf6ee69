import io
import random
import re
import shutil
from dataclasses import replace

import numpy as np
import PIL.Image
import pytest
from support.corpus import corpus_file
from support.ports import manifest_of
from support.scenes import material, model_of, sheet, texture

import oldbones
from oldbones.d3d.caps import PROFILES, Caps
from oldbones.d3d.vs.assembler import assemble
from oldbones.d3d.vs.bytecode import to_bytecode
from oldbones.export.d3d8 import records
from oldbones.export.d3d8.porting import port


def textured(pixels):
    return model_of(sheet(material("Mod", 0)), textures=(texture(pixels),))


def opened(content):
    """By Pillow's own DDS reader."""
    return np.asarray(PIL.Image.open(io.BytesIO(content)).convert("RGBA"))


def test_the_command_writes_what_the_manifest_names(cli, scarab, tmp_path):
    status, printed, _ = cli("port", scarab, "-o", tmp_path, "--profile", "geforce3", "--animation", "Walk")
    files = {path.name: path.read_bytes() for path in tmp_path.iterdir()}
    manifest = manifest_of(files)
    assert (status, manifest["format"], manifest["version"]) == (0, "oldbones-d3d8", 1)
    assert re.search("blending +shader", printed)
    assert [clip["name"] for clip in manifest["clips"]] == ["Walk"]
    named = set(re.findall(r'"(?:\w+_file|file|source)": "(.*)"', files["manifest.json"].decode()))
    assert named | {"manifest.json", "model.h", "oldbones_d3d8.h", ".oldbones-files.txt"} == set(files)
    for shader in manifest["shaders"]:
        code = to_bytecode(assemble(files[shader["source"]].decode()))
        assert code == files[shader["file"]] == np.array(shader["function"], "<u4").tobytes()


def test_a_port_is_the_same_every_time_and_may_replace_another(scarab, tmp_path):
    first, second = (port(oldbones.load(scarab), tmp_path, "indexed") for _ in range(2))
    assert first.files == second.files


def test_the_manifest_holds_only_the_ports_own_warnings_and_channels(scarab, tmp_path):
    model = oldbones.load(scarab)
    oldbones.save(model, tmp_path / "a.glb")
    manifest = manifest_of(port(model, None, "geforce3").files)
    assert manifest["warnings"] == ["a port holds no particles or ribbons"]
    assert manifest["warnings"][0] in str(model.warnings)
    assert {bank["channel"] for clip in manifest["clips"] for bank in clip["banks"]} <= set(range(8))


@pytest.mark.parametrize("name", ["manifest.json", "model.h"])
def test_a_file_that_is_not_a_ports_is_never_replaced(cli, scarab, tmp_path, name):
    (tmp_path / name).write_text("{}")
    status, _, errors = cli("port", scarab, "-o", tmp_path, "--profile", "geforce2")
    assert (status, [path.read_text() for path in tmp_path.iterdir()]) == (1, ["{}"])
    assert "oldbones did not write it" in errors


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        (["--profile", "voodoo"], 2, "voodoo is not a profile"),
        (["--profile", "absent.json"], 1, "absent.json: cannot be read"),
        (["--profile", "geforce2", "--blending", "shader"], 1, "has no vs_1_1"),
        (["--profile", "geforce2", "--animation", "Swim"], 1, "has no animation 'Swim'"),
    ],
)
def test_a_refusal_is_one_line_and_writes_nothing(cli, scarab, tmp_path, words, status, message):
    found, _, errors = cli("port", scarab, "-o", tmp_path / "out", *words)
    assert found == status
    assert [message in line for line in errors.splitlines()] == [True]
    assert not (tmp_path / "out").exists()


def test_the_structs_have_the_fields_of_the_records_in_order():
    header = port(textured((0, 0, 0, 0)), None, "geforce2").files["oldbones_d3d8.h"].decode()
    structs = re.findall(r"typedef struct \{(.*?)\} Ob(\w+);", re.sub(r"/\*.*?\*/", "", header, flags=re.S), re.S)
    assert len(structs) == 15
    for body, name in structs[1:]:
        fields = re.findall(r"(\w+)(?:\[\d+\])?;", body)
        pointed_at = [field for field in fields if field.removesuffix("_count") not in set(fields) - {field}]
        assert tuple(pointed_at) == getattr(records, name)._fields


@pytest.mark.parametrize("name", ["tiny.x", "Rabbit.m2"])
def test_dxt_blocks_are_kept_and_the_chain_is_whole(name):
    model = oldbones.load(corpus_file(name))
    image = next(each.image for each in model.textures if each.image)
    done = port(model, None, "geforce2")
    content, (height, width) = done.files["texture0.dds"], image.pixels.shape[:2]
    assert done.manifest.textures[0].levels == max(width, height).bit_length()
    np.testing.assert_allclose(opened(content), image.pixels, atol=1)
    if image.blocks:
        assert content[84:88].decode() == image.blocks.kind
        assert content[128:].startswith(b"".join(image.blocks.levels))
    assert image.blocks or name == "tiny.x"


def test_a_device_without_dxt_gets_plain_texels(scarab):
    compressed, plain = (port(oldbones.load(scarab), None, Caps(dxt=dxt)) for dxt in (True, False))
    assert (
        {each.format for each in plain.manifest.textures}
        == {21}
        != {each.format for each in compressed.manifest.textures}
    )
    for each in plain.manifest.textures:
        np.testing.assert_allclose(opened(plain.files[each.file]), opened(compressed.files[each.file]), atol=1)


@pytest.mark.parametrize(
    ("size", "caps", "allowed"),
    [
        ((16, 4), Caps(), (16, 4)),
        ((20, 3), Caps(), (32, 4)),
        ((20, 3), Caps(texture_caps=0), (20, 3)),
        ((16, 4), Caps(texture_caps=0x22), (16, 16)),
        ((64, 2), Caps(max_texture_aspect_ratio=8), (64, 8)),
        ((64, 32), Caps(max_texture_width=16), (16, 8)),
    ],
)
def test_textures_get_a_size_that_the_device_takes(size, caps, allowed):
    model = textured(np.full((*size[::-1], 4), (200, 100, 50, 0)))
    pixels = opened(port(model, None, caps).files["texture0.dds"])
    assert pixels.shape[1::-1] == allowed
    assert (pixels == (200, 100, 50, 0)).all()
    assert any("resized" in notice.message for notice in model.warnings) == (size != allowed)


def test_hidden_parts_come_only_when_asked_for():
    model = model_of(sheet(material()), sheet(material()))
    model = replace(model, parts=(model.parts[0], replace(model.parts[1], visible=False)))
    assert [part.visible for part in port(model, None, "geforce2").manifest.parts] == [True]
    whole = port(model, None, "geforce2", all_parts=True)
    assert ([part.visible for part in whole.manifest.parts], whole.draw_calls) == ([True, False], 1)
    with pytest.raises(oldbones.OldbonesError, match="no visible triangles"):
        port(replace(model, batches=()), None, "geforce2")


def test_a_damaged_model_is_ported_or_refused(scarab, tmp_path):
    folder = shutil.copytree(scarab.parent, tmp_path / "copy")
    whole, dice, ported = scarab.read_bytes(), random.Random(0), 0
    for _ in range(12):
        damaged = bytearray(whole)
        for _ in range(60):
            start = dice.randrange(400, len(whole) - 4) & ~3
            damaged[start : start + 4] = np.float32(dice.choice([0, -1, 3e38, -3e38, 1e-38])).tobytes()
        (folder / scarab.name).write_bytes(damaged)
        try:
            files = port(oldbones.load(folder / scarab.name), None, dice.choice(list(PROFILES))).files
        except oldbones.OldbonesError:
            continue
        assert not re.search(rb"\b(NaN|Infinity|nanf|inff)\b", files["manifest.json"] + files["model.h"])
        ported += 1
    assert ported
