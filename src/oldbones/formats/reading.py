"""Choosing a model's reader by its first bytes."""

from codecs import BOM_UTF8, BOM_UTF16_BE, BOM_UTF16_LE

from oldbones.errors import OldbonesError
from oldbones.files.finder import Finder
from oldbones.files.source import File
from oldbones.formats.options import ReadOptions
from oldbones.model import Model
from oldbones.model.guarantees import BrokenGuarantee

_X_STARTS = (b"xof", BOM_UTF8, BOM_UTF16_LE, BOM_UTF16_BE)
_OTHER_FORMATS = {
    b"REVM": "a WMO (or another chunked map file), which oldbones does not read",
    b"MDLX": "an MDX model (Warcraft III or the World of Warcraft alpha), which oldbones does not read",
    b"M3DT": "an M3 model, which oldbones does not read",
    b"SKIN": "a .skin file; name the .m2 that it belongs to",
    b"BLP": "a BLP texture, not a model",
    b"MPQ": "an MPQ archive, not a model",
    b"WDBC": "a DBC table, not a model",
    b"glTF": "glTF, which oldbones writes but does not read",
    b"version https://git-lfs": "a Git LFS pointer; fetch the real file with `git lfs pull`",
}


def read_model(file: File, finder: Finder, options: ReadOptions | None = None) -> Model:
    data = file.read()
    try:
        if data.startswith((b"MD20", b"MD21")):
            from oldbones.formats.m2 import read_m2

            return read_m2(data, file, finder, options or ReadOptions())
        if data[:256].lstrip().lower().startswith(_X_STARTS):
            from oldbones.formats.x import read_x

            return read_x(data, file, finder, options or ReadOptions())
    except BrokenGuarantee as error:
        raise OldbonesError(f"{file.origin}: {error}") from error
    unknown = f"neither an M2 nor a DirectX .x model: it starts with {data[:8]!r}" if data else "empty"
    kind = next((kind for magic, kind in _OTHER_FORMATS.items() if data.startswith(magic)), unknown)
    raise OldbonesError(f"{file.origin}: is {kind}")
