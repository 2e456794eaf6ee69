"""Recording a frame's draws as a bundle, which is replayed for as long as only the constants change."""

from typing import NamedTuple

import wgpu

from oldbones.rendering.gpu.meshes import DeviceMesh
from oldbones.rendering.gpu.pipelines import COLOR_FORMAT, DEPTH_FORMAT
from oldbones.rendering.gpu.records import DRAW


class Command(NamedTuple):
    pipeline: wgpu.GPURenderPipeline
    constants: wgpu.GPUBindGroup
    mesh: DeviceMesh
    textures: wgpu.GPUBindGroup
    triangles: slice


def record(device: wgpu.GPUDevice, commands: list[Command], samples: int) -> wgpu.GPURenderBundle:
    """Command i reads the constants of draw i."""
    encoder = device.create_render_bundle_encoder(
        color_formats=[COLOR_FORMAT], depth_stencil_format=DEPTH_FORMAT, sample_count=samples
    )
    last = None
    for index, command in enumerate(commands):
        pipeline, constants, mesh, textures, triangles = command
        if not last or pipeline is not last.pipeline:
            encoder.set_pipeline(pipeline)
        encoder.set_bind_group(0, constants, [index * DRAW.itemsize])
        if not last or mesh is not last.mesh:
            encoder.set_bind_group(1, mesh.group)
            encoder.set_vertex_buffer(0, mesh.buffer, 0, mesh.triangles_offset)
            encoder.set_index_buffer(mesh.buffer, "uint32", mesh.triangles_offset)
        if not last or textures is not last.textures:
            encoder.set_bind_group(2, textures)
        encoder.draw_indexed(3 * (triangles.stop - triangles.start), 1, 3 * triangles.start)
        last = command
    return encoder.finish()
