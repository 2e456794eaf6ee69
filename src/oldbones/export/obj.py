"""Wavefront OBJ, with its MTL file and PNG textures."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path
from zlib import crc32

import numpy as np
import orjson

from oldbones.arrays import Array
from oldbones.export.floats import finite
from oldbones.export.looks import Look, Mode, looks
from oldbones.export.png import encode_still
from oldbones.export.selection import compact
from oldbones.export.still import Still
from oldbones.model import Image, Model
from oldbones.model.surfaces import Surface
from oldbones.notices import Kind
from oldbones.output import WriteError
from oldbones.threads import in_parallel

_LONGEST_NAME = 48
_HEADING = "# Written by oldbones"

type _Masker = Callable[[Image, float | None], Image]


def encode_obj(model: Model, still: Still, target: Path, threads: int | None = None) -> dict[Path, bytes]:
    """Every file to write, with the OBJ itself last. The others lie beside it, and their names start with its own."""
    drawn = _base_layers(model, still.surfaces)
    shown = [look for look, _ in looks(model, drawn, still.clip, still.time, threads=threads)]
    names = {look: f"{number}_{_word(look.name)}" for number, look in enumerate(dict.fromkeys(shown))}
    stem = _side_stem(target)
    library_path = target.with_name(f"{stem}.mtl")
    _refuse_foreign_library(library_path, target)
    pictures: dict[Image, str] = {}
    masked = cache(_mask)
    library = [_material(look, name, f"{stem}_{name}", pictures, masked) for look, name in names.items()]

    lines, first = [f"mtllib {library_path.name}\n".encode()], 1
    for surface, look in zip(drawn, shown, strict=True):
        used, triangles = compact(model.mesh.triangles[surface.part.span])
        lines += [f"o {_word(surface.part.name)}_{surface.batch.part}\n".encode(), *_vertices(model, still, look, used)]
        lines += [f"usemtl {names[look]}\n".encode(), _faces(triangles + first)]
        first += len(used)

    encoded = in_parallel(lambda image: encode_still(image.pixels, threads), [*pictures], threads)
    files = {target.with_name(name): data for name, data in zip(pictures.values(), encoded, strict=True)}
    return files | {library_path: "\n".join([_HEADING, *library]).encode(), target: b"".join(lines)}


def _refuse_foreign_library(library: Path, target: Path) -> None:
    """Whoever replaces an OBJ means its materials too. With no OBJ there, they may be another's."""
    with suppress(OSError):  # it is absent, or the write will say what is wrong
        if not target.exists() and library.is_file() and not library.read_bytes().startswith(_HEADING.encode()):
            raise WriteError(f"{library}: exists, and oldbones did not write it; choose another name")


def _base_layers(model: Model, drawn: list[Surface]) -> list[Surface]:
    """A second pass would be a second set of faces in the same place."""
    lowest: dict[int, Surface] = {}
    for surface in sorted(drawn, key=lambda surface: (surface.batch.part, surface.batch.layer)):
        lowest.setdefault(surface.batch.part, surface)
    if len(lowest) < len(drawn):
        model.warnings.add(Kind.SKIPPED, "OBJ gives a face one material: the layers over it are left out")
    return list(lowest.values())


def _vertices(model: Model, still: Still, look: Look, used: Array) -> list[bytes]:
    mesh, matrix = model.mesh, np.nan_to_num(look.uv_matrix).astype(np.float64)
    uvs = mesh.uvs[used, look.coordinates] @ matrix[:, :2].T + matrix[:, 2]
    uvs[:, 1] = 1 - uvs[:, 1]  # OBJ's start at the bottom left
    points = still.positions[used] if mesh.colors is None else np.hstack([still.positions[used], mesh.colors[used, :3]])
    return [_rows(b"v", points), _rows(b"vt", uvs), _rows(b"vn", still.normals[used].round(4))]


def _rows(keyword: bytes, rows: Array) -> bytes:
    """The JSON encoder spells numbers many times faster than `%` does, with just the digits that they need."""
    text = orjson.dumps(finite(rows), option=orjson.OPT_SERIALIZE_NUMPY)[2:-2]
    return b"%b %b\n" % (keyword, text.replace(b"],[", b"\n%b " % keyword).replace(b",", b" "))


def _faces(triangles: Array) -> bytes:
    """A corner has one number for its position, coordinates and normal."""
    text = orjson.dumps(triangles[..., None].repeat(3, axis=2), option=orjson.OPT_SERIALIZE_NUMPY)[3:-3]
    return b"f %b\n" % text.replace(b"]],[[", b"\nf ").replace(b"],[", b" ").replace(b",", b"/")


def _material(look: Look, name: str, stem: str, pictures: dict[Image, str], masked: _Masker) -> str:
    """Adds the images that it needs to `pictures`."""
    material, (*color, opacity) = look.material, look.factors(look.color[None])[0].tolist()
    base = look.paint.base
    glow, emissive = look.emission or (base, [0, 0, 0] if look.is_lit else color)
    lines = [f"newmtl {name}", _color("Kd", color), _color("Ks", material.specular), _color("Ke", emissive)]
    lines += [f"Ns {min(material.specular_power, 1000):g}", f"d {1 if look.mode is Mode.OPAQUE else opacity:.4g}"]
    lines.append(f"illum {2 if any(material.specular) else 1}")
    if look.is_textured:
        maps = {"map_Kd": (base, "")} | ({"map_Ke": (glow, ".glow")} if any(emissive) else {})
        if look.mode is not Mode.OPAQUE:
            maps["map_d"] = masked(base, look.cutoff if look.mode is Mode.MASK else None), ".alpha"
        clamp = "" if look.sampler.repeat_u or look.sampler.repeat_v else "-clamp on "
        for keyword, (image, suffix) in maps.items():
            lines.append(f"{keyword} {clamp}{pictures.setdefault(image, f'{stem}{suffix}.png')}")
    return "\n".join(lines) + "\n"


def _mask(image: Image, cutoff: float | None) -> Image:
    """Some readers take `map_d` from grey and others from alpha, so it goes in both."""
    alpha = image.pixels[..., 3:]
    if cutoff is not None:
        alpha = (alpha >= round(cutoff * 255)) * np.uint8(255)
    return Image((alpha * np.uint32(0x01010101)).view(np.uint8))


def _color(keyword: str, color: Iterable[float]) -> str:
    return " ".join([keyword, *(f"{channel:.4g}" for channel in color)])


def _word(name: str) -> str:
    """A name that is one word in OBJ and MTL, and harmless in a file's name."""
    return re.sub(r"[^\w]+", "_", name[:_LONGEST_NAME]).strip("_") or "unnamed"


def _side_stem(target: Path) -> str:
    """Readers split names at spaces. A stem that had to change gets a checksum, so that two cannot become one."""
    if re.fullmatch(r"\w[\w.+-]*", target.stem) and len(target.stem) <= _LONGEST_NAME:
        return target.stem
    return f"{_word(target.stem)}_{crc32(target.stem.encode(errors='backslashreplace')):08x}"
