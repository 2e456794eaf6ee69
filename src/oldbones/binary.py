"""Bounds-checked views over a file's bytes."""

from collections.abc import Buffer
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from oldbones.arrays import Array
from oldbones.errors import OldbonesError


class Binary:
    """A file's bytes. Every count and offset is checked against them before anything is allocated."""

    def __init__(self, data: Buffer, origin: str) -> None:
        self.data = memoryview(data)
        self.origin = origin

    def __len__(self) -> int:
        return len(self.data)

    def error(self, field: str, cause: str) -> OldbonesError:
        return OldbonesError(f"{self.origin}: {field}: {cause}")

    def span(self, field: str, offset: int, size: int) -> memoryview:
        offset, size = int(offset), int(size)  # NumPy's own integers would wrap round
        if size == 0:
            return self.data[:0]
        if offset < 0 or size < 0 or offset + size > len(self):
            raise self.error(field, f"needs {size:,} bytes at offset {offset:,}, but there are {len(self):,} in all")
        return self.data[offset : offset + size]

    def array(self, field: str, dtype: DTypeLike, offset: int, count: int) -> Array:
        """A view of `count` records, with no copy."""
        layout = np.dtype(dtype)
        return np.frombuffer(self.span(field, offset, int(count) * layout.itemsize), layout)

    def record(self, field: str, dtype: DTypeLike, offset: int = 0) -> Any:
        return self.array(field, dtype, offset, 1)[0]
