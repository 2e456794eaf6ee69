"""`oldbones convert`."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from oldbones.cli.export_options import ExportOptions
from oldbones.cli.messages import report
from oldbones.cli.model_options import ModelOptions
from oldbones.errors import UsageError

_MODEL_SUFFIXES = (".m2", ".mdx", ".x")


def convert(
    source: Path,
    /,
    *,
    output: Annotated[Path, Parameter(alias="-o")],
    export: ExportOptions = ExportOptions(),
    reading: ModelOptions = ModelOptions(),
) -> None:
    """Write a model as glTF, OBJ or STL, or a texture as a picture.

    Parameters
    ----------
    source
        An M2 or .x file, or a BLP or other texture.
    output
        A .glb, .gltf, .obj or .stl file; for a texture, a .png, .jpg or .webp file.
    """
    from oldbones.export.pictures import SUFFIXES
    from oldbones.saving import save, save_texture

    if output.suffix.lower() in SUFFIXES:
        if source.suffix.lower() in _MODEL_SUFFIXES:
            raise UsageError(f"{output}: use `oldbones render` for a picture of a model")
        save_texture(source, output)
        return
    keywords = export.keywords()
    model = reading.load(source)
    try:
        save(model, output, **keywords)
    finally:
        report(model.warnings)
