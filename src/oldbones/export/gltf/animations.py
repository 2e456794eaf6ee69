"""The file's animations. Each has the same channels, so that none inherits a pose from the one played before it."""

from collections.abc import Sequence
from itertools import count, pairwise

import numpy as np
import orjson

from oldbones.arrays import Array
from oldbones.export.gltf.curves import Curves
from oldbones.export.gltf.document import Document, Json, layout, plain_text
from oldbones.model import Animation


class Animations:
    def __init__(self, document: Document, clips: Sequence[Animation]) -> None:
        self._document, self._clips = document, clips
        self._targets: list[Json] = []
        self._samplers: list[list[Json]] = [[] for _ in clips]

    @property
    def move_nodes(self) -> bool:
        return any("node" in target for target in self._targets)

    def move(self, nodes: Sequence[int], path: str, curves: Curves) -> None:
        """`curves` has one for each node in the first clip, then in the second, and so on."""
        self._add([{"node": node, "path": path} for node in nodes], curves)

    def point(self, pointer: str, curves: Curves) -> None:
        """Animate any other property, such as "/materials/0/emissiveFactor", by a curve for each clip."""
        target = {"path": "pointer"}
        self._document.extend(target, "KHR_animation_pointer", {"pointer": pointer})
        self._add([target], curves)

    def finish(self) -> None:
        listed = [{"sampler": index, "target": target} for index, target in enumerate(self._targets)]
        channels = orjson.Fragment(orjson.dumps(listed))
        for clip, samplers in zip(self._clips, self._samplers, strict=True):
            extras = {"loops": clip.loops, "blend_time": clip.blend_time, **clip.details}
            animation = {"name": plain_text(clip.name), "channels": channels, "samplers": samplers, "extras": extras}
            self._document.add("animations", animation)

    def _add(self, targets: list[Json], curves: Curves) -> None:
        inputs = self._accessors(curves.times[:, None], curves.starts, bounded=True)
        outputs = self._accessors(curves.values, curves.starts, bounded=False)
        samplers: list[Json] = [
            {"input": times, "output": values} for times, values in zip(inputs, outputs, strict=True)
        ]
        for index in curves.stepped.nonzero()[0].tolist():
            samplers[index]["interpolation"] = "STEP"
        for own, first in zip(self._samplers, count(0, len(targets))):
            own += samplers[first : first + len(targets)]
        self._targets += targets

    def _accessors(self, rows: Array, starts: Array, bounded: bool) -> list[int]:
        """An accessor for each run of rows. Equal runs share one, so aliases and held poses cost little."""
        data, stride = rows.tobytes(), rows.shape[1] * rows.itemsize
        numbers: dict[bytes, int] = {}
        first = self._document.add("accessors")
        chosen = [
            numbers.setdefault(data[start:end], first + len(numbers))
            for start, end in pairwise((starts * stride).tolist())
        ]
        packed = b"".join(numbers)
        view, (component, element) = self._document.add_view(packed), layout(rows).values()
        lengths = np.fromiter(map(len, numbers), np.intp, len(numbers))
        ends = lengths.cumsum()
        accessors = [
            {"bufferView": view, "byteOffset": offset, "count": keys, "componentType": component, "type": element}
            for offset, keys in zip((ends - lengths).tolist(), (lengths // stride).tolist(), strict=True)
        ]
        if bounded:
            lasts = np.frombuffer(packed, rows.dtype)[ends // stride - 1].tolist()
            for accessor, last in zip(accessors, lasts, strict=True):
                accessor["min"], accessor["max"] = (0,), (last,)
        self._document.add("accessors", *accessors)
        return chosen
