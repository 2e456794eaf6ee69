"""The file's animations. Each has the same channels, so that none inherits a pose from the one played before it."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import orjson

from oldbones.arrays import Array
from oldbones.export.gltf.curves import Curves
from oldbones.export.gltf.document import Document, Json, layout, plain_text
from oldbones.model import Animation

# A character has tens of thousands of samplers and accessors, so they are written as text, with no dict for each.
_SAMPLERS = '{"input":%d,"output":%d}', '{"input":%d,"output":%d,"interpolation":"STEP"}'
_ACCESSOR = '{"bufferView":%d,"componentType":%d,"type":"%s","byteOffset":%%d,"count":%%d%s}'
_BOUNDS = ',"min":[0],"max":[%r]'


class Animations:
    def __init__(self, document: Document, clips: Sequence[Animation]) -> None:
        self._document, self._clips = document, clips
        self._targets: list[Json] = []
        self._samplers = [np.zeros((len(clips), 0, 3), np.intp)]  # by clip and target: input, output, whether it steps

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
        for clip, rows in zip(self._clips, np.concatenate(self._samplers, axis=1), strict=True):
            template = ",".join([_SAMPLERS[steps] for steps in rows[:, 2].tolist()])
            samplers = orjson.Fragment(f"[{template}]" % tuple(rows[:, :2].ravel().tolist()))
            extras = {"loops": clip.loops, "blend_time": clip.blend_time, **clip.details}
            animation = {"name": plain_text(clip.name), "channels": channels, "samplers": samplers, "extras": extras}
            self._document.add("animations", animation)

    def _add(self, targets: list[Json], curves: Curves) -> None:
        inputs = self._accessors(curves.times[:, None], curves.starts, bounded=True)
        outputs = self._accessors(curves.values, curves.starts, bounded=False)
        self._samplers.append(np.column_stack([inputs, outputs, curves.stepped]).reshape(len(self._clips), -1, 3))
        self._targets += targets

    def _accessors(self, rows: Array, starts: Array, bounded: bool) -> Array:
        """An accessor for each run of rows. Equal runs share one, so aliases and held poses cost little."""
        data, stride = rows.tobytes(), rows.shape[1] * rows.itemsize
        edges = (starts * stride).tolist()
        numbers: dict[bytes, int] = {}
        chosen = [numbers.setdefault(data[start:end], len(numbers)) for start, end in pairwise(edges)]
        packed, lengths = b"".join(numbers), np.fromiter(map(len, numbers), np.intp, len(numbers))
        ends = lengths.cumsum()
        columns = [ends - lengths, lengths // stride]
        if bounded:
            columns.append(np.frombuffer(packed, rows.dtype)[ends // stride - 1])
        template = _ACCESSOR % (self._document.add_view(packed), *layout(rows).values(), _BOUNDS * bounded)
        return np.fromiter(chosen, np.intp, len(chosen)) + self._document.add_table("accessors", template, columns)
