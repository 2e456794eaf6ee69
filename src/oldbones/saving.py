"""Writing a model as glTF, OBJ or STL, and a texture as a picture."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path

from oldbones.errors import UsageError
from oldbones.export.gltf import build_document
from oldbones.export.obj import encode_obj
from oldbones.export.pictures import encode_still, picture_format
from oldbones.export.selection import Choice, chosen_clips, with_all_parts, without_textures
from oldbones.export.still import take_still
from oldbones.export.stl import encode_stl
from oldbones.files.data import Paths, open_data
from oldbones.formats.images import read_image
from oldbones.model import Animation, Model
from oldbones.output import write_files

MODEL_SUFFIXES = (".glb", ".gltf", ".obj", ".stl")
_LEAST_SCALE, _MOST_SCALE = 1e-9, 1e9


def save(
    model: Model,
    path: str | PathLike[str],
    animation: Choice | Sequence[Choice] | None = None,
    time: float | None = None,
    *,
    scale: float = 1.0,
    all_parts: bool = False,
    textures: bool = True,
    threads: int | None = None,
) -> list[Path]:
    """Write a .glb, .gltf, .obj or .stl file. Returns every file written. Approximations join `model.warnings`.

    animation: a name or an index. glTF takes a list of them too, and by default has all. OBJ and STL are posed by
        it, and by default have the rest shape.
    time: seconds into that clip, or into Stand, for OBJ and STL.
    scale: multiplies every length.
    all_parts: include the parts that are hidden, such as a character's other hair styles.
    textures: False reads no image, and leaves plain colours.
    """
    target = Path(path)
    suffix = target.suffix.lower()
    if suffix not in MODEL_SUFFIXES:
        raise UsageError(f"{target}: a model can be written as one of {' '.join(MODEL_SUFFIXES)}")
    if not _LEAST_SCALE <= scale <= _MOST_SCALE:
        raise UsageError(f"scale must lie between {_LEAST_SCALE:g} and {_MOST_SCALE:g}, not {scale}")
    shown = with_all_parts(model) if all_parts else model
    shown = shown if textures else without_textures(shown)

    if suffix in (".glb", ".gltf"):
        if time is not None:
            raise UsageError("time picks the frame of an .obj or .stl; glTF holds whole animations")
        document = build_document(shown, chosen_clips(model, animation), float(scale), threads)
        files = {target: document.as_glb() if suffix == ".glb" else document.as_gltf()}
    else:
        still = take_still(shown, _one_clip(model, animation, time), time, scale)
        files = encode_obj(shown, still, target, threads) if suffix == ".obj" else {target: encode_stl(shown, still)}
    write_files(files, model.input_paths())
    return list(files)


def save_texture(
    source: str | PathLike[str], path: str | PathLike[str], threads: int | None = None, *, data: Paths | None = None
) -> list[Path]:
    """Write the largest level of a BLP or other image as a PNG, JPEG, WebP or GIF file. Returns the file written.

    source: a path, or a name in `data`, which is as in `load`.
    """
    target = Path(path)
    kind, file = picture_format(target), open_data(data).texture(source)
    write_files({target: encode_still(read_image(file).pixels, kind, threads)}, filter(None, [file.path]))
    return [target]


def _one_clip(model: Model, choices: Choice | Sequence[Choice] | None, time: float | None) -> Animation:
    clips = [] if choices is None else chosen_clips(model, choices)
    if len(clips) > 1:
        raise UsageError("an .obj or .stl holds one frame of one animation")
    return clips[0] if clips else model.rest if time is None else model.idle
