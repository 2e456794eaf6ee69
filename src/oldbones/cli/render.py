"""`oldbones render`."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from oldbones.cli.messages import progress_bar, report
from oldbones.cli.model_options import ModelOptions
from oldbones.cli.picture_options import PictureOptions


def render(
    model: Path,
    /,
    *,
    output: Annotated[Path, Parameter(alias="-o")],
    picture: PictureOptions = PictureOptions(),
    reading: ModelOptions = ModelOptions(),
) -> None:
    """Draw a model as a picture or an animation.

    Parameters
    ----------
    model
        An M2 or .x file.
    output
        A .png, .jpg, .webp, .gif or .apng file.
    """
    from oldbones.picture_files import save_picture

    loaded = reading.load(model)
    try:
        save_picture(loaded, output, progress=progress_bar, **picture.keywords())
    finally:
        report(loaded.warnings)
