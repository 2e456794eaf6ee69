"""DirectX .x: from bytes, to tokens, to a tree of objects, to the neutral model."""

from oldbones.formats.x.reader import read_x

__all__ = ["read_x"]
