"""Every mip level of a renderer's textures, end to end in one array."""

import numpy as np

from oldbones.arrays import Array
from oldbones.model.surfaces import Sampler
from oldbones.rendering.cpu.records import LEVEL
from oldbones.threads import in_parallel


class Atlas:
    def __init__(self) -> None:
        self.texels = np.empty(0, np.uint32)
        self.levels = np.empty(0, LEVEL)
        self.level_ranges: dict[Sampler, tuple[int, int]] = {}

    def add(self, samplers: list[Sampler]) -> None:
        """The arrays are replaced, not changed, so a frame that is being drawn keeps its own."""
        new = [sampler for sampler in dict.fromkeys(samplers) if sampler not in self.level_ranges]
        if not new:
            return
        chains = in_parallel(lambda sampler: sampler.image.levels, new)
        size = len(self.texels) + sum((len(level) + 2) * (level.shape[1] + 2) for chain in chains for level in chain)
        texels, levels, offset = np.empty(size, np.uint32), self.levels.tolist(), len(self.texels)
        texels[:offset] = self.texels
        ranges = {}
        for sampler, chain in zip(new, chains, strict=True):
            ranges[sampler] = len(levels), len(levels) + len(chain) - 1
            for pixels in chain:
                height, width, _ = pixels.shape
                levels.append((offset, width + 2, width, height))
                bordered = texels[offset : offset + (height + 2) * (width + 2)].reshape(height + 2, width + 2)
                bordered[1:-1, 1:-1] = np.ascontiguousarray(pixels).view(np.uint32)[..., 0]
                _fill_border(bordered, sampler.repeat_u, sampler.repeat_v)
                offset += bordered.size
        self.texels, self.levels = texels, np.array(levels, LEVEL)
        self.level_ranges |= ranges


def _fill_border(bordered: Array, repeat_u: bool, repeat_v: bool) -> None:
    """With its neighbours stored beside it, a texel can be filtered without knowing the wrap mode."""
    for lines, repeats in ((bordered.T, repeat_u), (bordered, repeat_v)):
        lines[0] = lines[-2 if repeats else 1]
        lines[-1] = lines[1 if repeats else -2]
