"""Pipelines and their layouts, each made once for a device."""

from functools import cache
from typing import Any, NamedTuple

import wgpu

from oldbones.model import Blend
from oldbones.model.material import Factor
from oldbones.rendering.draw_list import Draw
from oldbones.rendering.gpu.records import VERTEX_LAYOUT
from oldbones.rendering.gpu.shaders import Variant, surface_source, wgsl_file

COLOR_FORMAT = "rgba8unorm"  # not sRGB: the client blends stored values
DEPTH_FORMAT = "depth32float"

_FACTORS = {
    Factor.ZERO: "zero",
    Factor.ONE: "one",
    Factor.SOURCE_COLOR: "src",
    Factor.SOURCE_ALPHA: "src-alpha",
    Factor.INVERSE_SOURCE_ALPHA: "one-minus-src-alpha",
    Factor.DESTINATION_COLOR: "dst",
}
_STORAGE = {"visibility": wgpu.ShaderStage.VERTEX, "buffer": {"type": "read-only-storage"}}
_EACH_DRAW = {
    "visibility": wgpu.ShaderStage.VERTEX | wgpu.ShaderStage.FRAGMENT,
    "buffer": {"type": "uniform", "has_dynamic_offset": True},
}
_TEXTURE = {"visibility": wgpu.ShaderStage.FRAGMENT, "texture": {"sample_type": "float"}}
_SAMPLER = {"visibility": wgpu.ShaderStage.FRAGMENT, "sampler": {"type": "filtering"}}


class State(NamedTuple):
    """All that a pipeline is specialised on."""

    variant: Variant
    blend: Blend
    two_sided: bool
    depth_test: bool
    depth_write: bool
    depth_only: bool
    smooth_cutout: bool

    @staticmethod
    def of(draw: Draw, has_fog: bool, later_influences: int) -> State:
        material = draw.surface.material
        variant = Variant(
            material.combiner,
            tuple(stage.coordinates for stage in material.stages),
            tuple(sampler.smooth for sampler in draw.surface.samplers),
            material.lit,
            material.fogged and has_fog,
            bool(draw.alpha_cutoff > 0),
            _replaces(draw.blend),
            later_influences,
        )
        flags = material.two_sided, material.depth_test, material.depth_write
        return State(variant, draw.blend, *flags, draw.depth_only, draw.smooth_cutout)


@cache
def surface_pipeline(device: wgpu.GPUDevice, state: State, samples: int) -> wgpu.GPURenderPipeline:
    module = _surface_module(device, state.variant)
    groups = [frame_layout(device), mesh_layout(device), textures_layout(device, len(state.variant.coordinates))]
    # wgpu cannot translate a sample mask into GLSL, so there a cut-out is tested once a pixel.
    has_mask = samples > 1 and device.adapter.info["backend_type"] != "OpenGL"
    entry_point = "shade_cutout" if state.smooth_cutout and has_mask else "shade_fragment"
    target = {
        "format": COLOR_FORMAT,
        "blend": None if state.depth_only or _replaces(state.blend) else _blending(state.blend),
        "write_mask": 0 if state.depth_only else wgpu.ColorWrite.ALL,
    }
    return device.create_render_pipeline(
        layout=device.create_pipeline_layout(bind_group_layouts=groups),
        vertex={"module": module, "buffers": [VERTEX_LAYOUT]},
        primitive={"front_face": "ccw", "cull_mode": "none" if state.two_sided else "back"},
        depth_stencil={
            "format": DEPTH_FORMAT,
            "depth_write_enabled": state.depth_write,
            "depth_compare": "greater-equal" if state.depth_test else "always",
        },
        multisample={"count": samples},
        fragment={"module": module, "entry_point": entry_point, "targets": [target]},
    )


@cache
def finishing_pipeline(device: wgpu.GPUDevice, halves: bool) -> wgpu.GPURenderPipeline:
    module = device.create_shader_module(code=wgsl_file("finish"))
    entry_point = "half_size" if halves else "same_size"
    return device.create_render_pipeline(
        layout=device.create_pipeline_layout(bind_group_layouts=[textures_layout(device, 1)]),
        vertex={"module": module},
        fragment={"module": module, "entry_point": entry_point, "targets": [{"format": COLOR_FORMAT}]},
    )


@cache
def frame_layout(device: wgpu.GPUDevice) -> wgpu.GPUBindGroupLayout:
    return _layout(device, [_STORAGE, _STORAGE, _EACH_DRAW])


@cache
def mesh_layout(device: wgpu.GPUDevice) -> wgpu.GPUBindGroupLayout:
    return _layout(device, [_STORAGE])


@cache
def textures_layout(device: wgpu.GPUDevice, stages: int) -> wgpu.GPUBindGroupLayout:
    return _layout(device, [_TEXTURE, _SAMPLER] * stages)


def bind_group(device: wgpu.GPUDevice, layout: wgpu.GPUBindGroupLayout, resources: list[Any]) -> wgpu.GPUBindGroup:
    entries = [{"binding": binding, "resource": resource} for binding, resource in enumerate(resources)]
    return device.create_bind_group(layout=layout, entries=entries)


def _layout(device: wgpu.GPUDevice, entries: list[dict[str, Any]]) -> wgpu.GPUBindGroupLayout:
    numbered = [{"binding": binding, **entry} for binding, entry in enumerate(entries)]
    return device.create_bind_group_layout(entries=numbered)


@cache
def _surface_module(device: wgpu.GPUDevice, variant: Variant) -> wgpu.GPUShaderModule:
    return device.create_shader_module(label=variant.combiner.name, code=surface_source(variant))


def _replaces(blend: Blend) -> bool:
    return blend.state[:2] == (Factor.ONE, Factor.ZERO)


def _blending(blend: Blend) -> dict[str, dict[str, str]]:
    source, destination, covers = blend.state
    coverage = (Factor.ONE, Factor.INVERSE_SOURCE_ALPHA) if covers else (Factor.ZERO, Factor.ONE)
    return {"color": _sum_of(source, destination), "alpha": _sum_of(*coverage)}


def _sum_of(source: Factor, destination: Factor) -> dict[str, str]:
    return {"operation": "add", "src_factor": _FACTORS[source], "dst_factor": _FACTORS[destination]}
