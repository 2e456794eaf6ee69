"""Meshes on the device. Each is uploaded once, and stays for as long as its `Mesh` lives."""

from collections import defaultdict
from typing import NamedTuple
from weakref import WeakKeyDictionary, finalize

import numpy as np
import wgpu

from oldbones.arrays import Array
from oldbones.model import Mesh
from oldbones.rendering.gpu.device import check_limit
from oldbones.rendering.gpu.pipelines import bind_group, mesh_layout
from oldbones.rendering.gpu.records import FIRST_INFLUENCES, INFLUENCE, VERTEX

_SMALLEST_BUFFER = 1 << 12
_LARGEST_RECYCLED = 1 << 22
_MOST_SPARES = 64  # of each size


class DeviceMesh(NamedTuple):
    buffer: wgpu.GPUBuffer  # the vertices, then the triangles
    triangles_offset: int
    later_influences: int  # for each vertex
    group: wgpu.GPUBindGroup  # which holds those


class Meshes:
    """A dead mesh's buffer goes to the next of its size, so one that lasts a frame costs a copy and no allocation."""

    def __init__(self, device: wgpu.GPUDevice) -> None:
        self._device = device
        self._uploaded: WeakKeyDictionary[Mesh, DeviceMesh] = WeakKeyDictionary()
        self._spares: defaultdict[int, list[wgpu.GPUBuffer]] = defaultdict(list)
        self._no_influences = self._influence_group(np.zeros(1, INFLUENCE))

    def __getitem__(self, mesh: Mesh) -> DeviceMesh:
        return self._uploaded.get(mesh) or self._uploaded.setdefault(mesh, self._upload(mesh))

    def _upload(self, mesh: Mesh) -> DeviceMesh:
        offset = len(mesh.positions) * VERTEX.itemsize
        check_limit(self._device, "max-buffer-size", offset + mesh.triangles.nbytes, "a mesh's bytes")
        contents = np.zeros(offset + mesh.triangles.nbytes, np.uint8)
        _interleave(mesh, contents[:offset].view(VERTEX))
        contents[offset:].view(np.int32)[:] = mesh.triangles.ravel()
        buffer = self._lend_buffer(mesh, len(contents))
        self._device.queue.write_buffer(buffer, 0, contents)

        later = max(mesh.weights.shape[1] - FIRST_INFLUENCES, 0)
        group = self._influence_group(_later_influences(mesh)) if later else self._no_influences
        return DeviceMesh(buffer, offset, later, group)

    def _lend_buffer(self, mesh: Mesh, size: int) -> wgpu.GPUBuffer:
        usage = wgpu.BufferUsage.VERTEX | wgpu.BufferUsage.INDEX | wgpu.BufferUsage.COPY_DST
        if size > _LARGEST_RECYCLED:
            return self._device.create_buffer(size=size, usage=usage)
        size = max(1 << (size - 1).bit_length(), _SMALLEST_BUFFER)
        spares = self._spares[size]
        buffer = spares.pop() if spares else self._device.create_buffer(size=size, usage=usage)
        finalize(mesh, _keep_spare, spares, buffer)
        return buffer

    def _influence_group(self, influences: Array) -> wgpu.GPUBindGroup:
        check_limit(self._device, "max-storage-buffer-binding-size", influences.nbytes, "the bytes of a mesh's weights")
        buffer = self._device.create_buffer_with_data(data=influences.view(np.uint8), usage=wgpu.BufferUsage.STORAGE)
        return bind_group(self._device, mesh_layout(self._device), [{"buffer": buffer}])


def _keep_spare(spares: list[wgpu.GPUBuffer], buffer: wgpu.GPUBuffer) -> None:
    if len(spares) < _MOST_SPARES:
        spares.append(buffer)


def _interleave(mesh: Mesh, vertices: Array) -> None:
    vertices["position"], vertices["normal"], vertices["uvs"] = mesh.positions, mesh.normals, mesh.uvs.reshape(-1, 4)
    vertices["color"] = 1 if mesh.colors is None else mesh.colors
    slots = min(mesh.weights.shape[1], FIRST_INFLUENCES)
    vertices["weights"][:, :slots], vertices["joints"][:, :slots] = mesh.weights[:, :slots], mesh.joints[:, :slots]


def _later_influences(mesh: Mesh) -> Array:
    weights, joints = mesh.weights[:, FIRST_INFLUENCES:], mesh.joints[:, FIRST_INFLUENCES:]
    influences = np.empty(weights.size, INFLUENCE)
    influences["weight"], influences["joint"] = weights.ravel(), joints.ravel()
    return influences
