"""`oldbones extract`."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from oldbones.cli.messages import report
from oldbones.cli.model_options import ModelOptions
from oldbones.errors import printable


def extract(
    model: Path | None = None,
    /,
    *,
    output: Annotated[Path, Parameter(alias="-o", metavar="DIR")],
    overwrite: bool = False,
    reading: ModelOptions = ModelOptions(),
) -> None:
    """Copy a model and all that it needs into a folder, which then serves as --data.

    Parameters
    ----------
    model
        A name in the data, or a file.
    output
        The folder.
    overwrite
        Replace files of the same names that differ.
    """
    from oldbones import loading

    keywords = reading.keywords() | reading.display()
    loaded, paths = loading.extract(model, output=output, overwrite=overwrite, **keywords)
    report(loaded.warnings)
    for path in paths:
        print(printable(str(path)))
