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
    array = np.require(getattr(owner, field), dtype, ["C", "A"]).view()
    fits = array.ndim == len(shape) and all(
        wanted in (None, found) for wanted, found in zip(shape, array.shape, strict=True)
    )
    if not fits:
        raise BrokenGuarantee(f"{field}: has shape {array.shape}, not {shape}")
    require(array.dtype.kind != "f" or np.isfinite(array).all(), field, "holds a number that is not finite")
    array.flags.writeable = False
    object.__setattr__(owner, field, array)


def require_indices(indices: Array, count: int, field: str) -> None:
    if indices.size and not 0 <= indices.min() <= indices.max() < count:
        stray = indices[(indices < 0) | (indices >= count)].flat[0]
        raise BrokenGuarantee(f"{field}: index {stray} is outside the {count} that exist")
