"""Opening the viewer."""

from collections.abc import Callable
from contextlib import closing
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from oldbones.errors import OldbonesError
from oldbones.files.data import Data
from oldbones.model import Model
from oldbones.viewer.browsing import models_around
from oldbones.viewer.session import Session

if TYPE_CHECKING:
    from oldbones.viewer.viewport import Device

_PACKAGES = "wgpu", "rendercanvas", "glfw", "imgui_bundle"


def open_viewer(
    path: Path | None,
    load: Callable[[Path | None], Model],
    data: Data,
    animation: str | None,
    device: Device,
    screenshots: Path,
) -> None:
    """Show a model or a folder of them, and return when the window is closed."""
    if missing := [name for name in _PACKAGES if not find_spec(name)]:
        raise OldbonesError(f"the viewer needs {', '.join(missing)}: pip install 'oldbones[view]'")
    if path and data.is_on_disk(path) and not path.exists():
        raise OldbonesError(f"{path}: there is no such file or folder")
    files: list[Path | None] = [*models_around(path)] if path else [None]
    with closing(Session(files, load, data)) as session:
        from oldbones.viewer.window import Window

        window = Window(session, device, screenshots)
        session.open(files.index(path) if path in files else 0, animation)
        window.run()
