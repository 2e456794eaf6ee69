"""The everyday image formats, through Pillow."""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from io import BytesIO
from struct import error as StructError
from threading import Lock
from typing import TYPE_CHECKING

from oldbones import limits
from oldbones.errors import OldbonesError

if TYPE_CHECKING:
    import PIL.Image

_FAULTS = (OSError, EOFError, ValueError, SyntaxError, IndexError, OverflowError, NotImplementedError, StructError)
_WARNING_FILTERS = Lock()  # `catch_warnings` swaps a list that every thread shares


@contextmanager
def opened(data: bytes, formats: Sequence[str], origin: str) -> Iterator[PIL.Image.Image]:
    """The decoded image. Pillow's exceptions become ours, and its remarks about metadata are dropped."""
    import PIL.Image

    try:
        with _WARNING_FILTERS, warnings.catch_warnings():
            warnings.filterwarnings("ignore", module="PIL")
            with PIL.Image.open(BytesIO(data), formats=list(formats)) as picture:
                limits.TEXTURE_SIDE.check(max(picture.size), origin)
                picture.load()
                yield picture
    except PIL.UnidentifiedImageError as error:
        found = f"it starts with {data[:8]!r}" if data else "it is empty"
        raise OldbonesError(f"{origin}: is not an image that can be read: {found}") from error
    except (*_FAULTS, PIL.Image.DecompressionBombError) as error:
        raise OldbonesError(f"{origin}: is not an image that can be read: {error}") from error
