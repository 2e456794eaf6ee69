"""Drawing a model into a picture file."""

from collections.abc import Callable, Iterable
from os import PathLike
from pathlib import Path
from typing import Any

from oldbones.arrays import Bytes
from oldbones.errors import UsageError
from oldbones.export.pictures import encode_movie, encode_still, marked, picture_format
from oldbones.model import Model
from oldbones.output import refuse_inputs, write_files
from oldbones.rendering.pictures import AnimationChoice, film, render

_MOVING_SUFFIXES = (".apng", ".gif")


def save_picture(
    model: Model,
    path: str | PathLike[str],
    animation: AnimationChoice = None,
    time: float | None = None,
    *,
    animate: bool = False,
    turntable: bool = False,
    seconds: float | None = None,
    fps: float = 25.0,
    progress: Callable[[Iterable[Bytes], int], Iterable[Bytes]] = lambda frames, count: frames,
    **view: Any,
) -> None:
    """Write a PNG, JPEG, WebP, GIF or APNG file. The other arguments are those of `render` and `film`.

    animate: play the clip. A .gif or .apng does so anyway, unless `time` picks one moment.
    progress: wraps the frames of an animation, given how many there are.
    """
    target = Path(path)
    kind = picture_format(target)
    moves = animate or turntable or seconds is not None or (target.suffix.lower() in _MOVING_SUFFIXES and time is None)
    if moves and not kind.can_move:
        raise UsageError(f"{target}: this format cannot hold an animation; use .webp, .gif or .apng")
    refuse_inputs([target], model.input_paths())

    if moves:
        frames, count, interval = film(model, animation, time, turntable=turntable, seconds=seconds, fps=fps, **view)
        content = encode_movie(progress(frames, count), kind, interval, threads=view.get("threads"))
    else:
        content = encode_still(render(model, animation, time, **view), kind, view.get("threads"))
    write_files({target: marked(content, kind)})


def notebook_picture(model: Model) -> bytes:
    return encode_still(render(model, size=384), picture_format("png"))
