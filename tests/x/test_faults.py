"""Every fault of a file is one line that says where it is."""

import random
import struct

import numpy as np
import pytest
from support.x_files import ARM, HEADER, binary, clip, frame, keys, mesh, read, said, zipped

import oldbones
from oldbones import OldbonesError

TEXT = (HEADER + ARM).encode()


def line_of(piece):
    return TEXT[: TEXT.index(piece)].count(b"\n") + 1


@pytest.mark.parametrize("line_end", [b"\n", b"\r\n", b"\r"])
@pytest.mark.parametrize(
    ("good", "bad", "cause"),
    [
        (b"1.0;1.0;0.0;,", b"1.0;oops;0.0;,", "Mesh Arm: 'oops' is not a number"),
        (b"1.0;1.0;0.0;,", b"1.0;1.0.0;0.0;,", "'1.0.0' is not a number"),
        (b"3;1,4,2;;", b"3;1,5,2;;", "face 1 uses vertex 5, but there are 5"),
        (b"3;1,4,2;;", b"3;1,-1,2;;", "uses vertex -1"),
        (b"3;1,4,2;;", b"3;1,4;;", "ends in face 1 of 2"),
        (b"3;1,4,2;;", b"3;1,4,2;,3;1,4,2;;", "4 numbers after its last face"),
        (b"Arm {\n  5;", b"Arm {\n  4000000000;", "needs 12,000,000,000 numbers"),
        (b"0.0,1.0,0.0,1.0;; }", b"0.0,1.0,0.0;; }", "15 numbers for a matrix"),
        (b'"Shoulder"; 4;', b'"Shoulder"; 5;', "for 5 vertices, their weights and a matrix"),
        (b"{ 0; 2; 0;4;", b"{ 7; 2; 0;4;", "7 is not a type of key"),
        (b"20;4;0.5,", b"20;3;", "key 1 of 2 has 3 values, not 4"),
        (b'"Elbow"; 3', b'"Elbow; 3', "a string is never closed"),
        (b"3;1,1,1;; }", b"3;1,1,1;;", "MeshNormals: is never closed"),
    ],
)
def test_a_fault_in_text_names_its_line(good, bad, cause, line_end):
    with pytest.raises(OldbonesError, match=f"^test.x: line {line_of(good)}: .*{cause}"):
        read(TEXT.replace(good, bad).replace(b"\n", line_end))


def test_decimal_commas_that_could_be_separators_are_named():
    with pytest.raises(OldbonesError, match=r"line 13: .*decimal commas"):
        read(ARM.replace(".", ","))


def test_a_mesh_with_no_area_is_reported():
    assert "nothing to see" in said(read(mesh(points=[(0, 0, 0)] * 3)))


def test_a_fault_in_binary_names_its_offset():
    data = binary(mesh())
    with pytest.raises(OldbonesError, match=f"offset {len(data) - 2}: Mesh: 99 is not a token"):
        read(data[:-2] + b"\x63\0")
    with pytest.raises(OldbonesError, match=f"offset {len(data) - 2}: Mesh: the file is cut short"):
        read(data[:-2] + struct.pack("<HI", 7, 0xFFFFFFFF))


def test_a_damaged_block_names_its_offset():
    data = zipped(TEXT)
    with pytest.raises(OldbonesError, match="offset 20: compressed block"):
        read(data[:26] + b"\xff" + data[27:])
    with pytest.raises(OldbonesError, match="offset 20: compressed block: does not unpack to its 10 bytes"):
        read(data[:16] + struct.pack("<IH", 26, 10) + data[22:])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"xof 0303abcd0032", "header"),
        ("", "has no mesh$"),
        (frame("A"), "has no mesh, only frames"),
        (clip("A", keys(2, {0: (0, 0, 0)})), "only animation.*--animations-from"),
        ("Mesh { 0;; 0;; }", "has no mesh with a triangle"),
        ("PatchMesh { 0;; 0;; }", "patches"),
    ],
)
def test_nothing_to_draw(content, cause):
    with pytest.raises(OldbonesError, match=cause):
        read(content)


def chain(count, references):
    return "".join(frame(f"F{level}", f"{{ F{level + 1} }}" * references) for level in range(count))


@pytest.mark.parametrize(
    ("content", "what"),
    [
        ("Frame {" * 100_000, "levels of nesting"),
        (chain(300, 1), "levels of nesting"),
        (chain(60, 2), "numbers repeated"),
        (b"xof 0303bzip0032" + struct.pack("<I", 0xFFFFFFFF), "unpacked bytes"),
        (b"xof 0303bzip0032" + bytes(4) + b"\xff\xff\2\0CK" * 20_000, "unpacked bytes"),
        (
            frame("A", mesh(f'SkinWeights {{ "A"; 65; {"0," * 65} {"1.0," * 65} {"1.0," * 16} }}')),
            "bones on one vertex",
        ),
        (f"MeshNormals N {{ 30000; {'0;0;1;' * 30_000} }}" + mesh("{ N }") * 800, "numbers repeated"),
    ],
    ids=["braces", "references", "doubling references", "declared size", "blocks", "influences", "repeats"],
)
def test_limits(content, what):
    with pytest.raises(OldbonesError, match=f"({what}).* is past the limit"):
        read(content)


def is_sound_or_refused(data):
    try:
        model = read(data)
        posed = [oldbones.pose(model, animation, 0.3).positions for animation in (None, *model.animations)]
    except OldbonesError as error:
        return str(error).startswith("test.x: ") and "\n" not in str(error)
    return np.allclose(model.mesh.weights.sum(axis=1), 1) and posed[0].shape == model.mesh.positions.shape


@pytest.mark.parametrize("data", [TEXT, binary(ARM), zipped(binary(ARM, 64), 300)], ids=["txt", "bin", "bzip"])
def test_cut_and_mutated_files(data):
    chance = random.Random(0)
    for length in range(0, len(data), 3):
        assert is_sound_or_refused(data[:length])
    for _ in range(400):
        mutated = bytearray(data)
        for _ in range(chance.randint(1, 3)):
            at = chance.randrange(16, len(data))
            mutated[at : at + 1] = chance.choice([chance.randbytes(1), b"9", b"-", b"{", b"}", b"e38", b'"'])
        assert is_sound_or_refused(bytes(mutated))
