"""Wavefront OBJ, with its MTL file and PNG textures."""

import re
from pathlib import Path
from zlib import crc32

import numpy as np

from oldbones.arrays import Array
from oldbones.export.looks import Look, Mode, looks
from oldbones.export.pictures import PictureFormat, encode_still
from oldbones.export.selection import compact
from oldbones.export.still import Still
from oldbones.model import Image, Model
from oldbones.model.surfaces import Surface
from oldbones.notices import Kind
from oldbones.threads import in_parallel

_LONGEST_NAME = 48


def encode_obj(model: Model, still: Still, target: Path, threads: int | None = None) -> dict[Path, bytes]:
    """Every file to write, with the OBJ itself last. The others lie beside it, and their names start with its own."""
    drawn = _base_layers(model, still.surfaces)
    shown = [look for look, _ in looks(model, drawn, still.clip, still.time, threads=threads)]
    names = {look: f"{number}_{_word(look.name)}" for number, look in enumerate(dict.fromkeys(shown))}
    stem = _side_stem(target)
    pictures: dict[Image, str] = {}
    library = [_material(look, name, f"{stem}_{name}", pictures) for look, name in names.items()]

    lines, first = [f"mtllib {stem}.mtl\n"], 1
    for surface, look in zip(drawn, shown, strict=True):
        used, triangles = compact(model.mesh.triangles[surface.part.span])
        lines += [f"o {_word(surface.part.name)}_{surface.batch.part}\n", *_vertices(model, still, look, used)]
        lines += [f"usemtl {names[look]}\n", _rows("f" + " %d/%d/%d" * 3, (triangles + first).repeat(3, axis=1))]
        first += len(used)

    encoded = in_parallel(lambda image: encode_still(image.pixels, PictureFormat.PNG, threads), [*pictures], threads)
    files = {target.with_name(name): data for name, data in zip(pictures.values(), encoded, strict=True)}
    return files | {target.with_name(f"{stem}.mtl"): "\n".join(library).encode(), target: "".join(lines).encode()}


def _base_layers(model: Model, drawn: list[Surface]) -> list[Surface]:
    """A second pass would be a second set of faces in the same place."""
    lowest: dict[int, Surface] = {}
    for surface in sorted(drawn, key=lambda surface: (surface.batch.part, surface.batch.layer)):
        lowest.setdefault(surface.batch.part, surface)
    if len(lowest) < len(drawn):
        model.warnings.add(Kind.SKIPPED, "OBJ gives a face one material: the layers over it are left out")
    return list(lowest.values())


def _vertices(model: Model, still: Still, look: Look, used: Array) -> list[str]:
    mesh, matrix = model.mesh, np.nan_to_num(look.uv_matrix).astype(np.float64)
    uvs = mesh.uvs[used, look.coordinates] @ matrix[:, :2].T + matrix[:, 2]
    uvs[:, 1] = 1 - uvs[:, 1]  # OBJ's start at the bottom left
    points = still.positions[used] if mesh.colors is None else np.hstack([still.positions[used], mesh.colors[used, :3]])
    return [
        _rows("v" + " %.7g" * points.shape[1], points),
        _rows("vt %.6g %.6g", uvs),
        _rows("vn %.4f %.4f %.4f", still.normals[used]),
    ]


def _rows(template: str, rows: Array) -> str:
    return (template + "\n") * len(rows) % tuple(rows.ravel().tolist())


def _material(look: Look, name: str, stem: str, pictures: dict[Image, str]) -> str:
    """Adds the images that it needs to `pictures`."""
    material, (*color, opacity) = look.material, look.factors(look.color[None])[0].tolist()
    emissive = material.emissive if look.is_lit else color
    clamp = "" if look.sampler.repeat_u or look.sampler.repeat_v else "-clamp on "
    lines = [f"newmtl {name}", _color("Kd", color), _color("Ks", material.specular), _color("Ke", emissive)]
    lines += [f"Ns {min(material.specular_power, 1000):g}", f"d {1 if look.mode is Mode.OPAQUE else opacity:.4g}"]
    lines.append(f"illum {2 if any(material.specular) else 1}")
    if look.is_textured:
        base = pictures.setdefault(look.paint.base, f"{stem}.png")
        lines.append(f"map_Kd {clamp}{base}")
        if any(emissive):
            lines.append(f"map_Ke {clamp}{base}")
        if look.mode is not Mode.OPAQUE:
            lines.append(f"map_d {clamp}{pictures.setdefault(_mask(look), f'{stem}.alpha.png')}")
    return "\n".join(lines) + "\n"


def _mask(look: Look) -> Image:
    """Some readers take `map_d` from grey and others from alpha, so it goes in both."""
    alpha = look.paint.base.pixels[..., 3:]
    if look.mode is Mode.MASK:
        alpha = (alpha >= round(look.cutoff * 255)) * np.uint8(255)
    return Image(alpha.repeat(4, axis=2))


def _color(keyword: str, color: tuple[float, ...] | list[float]) -> str:
    return " ".join([keyword, *(f"{channel:.4g}" for channel in color)])


def _word(name: str) -> str:
    """A name that is one word in OBJ and MTL, and harmless in a file's name."""
    return re.sub(r"[^\w]+", "_", name[:_LONGEST_NAME]).strip("_") or "unnamed"


def _side_stem(target: Path) -> str:
    """Readers split names at spaces. A stem that had to change gets a checksum, so that two cannot become one."""
    if re.fullmatch(r"\w[\w.+-]*", target.stem) and len(target.stem) <= _LONGEST_NAME:
        return target.stem
    return f"{_word(target.stem)}_{crc32(target.stem.encode(errors='backslashreplace')):08x}"
