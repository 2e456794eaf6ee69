"""`oldbones convert`."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from oldbones.cli.batch_options import BatchOptions
from oldbones.cli.export_options import ExportOptions
from oldbones.cli.messages import report
from oldbones.cli.model_options import ModelOptions
from oldbones.cli.sections import section
from oldbones.errors import UsageError


def convert(
    *inputs: Path,
    output: Annotated[Path, Parameter(alias="-o", metavar="OUT")],
    export: Annotated[ExportOptions, section("The export", 0)] = ExportOptions(),
    reading: ModelOptions = ModelOptions(),
    batch: BatchOptions = BatchOptions(),
) -> int:
    """Write a model as glTF, OBJ or STL, or a texture as a picture.

    Parameters
    ----------
    inputs
        M2 or .x files, textures, folders of them, or names or patterns in the data.
    output
        A .glb, .gltf, .obj or .stl file; for a texture, a .png, .jpg or .webp file; or a folder for many.
    """
    keywords = export.keywords()
    if batch.applies(inputs, output, reading):
        from oldbones.batch.batches import convert_all

        return batch.run(convert_all, inputs, output, reading, **keywords)

    from oldbones.export.pictures import SUFFIXES
    from oldbones.saving import MODEL_SUFFIXES, save, save_texture

    source, suffix = inputs[0] if inputs else None, output.suffix.lower()
    if suffix in MODEL_SUFFIXES:
        model = reading.load(source)
        save(model, output, **keywords)
        report(model.warnings)
    elif suffix not in SUFFIXES:
        raise UsageError(f"{output}: models become {' '.join(MODEL_SUFFIXES)}, and textures {' '.join(SUFFIXES)}")
    elif source is None or source.suffix.lower() in (".m2", ".mdx", ".mdl", ".x"):
        raise UsageError(f"{output}: use `oldbones render` for a picture of a model")
    elif export != ExportOptions():
        raise UsageError(f"{source}: a texture is converted as it is; the export's options are for models")
    else:
        save_texture(source, output, data=reading.data or None)
    return 0
