"""Rewrites vertex buffers to a new layout."""

from collections.abc import Buffer, Mapping

import numpy as np

from oldbones import limits
from oldbones.arrays import Array, Bytes
from oldbones.d3d.buffers.layout import Move, Stream
from oldbones.d3d.buffers.routes import Recode
from oldbones.d3d.buffers.word_steps import word_steps
from oldbones.d3d.elements import Type, decode, rows, ten_bit_fields
from oldbones.errors import OldbonesError, UsageError

type Vertices = Buffer | Mapping[int, Buffer]  # one stream's bytes, or each stream's by number

_WORTH_A_KERNEL = 200_000  # vertices
_BLOCK_BYTES = 1 << 19  # so that each pass over a block finds it in the cache


def split_vertices(vertices: Vertices, strides: Mapping[int, int]) -> dict[int, Bytes]:
    """Each buffer as (V, stride) bytes. Streams may be left out."""
    if not isinstance(vertices, Mapping):
        if len(strides) > 1:
            raise UsageError(f"the declaration has the streams {list(strides)}: give each buffer with its number")
        vertices = {min(strides): vertices}
    buffers = {}
    for stream, data in vertices.items():
        if stream not in strides:
            raise UsageError(f"the declaration has no stream {stream}, only {list(strides)}")
        view = memoryview(data)
        if view.nbytes % strides[stream]:
            raise OldbonesError(
                f"the vertices of stream {stream}: {view.nbytes:,} bytes is not a whole number of "
                f"{strides[stream]}-byte vertices. If they are padded, give their size with --stride"
            )
        buffers[stream] = rows(view if view.c_contiguous else view.tobytes(), strides[stream])
    if len({len(buffer) for buffer in buffers.values()}) > 1:
        counts = ", ".join(f"{len(buffer):,} in stream {stream}" for stream, buffer in buffers.items())
        raise OldbonesError(f"the streams differ in their number of vertices ({counts}): check each --stride")
    return buffers


def repack(streams: Mapping[int, Stream], buffers: Mapping[int, Bytes]) -> dict[int, Bytes]:
    """The new streams that these buffers feed. One that needs no change is its buffer itself, not a copy."""
    repacked = {}
    for number, stream in streams.items():
        if missing := stream.sources.keys() - buffers.keys():
            if len(missing) < len(stream.sources):
                raise UsageError(f"the streams are merged, so the vertices of stream {min(missing)} are needed too")
        else:
            repacked[number] = buffers[min(stream.sources)] if stream.untouched else _rewrite(stream, buffers)
    return repacked


def _rewrite(stream: Stream, buffers: Mapping[int, Bytes]) -> Bytes:
    first = buffers[min(stream.sources)]
    limits.UNPACKED_BYTES.check(len(first) * stream.stride, "the repacked vertices")
    result = np.empty((len(first), stream.stride), np.uint8)
    done = 0
    if len(first) >= _WORTH_A_KERNEL and (steps := word_steps(stream)) is not None:
        from oldbones.d3d.buffers.word_kernel import run_steps

        done = run_steps(steps, first, result)
    count = max(_BLOCK_BYTES // stream.stride, 1)
    for start in range(done, len(first), count):
        block = slice(start, start + count)
        result[block] = first[block] if stream.in_place else 0
        for move in stream.moves:
            if not stream.in_place or move.route.recode is not Recode.COPY:
                old = _runs(buffers[move.stream][block], move.start, move.size).copy().view(np.uint8)
                new = np.ascontiguousarray(_recode(move, old)).view(np.uint8)
                _runs(result[block], move.offset, move.new_size)[:] = _runs(new, 0, move.new_size)
    return result


def _runs(vertices: Bytes, offset: int, size: int) -> Array:
    """Some bytes of each vertex as one item, which NumPy copies several times faster than a short row."""
    return vertices[:, offset : offset + size].view(f"V{size}")


def _recode(move: Move, raw: Bytes) -> Array:
    match move.route.recode:
        case Recode.COPY:
            return raw
        case Recode.FLIP:
            return np.asarray(raw.view("<u2") ^ 0x8000, "<u2")
        case Recode.SWAP:
            return raw[:, [2, 1, 0, 3]]
        case Recode.UNPACK:
            shorts = np.ones((len(raw), 4), "<i2")
            shorts[:, :3] = ten_bit_fields(raw.view(move.type.format.storage))
            return shorts
    values = decode(move.type, raw)
    if move.route.recode is Recode.FLOATS:
        return values[:, : move.route.type.components]
    if move.route.type is Type.D3DCOLOR:
        return _rounded(values[:, [2, 1, 0, 3]], 255)
    values[:, move.type.components :] = 0
    return _rounded(values, 1)


def _rounded(values: Array, scale: int) -> Bytes:
    with np.errstate(all="ignore"):
        return np.asarray(np.rint(np.nan_to_num(values * scale).clip(0, 255)), np.uint8)
