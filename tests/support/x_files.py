"""Small .x files, written as text and stored in every way that the format has."""

import re
import struct
import zlib

from oldbones.files.finder import Finder
from oldbones.files.source import Memory
from oldbones.formats.options import ReadOptions
from oldbones.formats.reading import read_model

HEADER = "xof 0303txt 0032\n"
IDENTITY = "1.0,0.0,0.0,0.0, 0.0,1.0,0.0,0.0, 0.0,0.0,1.0,0.0, 0.0,0.0,0.0,1.0;;"
POINTS = [(1.0, 0.0, 0.0), (0.0, 2.0, 0.0), (0.0, 0.0, 3.0)]

# A skinned, textured and animated model that uses most templates.
ARM = f"""
template XSkinMeshHeader {{
 <3cf169ce-ff7c-44ab-93c0-f78f62d172e2>
 WORD nBones;
}}
AnimTicksPerSecond {{ 10; }}
Material Sleeve {{
 0.5;0.25;1.0;1.0;; 8.0; 0.125;0.125;0.125;; 0.0;0.0;0.25;;
 TextureFilename {{ "cloth.png"; }}
}}
Frame Shoulder {{
 FrameTransformMatrix {{ {IDENTITY} }}
 Frame Elbow {{
  FrameTransformMatrix {{ 1.0,0.0,0.0,0.0, 0.0,1.0,0.0,0.0, 0.0,0.0,1.0,0.0, 0.0,1.0,0.0,1.0;; }}
 }}
 Mesh Arm {{
  5;
  0.0;0.0;0.0;,
  0.0;1.0;0.0;,
  1.0;1.0;0.0;,
  1.0;0.0;0.0;,
  0.500000;2.000000;-0.250000;;
  2;
  4;0,1,2,3;,
  3;1,4,2;;
  MeshNormals {{ 2; 0.0;0.0;-1.0;, 0.0;-0.25;-1.0;; 2; 4;0,0,0,0;, 3;1,1,1;; }}
  MeshTextureCoords {{ 5; 0.0;1.0;, 0.0;0.5;, 1.0;0.5;, 1.0;1.0;, 0.5;0.0;; }}
  MeshMaterialList {{
   2; 2; 0, 1;;
   {{ Sleeve }}
   Material Hand {{ 1.0;0.75;0.5;0.5;; 0.0; 0.0;0.0;0.0;; 0.0;0.0;0.0;; }}
  }}
  XSkinMeshHeader {{ 2; }}
  SkinWeights {{ "Shoulder"; 4; 0,1,2,3; 1.0,0.5,0.5,1.0; {IDENTITY} }}
  SkinWeights {{
   "Elbow"; 3; 1,2,4; 0.5,0.5,1.0;
   1.0,0.0,0.0,0.0, 0.0,1.0,0.0,0.0, 0.0,0.0,1.0,0.0, 0.0,-1.0,0.0,1.0;;
  }}
 }}
}}
AnimationSet Wave {{
 Animation {{
  {{ Elbow }}
  AnimationKey {{ 0; 2; 0;4;1.0,0.0,0.0,0.0;;, 20;4;0.5,0.5,0.5,0.5;;; }}
 }}
}}
"""


def read(content, files=None, clips=(), **options):
    """The model in a file's bytes, or in its text after the header. `clips` are the texts of animation files."""
    data = content if isinstance(content, bytes) else (HEADER + content).encode()
    others = {f"clip{number}.x": (HEADER + text).encode() for number, text in enumerate(clips)}
    source = Memory({"test.x": data, **others, **(files or {})})
    options = ReadOptions(animation_files=[source.find(name) for name in others], **options)
    return read_model(source.find("test.x"), Finder(source), options)


def said(model):
    return "\n".join(f"{notice.kind}: {notice.message}" for notice in model.warnings)


def numbers(values):
    return ",".join(repr(float(value)) for value in values)


def mesh(members="", points=POINTS, faces=((0, 1, 2),), name=""):
    vertices = ",".join(f"{numbers(point)};" for point in points)
    polygons = ",".join(f"{len(face)};{','.join(map(str, face))};" for face in faces)
    return f"Mesh {name} {{ {len(points)}; {vertices}; {len(faces)}; {polygons}; {members} }}\n"


def frame(name, members="", matrix=None):
    placement = "" if matrix is None else f"FrameTransformMatrix {{ {numbers(matrix.flat)};; }}"
    return f"Frame {name} {{ {placement} {members} }}\n"


def material(texture=None, color=(1, 1, 1, 1), name=""):
    image = "" if texture is None else f'TextureFilename {{ "{texture}"; }}'
    return f"Material {name} {{ {numbers(color)};; 0.0; 0.0;0.0;0.0;; 0.0;0.0;0.0;; {image} }}"


def painted(*materials):
    """A mesh with texture coordinates, and a triangle for each material."""
    count = len(materials)
    listing = f"MeshMaterialList {{ {count}; {count}; {','.join(map(str, range(count)))};; {' '.join(materials)} }}"
    return mesh(f"MeshTextureCoords {{ 3; 0.0;0.0;, 1.0;0.0;, 0.0;1.0;; }} {listing}", faces=[(0, 1, 2)] * count)


def keys(kind, by_tick):
    rows = ",".join(f"{tick};{len(values)};{numbers(values)};;" for tick, values in by_tick.items())
    return f"AnimationKey {{ {kind}; {len(by_tick)}; {rows}; }}"


def clip(target, *key_lists, name="Move"):
    return f"AnimationSet {name} {{ Animation {{ {{ {target} }} {' '.join(key_lists)} }} }}\n"


_TOKENS = re.compile(r'(?P<guid><.*?>)|"(?P<string>.*?)"|(?P<number>-?\d[\d.e+-]*)|(?P<word>[^\s;,{}]+)|[{}]')
_KEYWORDS = {"{": 10, "}": 11, "template": 31, "WORD": 40}


def binary(text, float_bits=32, encoding="utf-8"):
    """The same objects as binary tokens. Numbers of one type join in a list, across members."""
    out, run, run_code = [f"xof 0303bin 00{float_bits}".encode()], [], None
    for token in _TOKENS.finditer(text):
        code = token["number"] and (7 if "." in token[0] else 6)
        if run and code != run_code:
            letter = "I" if run_code == 6 else "f" if float_bits == 32 else "d"
            out.append(struct.pack(f"<HI{len(run)}{letter}", run_code, len(run), *run))
            run = []
        if run_code := code:
            run.append(float(token[0]) if code == 7 else int(token[0]))
        elif token[0] in _KEYWORDS:
            out.append(struct.pack("<H", _KEYWORDS[token[0]]))
        elif token["guid"]:
            out.append(b"\5\0" + bytes.fromhex(token[0].strip("<>").replace("-", "")))
        else:
            letters = (token["word"] or token["string"]).encode(encoding)
            out.append(struct.pack("<HI", 1 if token["word"] else 2, len(letters)) + letters)
            out.append(b"" if token["word"] else b"\x14\0")
    return b"".join(out)


def zipped(data, block_size=32768):
    """The same file in MSZIP blocks, each of which may refer back to those before it."""
    body = data[16:]
    out = [data[:8], data[8:9], b"zip", data[12:16], struct.pack("<I", len(data))]
    for start in range(0, len(body), block_size):
        block = body[start : start + block_size]
        packer = zlib.compressobj(wbits=-15, zdict=body[max(start - 32768, 0) : start])
        packed = b"CK" + packer.compress(block) + packer.flush()
        out.append(struct.pack("<HH", len(block), len(packed)) + packed)
    return b"".join(out)
