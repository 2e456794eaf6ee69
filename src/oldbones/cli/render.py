"""`oldbones render`."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from oldbones.cli.batch_options import BatchOptions
from oldbones.cli.messages import progress_bar, report
from oldbones.cli.model_options import ModelOptions
from oldbones.cli.picture_options import PictureOptions


def render(
    *models: Path,
    output: Annotated[Path, Parameter(alias="-o", metavar="OUT")],
    picture: PictureOptions = PictureOptions(),
    reading: ModelOptions = ModelOptions(),
    batch: BatchOptions = BatchOptions(),
) -> int:
    """Draw a model as a picture or an animation.

    Parameters
    ----------
    models
        M2 or .x files, folders of them, or names or patterns in the data.
    output
        A .png, .jpg, .webp, .gif or .apng file, or a folder for many.
    """
    keywords = picture.keywords()
    if batch.applies(models, output, reading):
        from oldbones.batch.batches import render_all

        return batch.run(render_all, models, output, reading, **keywords)

    model = reading.load(models[0] if models else None)
    from oldbones.picture_files import save_picture

    save_picture(model, output, progress=progress_bar, **keywords)
    report(model.warnings)
    return 0
