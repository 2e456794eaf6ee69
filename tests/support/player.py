"""A frame from the example player on Wine's Direct3D 8, beside the same frame from `oldbones.render`."""

from pathlib import Path
from unittest.mock import patch

import numpy as np
import PIL.Image

import oldbones
from oldbones.export.d3d8.porting import port
from oldbones.rendering.cpu.renderer import CpuRenderer
from support import wine

SOURCES = Path(__file__).parents[2] / "examples" / "player"
SIDE, BACKGROUND = 512, "#304050"
LIGHT = oldbones.Lighting.studio(ambient=0.55, sun=0.6, yaw=-35, pitch=40)  # the player's
MIRROR = np.diag([1, 1, -1, 1])


def rendered(model, clip, time, **view):
    """The picture, and the camera that `render` chose for it."""
    with patch.object(CpuRenderer, "draw", autospec=True, side_effect=CpuRenderer.draw) as draw:
        picture = oldbones.render(
            model, clip, time, size=SIDE, background=BACKGROUND, light=LIGHT, effects=False, **view
        )
    return picture[..., :3], draw.call_args.args[1].camera


def camera_matrices(camera):
    """Direct3D 8 puts a pixel's centre on whole coordinates, half a pixel from where others do."""
    projection = np.diag([camera.focal, camera.focal, 1, 0])
    projection[2] = camera.shift[0] - 1 / SIDE, camera.shift[1] + 1 / SIDE, 1, 1
    projection[3, 2] = -camera.near
    return np.array([(MIRROR @ camera.model_to_view @ MIRROR).T, projection], "<f4")


def both_pictures(model, profile, clip, time, folder, view=None, **options):
    """The port, the player's picture and the renderer's."""
    clip = model.animation(clip)
    done = port(model, folder / "port", profile, animation=[] if clip is model.rest else clip, **options)
    wanted, camera = rendered(model, clip, time, **view or {})
    camera_matrices(camera).tofile(folder / "camera")
    program = wine.build(SOURCES / "player.c", folder, f"-I{folder / 'port'}", "-Werror", "-ld3d8", "-lm")
    wine.run(program, "port", len(done.manifest.clips) - 1, time, "frame.ppm", "camera", cwd=folder)
    with PIL.Image.open(folder / "frame.ppm") as frame:
        return done, np.asarray(frame), wanted


def differences(found, wanted):
    """The largest channel's difference, for each pixel that the model covers in either picture."""
    covered = (found != found[0, 0]).any(axis=2) | (wanted != found[0, 0]).any(axis=2)
    return np.abs(found.astype(int) - wanted).max(axis=2)[covered]
