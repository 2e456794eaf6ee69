"""`oldbones view`."""

from pathlib import Path
from typing import Literal

from oldbones.cli.model_options import ModelOptions
from oldbones.errors import UsageError


def view(
    model: Path | None = None,
    /,
    *,
    animation: str | None = None,
    device: Literal["auto", "cpu", "gpu"] = "auto",
    screenshots: Path = Path(),
    reading: ModelOptions = ModelOptions(),
) -> None:
    """Open a window on a model, or on a folder of them. It reloads when the files change.

    Parameters
    ----------
    model
        An M2 or .x file, a folder, or a name in the game's data.
    animation
        The clip to start with: a name or an index.
    device
        What draws the model. By default a real GPU if there is one, or else the CPU renderer.
    screenshots
        The folder to save screenshots in.
    """
    if not (model or reading.display() or reading.race):
        raise UsageError("name a model or a folder, or give --creature, --item, --object or --race")
    from oldbones.files.data import open_data
    from oldbones.viewer.launching import open_viewer

    open_viewer(model, reading.load, open_data(reading.data or None), animation, device, screenshots)
