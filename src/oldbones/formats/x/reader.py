"""A whole .x file, and any files of animations that go with it, as a model."""

import math
from numbers import Real

from oldbones.errors import OldbonesError, UsageError
from oldbones.files.finder import Finder
from oldbones.files.source import File
from oldbones.formats.options import ReadOptions
from oldbones.formats.x.assembly import Assembly
from oldbones.formats.x.clips import Clips
from oldbones.formats.x.document import Document
from oldbones.formats.x.encoding import Hints, check_encoding
from oldbones.formats.x.fields import Misfit
from oldbones.formats.x.frames import UNDRAWN, Frames
from oldbones.formats.x.kernels.tree import Template
from oldbones.formats.x.materials import Materials
from oldbones.formats.x.textures import Textures
from oldbones.formats.x.upright import upright
from oldbones.model import Model
from oldbones.notices import Notices

_SLOWEST_RATE = 1e-6  # so that every duration is finite


def read_x(data: bytes, file: File, finder: Finder, options: ReadOptions) -> Model:
    _check(options)
    try:
        return upright(_read(data, file, finder, options), options.up)
    except Misfit as misfit:
        raise misfit.located() from None


def _check(options: ReadOptions) -> None:
    if options.encoding is not None:
        check_encoding(options.encoding)
    rate = options.ticks_per_second
    if rate is not None and not (isinstance(rate, Real) and _SLOWEST_RATE <= rate < math.inf):
        raise UsageError(f"ticks per second must be a number above 0, not {rate!r}")


def _read(data: bytes, file: File, finder: Finder, options: ReadOptions) -> Model:
    warnings = Notices()
    textures = Textures(_stem(file), finder, options, warnings)
    document = Document(data, file.origin, Hints(options.encoding, textures.exists), warnings)
    frames = Frames(document)
    assembly = Assembly(frames, Materials(document, textures))
    if not assembly.parts:
        raise OldbonesError(f"{file.origin}: has no mesh{_instead_of_a_mesh(document)}")
    textures.report_unused()

    clips = Clips(frames, options.ticks_per_second)
    clips.add_from(document, "Animation")
    for other in options.animation_files:
        animations = Document(other.read(), other.origin, Hints(options.encoding, frames.has), warnings)
        if not clips.add_from(animations, _stem(other)):
            raise OldbonesError(f"{other.origin}: has no animation that moves a frame of {file.origin}")

    container = document.scan.container
    given = file, *options.animation_files, *textures.unused
    return Model(
        name=_stem(file),
        origin=file.origin,
        format="x",
        version=container.version,
        mesh=assembly.mesh(),
        skeleton=assembly.skeleton(),
        parts=tuple(assembly.parts),
        batches=tuple(assembly.batches),
        textures=tuple(textures.all),
        animations=tuple(clips.all),
        details={
            "storage": container.flavor,
            "float_bits": container.float_bits,
            "encoding": document.encoding.replace("_", "-"),
            "meshes": len(frames.meshes),
        },
        files=tuple(source.path for source in given if source.path),
        warnings=warnings,
    )


def _stem(file: File) -> str:
    return file.name.rpartition(".")[0] or file.name


def _instead_of_a_mesh(document: Document) -> str:
    found = set(document.templates)
    if found.intersection(UNDRAWN):
        return " but patches or a progressive mesh, which oldbones does not read"
    if Template.MESH in found:
        return " with a triangle in it"
    if Template.ANIMATION_KEY in found:
        return ", only animation: open the model that it belongs to, and name this file with --animations-from"
    return ", only frames" if Template.FRAME in found else ""
