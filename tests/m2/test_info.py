import json
import subprocess
import sys

from support.corpus import corpus_file
from support.m2 import busy, simple, write_built

import oldbones
from oldbones.sample.builder import ENV, Batch, Sequence, Texture


def test_json_is_the_description(cli, tmp_path):
    path = write_built(tmp_path, busy())
    status, out, err = cli("info", path, "--json")
    facts = json.loads(out)
    assert (status, err, facts) == (0, "", oldbones.describe(oldbones.load(path)))
    assert [facts[key] for key in ("format", "version", "vertices", "triangles", "bones")] == ["m2", 264, 6, 2, 3]
    assert [warning["kind"] for warning in facts["warnings"]] == ["missing"] * 2


def test_shaders_are_spelled_out(cli, tmp_path):
    batches = [Batch(), Batch(0, [0, 0], coords=[0, ENV], operations=[1, 4])]
    _, out, _ = cli("info", write_built(tmp_path, simple(batches=batches)))
    lines = [" ".join(line.split()) for line in out.splitlines()]
    assert "1 0x0001 0x000c op0=Opaque op1=Mod2x env1 Diffuse_T1_Env Combiners_Opaque_Mod2x" in lines


def test_names_stay_text(cli, tmp_path):
    _, out, err = cli("info", write_built(tmp_path, simple(textures=[Texture("[red]\x1b[2J\n.blp")])))
    assert "[red]\\x1b[2J\\n.blp" in out
    assert "\x1b" not in out + err


def test_missing_animations_make_one_warning(cli, tmp_path):
    sequences = [Sequence(), *(Sequence(number, external=True) for number in range(60, 66))]
    path = write_built(tmp_path, simple(sequences=sequences, textures=[], batches=[]))
    for file in tmp_path.glob("*.anim"):
        file.unlink()
    [warning] = cli("info", path)[2].splitlines()
    assert warning.endswith("Model0060-00.anim, Model0061-00.anim, Model0062-00.anim and 3 more")


def test_x_models(cli):
    path = corpus_file("tiny_4anim.x")
    assert "DirectX .x" in cli("info", path)[1]
    assert len(json.loads(cli("info", path, "--json")[1])["animations"]) == 4


def test_numba_is_not_imported(tmp_path):
    script = "import sys; from oldbones.cli.main import run; sys.exit(run(sys.argv[1:]) or 'numba' in sys.modules)"
    command = [sys.executable, "-c", script, "info", write_built(tmp_path, busy())]
    assert subprocess.run(command, capture_output=True, check=False).returncode == 0
