"""The checks behind the model's guarantees."""

import numpy as np
from numpy.typing import DTypeLike

from oldbones.arrays import Array
from oldbones.errors import OldbonesError


class BrokenGuarantee(OldbonesError):
    """A part of a model was made from unfit data. Whoever read the data adds the file's name."""


def require(condition: object, field: str, cause: str) -> None:
    if not condition:
        raise BrokenGuarantee(f"{field}: {cause}")


def freeze(owner: object, field: str, dtype: DTypeLike, *shape: int | None) -> None:
    """Make a field of a frozen dataclass a read-only, finite, C-ordered array. None is any length."""
    array = np.asarray(getattr(owner, field), dtype, order="C")
    array = array.view() if array.flags.aligned else array.copy()
    fits = array.ndim == len(shape)
    for wanted, found in zip(shape, array.shape, strict=False):
        fits &= wanted in (None, found)
    if not fits:
        raise BrokenGuarantee(f"{field}: has shape {array.shape}, not {shape}")
    if array.dtype.kind == "f" and np.count_nonzero(np.isfinite(array)) != array.size:
        raise BrokenGuarantee(f"{field}: holds a number that is not finite")
    array.setflags(write=False)
    object.__setattr__(owner, field, array)


def require_indices(indices: Array, count: int, field: str) -> None:
    if indices.size and not 0 <= indices.min() <= indices.max() < count:
        stray = indices[(indices < 0) | (indices >= count)].flat[0]
        raise BrokenGuarantee(f"{field}: index {stray} is outside the {count} that exist")
