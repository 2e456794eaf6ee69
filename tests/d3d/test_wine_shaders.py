"""Our assembler and interpreter against Wine's assembler and its Direct3D 9 device."""

import struct

import numpy as np
import pytest
from support import wine_jobs
from support.wine_jobs import POINTS, POSITIONS, Draw

from oldbones.d3d.vs.assembler import assemble
from oldbones.d3d.vs.bytecode import from_bytecode, to_bytecode
from oldbones.d3d.vs.interpreter import run_shader
from oldbones.d3d.vs.listing import disassemble
from oldbones.d3d.vs.program import Op

HEAD = "vs_1_1\ndcl_position v0\ndcl_texcoord3 v5\ndcl_color1 v15\ndef c95, 0.1, -2.5, 1000000.0, 0.000015259022\n"
START = "mov oPos, v0\nmov r1, v5\nmov r11, v15\nmov r0, c95\n"
BODIES = {
    **{f"{op}": f"{op} r0, " + ", ".join(["r1.wzxy", "-r11", "c3.y"][: op.sources]) for op in Op if op.sources},
    **{f"{op}": f"{op} r0.{'xyzw'[: op.rows]}, -r1.yxzw, c4" for op in Op if op.rows},
    **{f"{op}": f"{op} r0, r1.y" for op in Op if op.is_scalar},
    "frc": "frc r0.xy, r1",
    "nop": "nop",
    "expp parts": "expp r0.y, r1.x\nexpp r0.xw, r1.z",
    "logp": "logp r0.z, r1.y",  # Wine gives the logarithm in every component, as only Direct3D 9 documents
    "short swizzle": "add r0.yw, r1.zx, r11.yzx",
    "a0 floors": "mov a0.x, r1.x\nmov r0, c[a0.x + 9]",
    "indexed matrix": "mov a0.x, r1.z\nm4x3 r0.xyz, r11, c20[a0.x]",
    "outputs": "mov oD1.xyz, r1\nmov oT7, r1\nmov oFog.x, r1.x",
}
TEXTS = {name: f"{HEAD}{START}{body}\nmov oT0, r0\n" for name, body in BODIES.items()}


def test_bytecode_equals_that_of_wines_assembler(tmp_path):
    spellings = [*TEXTS.values(), "vs.1.1\nmov oPos, v0\nmov oPts, c0.x\nrcp r0, c[7]\n", "vs.1.0\nmov oPos, v0\n"]
    texts = spellings + [disassemble(assemble(text)) for text in spellings]
    for text, expected in zip(texts, wine_jobs.assemble(texts, tmp_path), strict=True):
        assert to_bytecode(assemble(text)) == expected, text
        assert from_bytecode(expected) == assemble(text), text


def test_the_interpreter_agrees_with_wines_device(tmp_path):
    random = np.random.default_rng(1)
    first, second = random.uniform(-4, 4, (2, POINTS, 4)).astype(np.float32)
    constants = random.uniform(-2, 2, (96, 4)).astype(np.float32)
    elements = [(0, 0, 2, 0, 0, 0), (0, 12, 3, 0, 5, 3), (0, 28, 3, 0, 10, 1), (0xFF, 0, 17, 0, 0, 0)]
    declaration = b"".join(struct.pack("<2H4B", *element) for element in elements)
    streams = {0: np.hstack([POSITIONS, first, second]).view(np.uint8)}
    shaders = {name: assemble(text) for name, text in TEXTS.items()}

    draws = [Draw(declaration, to_bytecode(shader), streams, constants) for shader in shaders.values()]
    for (name, shader), drawn in zip(shaders.items(), wine_jobs.draw_d3d9(draws, tmp_path), strict=True):
        ours = run_shader(shader, {0: first, 5: first, 15: second}, constants)["oT0"]
        assert ours == pytest.approx(drawn, rel=1e-4, abs=1e-5), name
