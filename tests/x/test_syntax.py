"""However a file is stored or spelled, it gives the same model."""

import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.x_files import ARM, HEADER, binary, clip, frame, keys, material, mesh, painted, read, said, zipped

import oldbones
from oldbones.formats.x.encoding import Hints
from oldbones.formats.x.scanning import scan

TEXT = (HEADER + ARM).encode()
SAME = {
    "binary": binary(ARM),
    "binary, 64 bits": binary(ARM, 64),
    "binary, padded": binary(ARM) + bytes(7),
    "tzip": zipped(TEXT),
    "tzip, many blocks": zipped(TEXT, 100),
    "bzip, many blocks": zipped(binary(ARM), 100),
    "bzip, 64 bits": zipped(binary(ARM, 64)),
    "text, 64 bits": TEXT.replace(b"0303txt 0032", b"0302txt 0064"),
    "CRLF": TEXT.replace(b"\n", b"\r\n"),
    "CR, with comments": TEXT.replace(b"\n", b" // note {\r"),
    "hash comments": TEXT.replace(b"\n", b' # "note }\n'),
    "block comments": TEXT.replace(b"\n", b" /* 1;\n } */\n"),
    "comments against the data": TEXT.replace(b"\n", b"//\n").replace(b"Frame Elbow", b"Frame // x\n Elbow"),
    "comments in another encoding": TEXT.replace(b"\n", " // 表示\n".encode("cp932")),
    "one line": TEXT.replace(b"\n", b" "),
    "no spaces at braces": re.sub(rb" *([{}]) *", rb"\1", TEXT),
    "tabs": TEXT.replace(b" ", b"\t"),
    "blank lines first": b"\r\n\r\n" + TEXT,
    "UTF-8 mark": b"\xef\xbb\xbf" + TEXT,
    "UTF-16": TEXT.decode().encode("utf-16"),
    "UTF-16, big-endian": b"\xfe\xff" + TEXT.decode().encode("utf-16-be"),
    "DOS end mark": TEXT + b"\x1a\0\0",
    "commas": TEXT.replace(b";", b","),
    "semicolons": TEXT.replace(b",", b";"),
    "single semicolons": re.sub(rb";[;,]+", b";", TEXT),
    "spare semicolons": TEXT.replace(b";", b";;").replace(b"}", b"};"),
    "letter case": TEXT.replace(b"Mesh", b"mesh").replace(b"Frame", b"FRAME").replace(b"Filename", b"FileName"),
    "references in another case": TEXT.replace(b"{ Elbow }", b"{ELBOW}").replace(b"{ Sleeve", b"{ sleeve"),
    "exponents": TEXT.replace(b"0.5", b"+05.0").replace(b"05.0;", b"5e-001;").replace(b"+05.0", b".5"),
    "decimal commas": re.sub(rb"\d+\.\d+", lambda number: (b"%f" % float(number[0])).replace(b".", b","), TEXT),
    "wide spaces": TEXT.decode().replace(" ", "\u3000").replace("\u3000", " ", 2).encode(),
    "no-break spaces": TEXT.replace(b"\n ", "\n\xa0".encode()),
    "a mark where files were joined": TEXT.replace(b"AnimationSet", b"\xef\xbb\xbfAnimationSet"),
    "whole numbers": re.sub(rb"\.0\b", b"", TEXT),
    "C floats": TEXT.replace(b".0;", b".0f;"),
    "unquoted strings": TEXT.replace(b'"cloth.png"', b"cloth.png"),
    "quoted names": TEXT.replace(b"Frame Elbow", b'Frame "Elbow"').replace(b"{ Elbow }", b'{ "Elbow" }'),
    "unknown templates": TEXT.replace(b"  MeshNormals", b'Odd x { 1; "}"; Inner { a; } } MeshNormals'),
    "wrapped in an unknown template": TEXT.replace(b" Mesh Arm", b"Lod { 3; Mesh Arm").replace(
        b"AnimationSet", b"} AnimationSet"
    ),
    "reference by GUID": TEXT.replace(b"Sleeve {", b"Sleeve { <AB-01>").replace(b"{ Sleeve }", b"{ < ab-01 > }"),
    "notes with no comment mark": TEXT.replace(b"Frame ", b"the next part\nFrame "),
    "files joined with their headers": TEXT.replace(b"AnimationSet", HEADER.encode() + b"AnimationSet"),
    "empty SkinWeights": TEXT.replace(b"  XSkin", b'SkinWeights { "Gone"; 0; ; ; ' + b"0.0," * 16 + b"} XSkin"),
}


def essence(model):
    posed = oldbones.pose(model, "Wave", 0.7)
    arrays = posed.positions, posed.normals, model.mesh.uvs, model.mesh.triangles
    names = model.skeleton.names, [texture.name for texture in model.textures]
    return [array.tolist() for array in arrays], names, model.parts, model.batches, said(model)


@pytest.mark.parametrize("form", SAME)
def test_every_form_gives_the_same_model(form):
    assert essence(read(SAME[form])) == essence(read(TEXT))


def test_the_header_is_reported():
    model = read(zipped(binary(ARM, 64)))
    assert (model.format, model.version, model.details["storage"], model.details["float_bits"]) == (
        "x",
        303,
        "bzip",
        64,
    )


@given(
    st.lists(st.floats(-1e30, 1e30), min_size=1, max_size=20),
    st.sampled_from(["{:f}", "{:.2f}", "{:.7f}", "{:.25f}", "{:e}", "{:.0f}", "{!r}", "{:+G}"]),
)
def test_numbers_are_read_as_python_reads_them(values, form):
    words = [form.format(value) for value in values]
    found = scan(f"{HEADER}Data {{ {';'.join(words)}; }}{' ' * 40}".encode(), "test.x", Hints()).numbers
    np.testing.assert_allclose(found, [float(word) for word in words], rtol=1e-15, atol=1e-290)


@pytest.mark.parametrize("word", ["-1.#IND00", "1.#QNAN0", "1.#INF00e+000", "nan", "-nan(ind)", "-Infinity", "1e99"])
def test_numbers_that_are_not_finite_become_zero(word):
    model = read(mesh().replace("2.0", word))
    assert model.mesh.positions[1].tolist() == [0, 0, 0]
    assert "not finite" in said(model)


@pytest.mark.parametrize("name", ["01", "3DS-root.001", "Bip01 L Thigh", "Material_#25", "Material #25", "inf", "1e5"])
def test_odd_names(name):
    model = read(mesh(name=name) + frame(name, f"{{ {name} }}"))
    assert (model.skeleton.names, model.skeleton.joint_bones.tolist()) == ((name,), [0])


@pytest.mark.parametrize("store", [lambda text, encoding: (HEADER + text).encode(encoding), binary], ids=["txt", "bin"])
@pytest.mark.parametrize(
    ("bone", "image", "encoding"),
    [
        ("本体", "表ソ.png", "cp932"),
        ("ボーン", "床.png", "utf-8"),
        ("Öl", "épée.png", "utf-8"),
        ("Tür", "Straße.png", "cp1252"),
    ],
)
def test_names_in_three_encodings(store, bone, image, encoding):
    text = frame(bone, painted(material(f"C:\\\\work\\\\{image}")))
    model = read(store(text, encoding=encoding), {image: b""})
    assert model.skeleton.names == (bone,)
    assert model.textures[0].source.origin == image


@pytest.mark.parametrize("store", [lambda text, encoding: (HEADER + text).encode(encoding), binary], ids=["txt", "bin"])
@pytest.mark.parametrize(("image", "encoding"), [("Öl.bmp", "cp1252"), ("ﾖl.bmp", "cp932")])
def test_the_texture_that_exists_settles_the_encoding(store, image, encoding):
    model = read(store(painted(material(image)), encoding=encoding), {image: b""})
    assert (model.details["encoding"], model.textures[0].source.origin) == (encoding, image)


def test_the_model_s_frames_settle_the_encoding_of_its_clips(tmp_path):
    (tmp_path / "a.x").write_text(HEADER + frame("Öl", mesh()), "utf-8")
    (tmp_path / "b.x").write_text(HEADER + clip("Öl", keys(2, {0: (0, 0, 0), 9: (1, 0, 0)})), "cp1252")
    assert len(oldbones.load(tmp_path / "a.x", animations=tmp_path / "b.x").animations) == 1


def test_a_wide_space_in_a_string_is_kept():
    assert read(painted(material("a\u3000b.png"))).textures[0].name == "a\u3000b.png"


def test_a_comma_in_a_name_does_not_lose_the_frame():
    model = read(frame("Arm,left", mesh()) + clip("Arm,left", keys(2, {0: (5, 0, 0)})))
    assert oldbones.pose(model, 0).positions[0].tolist() == [6, 0, 0]


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        (mesh() + "MeshTextureCoords { 3; 0;0;, 1;0;, 0;1;; }", "line 3: MeshTextureCoords: lies in no Mesh"),
        (frame("A", mesh(), np.eye(4)).replace("Frame ", "Fram "), "line 2: FrameTransformMatrix: lies in no Frame"),
    ],
)
def test_an_object_out_of_place_is_reported(text, warning):
    assert warning in said(read(text))


def test_the_encoding_can_be_given():
    model = read((HEADER + frame("Рука", mesh())).encode("cp1251"), encoding="cp1251")
    assert (model.skeleton.names, said(model)) == (("Рука",), "")


@pytest.mark.parametrize("encoding", ["klingon", "utf-16", "hex", "idna", ""])
def test_an_unfit_encoding_is_a_wrong_call(encoding):
    with pytest.raises(oldbones.UsageError, match="encoding"):
        read(mesh(), encoding=encoding)


@pytest.mark.parametrize(("text", "warning"), [(ARM + "}", "closes nothing"), (ARM.rstrip()[:-1], "never closed")])
def test_a_last_brace_too_many_or_too_few_is_mended(text, warning):
    model = read(text)
    assert essence(model)[:-1] == essence(read(ARM))[:-1]
    assert warning in said(model)
