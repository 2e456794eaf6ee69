"""A surface as passes of render states and texture-stage states."""

from math import ceil

from oldbones.animate.appearance import UNFADED
from oldbones.d3d.caps import Caps
from oldbones.d3d.planning import Blending
from oldbones.d3d.states import RenderState, StageState
from oldbones.errors import OldbonesError
from oldbones.export.d3d8 import records
from oldbones.export.d3d8.buffers import Layout
from oldbones.export.d3d8.passes import Layer, Recipe, find_recipe
from oldbones.export.d3d8.shaders import Mapping, Shaders
from oldbones.export.d3d8.stages import TEXTURE_FACTOR, Step
from oldbones.export.d3d8.textures import Textures
from oldbones.model import Blend, Coordinates, Material, Model
from oldbones.model.material import Factor
from oldbones.model.surfaces import Surface
from oldbones.notices import Kind

_EQUAL, _LESS_EQUAL, _GREATER_EQUAL, _ALWAYS = 3, 4, 7, 8  # D3DCMPFUNC
_CULL_NONE, _CULL_CCW = 1, 3
_WRAP, _CLAMP = 1, 3
_POINT, _LINEAR = 1, 2  # D3DTEXTUREFILTERTYPE
_FROM_NORMAL, _COUNT2 = 0x10000, 2  # D3DTSS_TCI_CAMERASPACENORMAL, D3DTTFF_COUNT2


class Materials:
    def __init__(self, model: Model, caps: Caps, blending: Blending, shaders: Shaders, textures: Textures) -> None:
        self._model, self._caps, self._blending = model, caps, blending
        self._shaders, self._textures = shaders, textures

    def batch(self, surface: Surface, part: int, layout: Layout) -> records.Batch:
        material, batch = surface.material, surface.batch
        is_faint = material.diffuse[3] < UNFADED
        faded = max(material.blend, Blend.ALPHA)
        blend = faded if is_faint or batch.transparent else material.blend
        is_solid = surface.always_opaque and not is_faint
        passes = self._passes(surface, Blend.OPAQUE if is_solid else blend, layout)
        changes = bool(material.opacities) and (is_solid or blend is not faded)
        if layout.has_color and (material.tint is not None or material.opacities) and not self._uses_shaders:
            self._warn("fixed function cannot tint or fade vertex colours, so they stay as they are")
        return records.Batch(
            name=material.name,
            combiner=material.combiner.name,
            part=part,
            layer=batch.layer,
            transparent=is_faint or (batch.transparent and not (is_solid and not batch.layer and material.depth_write)),
            writes_depth=material.depth_write,
            priority=batch.priority,
            sort_shift=0 if self._model.sort_by_priority else batch.sort_shift,
            lit=material.lit,
            diffuse=(1.0,) * 4 if layout.has_color else material.diffuse,
            emissive=material.emissive,
            tint=material.tint,
            opacities=list(material.opacities),
            passes=passes,
            faded_passes=self._passes(surface, faded, layout, fading=True) if changes else [],
        )

    @property
    def _uses_shaders(self) -> bool:
        return self._blending is Blending.SHADER

    def _passes(self, surface: Surface, blend: Blend, layout: Layout, fading: bool = False) -> list[records.Pass]:
        material = surface.material
        recipe = find_recipe(material.combiner, blend, self._caps)
        if recipe is None:
            raise OldbonesError(f"{self._caps.name}: TextureOpCaps has too few operations to draw anything")
        self._report(recipe, material, fading)
        cutoff = 0.0 if blend is Blend.OPAQUE else material.alpha_cutoff()
        passes = []
        for number, layer in enumerate(recipe.layers):
            stages = [self._stage(surface, step, index) for index, step in enumerate(layer.steps)]
            used = (stage for stage in stages if stage.texture is not None)
            mappings = tuple(Mapping(Coordinates(stage.coordinates), stage.transform is not None) for stage in used)
            shader = self._shaders.number(layout, mappings) if self._uses_shaders else None
            reference = 0 if number else ceil(round(255 * cutoff, 3))
            states = _depth_states(material, is_first=not number) | _blend_states(layer, reference)
            states |= {} if self._uses_shaders else self._fixed_function_states(material, layout)
            passes.append(records.Pass(shader, reference, material.blend is Blend.ALPHA_KEY, states, stages))
        return passes

    def _fixed_function_states(self, material: Material, layout: Layout) -> dict[RenderState, int]:
        return {
            RenderState.INDEXEDVERTEXBLENDENABLE: layout.index_type is not None,
            RenderState.NORMALIZENORMALS: True,
            RenderState.LIGHTING: material.lit or not layout.has_color,  # an unlit colour is given as emissive
            RenderState.COLORVERTEX: layout.has_color,
            RenderState.DIFFUSEMATERIALSOURCE: layout.has_color,
            RenderState.AMBIENTMATERIALSOURCE: layout.has_color,
        }

    def _stage(self, surface: Surface, step: Step, index: int) -> records.Stage:
        color = StageState.COLOROP, StageState.COLORARG1, StageState.COLORARG2
        alpha = StageState.ALPHAOP, StageState.ALPHAARG1, StageState.ALPHAARG2
        states: dict[StageState, int] = dict(zip(color + alpha, step.color + step.alpha, strict=True))
        states |= {StageState.TEXCOORDINDEX: index, StageState.TEXTURETRANSFORMFLAGS: 0}
        if step.texture is None:
            return records.Stage(None, Coordinates.UV0, None, states)
        stage, sampler = surface.material.stages[step.texture], surface.samplers[step.texture]
        is_sphere = stage.coordinates is Coordinates.SPHERE
        transform = None if is_sphere else stage.transform
        states[StageState.ADDRESSU] = _WRAP if sampler.repeat_u else _CLAMP
        states[StageState.ADDRESSV] = _WRAP if sampler.repeat_v else _CLAMP
        states[StageState.MAGFILTER] = _LINEAR if sampler.smooth else _POINT
        states[StageState.MINFILTER] = states[StageState.MIPFILTER] = _LINEAR
        if not self._uses_shaders:
            states[StageState.TEXCOORDINDEX] = _FROM_NORMAL | index if is_sphere else int(stage.coordinates)
            states[StageState.TEXTURETRANSFORMFLAGS] = _COUNT2 if is_sphere or transform is not None else 0
            if is_sphere:
                self._warn("fixed function has no sphere map: the normal stands in, as seen from far away")
        texture = None if stage.texture is None else self._model.textures[stage.texture]
        name = texture.name if texture and texture.image else ""
        return records.Stage(self._textures.number(sampler.image, name), stage.coordinates, transform, states)

    def _report(self, recipe: Recipe, material: Material, fading: bool) -> None:
        name, when = material.combiner.name, " while it fades" * fading
        if recipe.left_out:
            stages = ", ".join(map(str, sorted(recipe.left_out)))
            self._warn(f"{name} does not fit the device's stages{when}, even in passes: texture {stages} is left out")
        elif not (recipe.exact or fading):
            self._warn(f"{name} differs where it drives a colour past white, since each stage and pass clamps")

    def _warn(self, message: str) -> None:
        self._model.warnings.add(Kind.APPROXIMATED, message)


def _depth_states(material: Material, is_first: bool) -> dict[RenderState, int]:
    """Later passes go only where the first did, which keeps them inside a cut-out."""
    first_test = _LESS_EQUAL if material.depth_test else _ALWAYS
    return {
        RenderState.CULLMODE: _CULL_NONE if material.two_sided else _CULL_CCW,
        RenderState.ZENABLE: True,
        RenderState.ZFUNC: _EQUAL if material.depth_write and not is_first else first_test,
        RenderState.ZWRITEENABLE: material.depth_write and is_first,
    }


def _blend_states(layer: Layer, alpha_reference: int) -> dict[RenderState, int]:
    return {
        RenderState.ALPHATESTENABLE: alpha_reference > 0,
        RenderState.ALPHAFUNC: _GREATER_EQUAL,
        RenderState.ALPHABLENDENABLE: (layer.source, layer.destination) != (Factor.ONE, Factor.ZERO),
        RenderState.SRCBLEND: layer.source,
        RenderState.DESTBLEND: layer.destination,
        RenderState.TEXTUREFACTOR: TEXTURE_FACTOR,
    }
