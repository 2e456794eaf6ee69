"""A glTF material for each distinct look, with the exact Direct3D state in its extras."""

from typing import NamedTuple

import numpy as np

from oldbones.arrays import Array
from oldbones.export.colors import to_linear
from oldbones.export.gltf.document import Document, Json, plain_text
from oldbones.export.gltf.matrices import finite
from oldbones.export.gltf.textures import Textures
from oldbones.export.looks import Look, Mode
from oldbones.model import Image, Material, Model
from oldbones.model.formula import Formula

TRANSFORM = "KHR_texture_transform"
_MATTE = 0.9


class Written(NamedTuple):
    number: int
    texture_pointers: list[str]  # to each of its references to a texture


def add_material(document: Document, textures: Textures, model: Model, look: Look) -> Written:
    material, paint = look.material, look.paint
    pbr: Json = {"baseColorFactor": linear_factors(look, look.color[None])[0]}
    pbr |= {"metallicFactor": 0.0, "roughnessFactor": _roughness(material)}
    written: Json = {"name": plain_text(look.name), "pbrMetallicRoughness": pbr, "alphaMode": look.mode.name}
    slots: list[str] = []

    def attach(owner: Json, slot: str, image: Image, suffix: str = "") -> None:
        index = textures.index(look.sampler._replace(image=image), look.name + suffix)
        owner[slot] = {"index": index, "texCoord": int(look.coordinates)}
        if look.stage.transform is not None:
            parts = {name: values[0] for name, values in transform_parts(look.uv_matrix[None]).items()}
            document.extend(owner[slot], TRANSFORM, parts | {"rotation": parts["rotation"][0]})
        slots.append(f"pbrMetallicRoughness/{slot}" if owner is pbr else slot)

    if look.is_textured:
        attach(pbr, "baseColorTexture", paint.base)
    if look.is_lit:
        if paint.shine and look.is_textured:
            pbr |= {"metallicFactor": 1.0, "roughnessFactor": 1.0}
            attach(pbr, "metallicRoughnessTexture", paint.shine, "_shine")
        elif paint.shine:
            pbr["roughnessFactor"], pbr["metallicFactor"] = (paint.shine.pixels[0, 0, 1:3] / 255).tolist()
        if glow := paint.glow or (paint.base if any(material.emissive) else None):
            strength = np.ones(3) if paint.glow else np.clip(material.emissive, 0, 1)
            written["emissiveFactor"] = finite(
                to_linear(strength * (1 if look.is_textured else glow.pixels[0, 0, :3] / 255))
            )
            if look.is_textured:
                attach(written, "emissiveTexture", glow, "_glow")
    else:
        document.extend(written, "KHR_materials_unlit", {})
    if look.mode is Mode.MASK:
        written["alphaCutoff"] = look.cutoff
    if material.two_sided:
        written["doubleSided"] = True
    index = document.add("materials", written | {"extras": _exact_state(model, material)})
    return Written(index, [f"/materials/{index}/{slot}" for slot in slots])


def linear_factors(look: Look, colors: Array) -> Array:
    """(T, 4) values of baseColorFactor, from the batch's colours."""
    factors = look.factors(colors)
    factors[:, :3] = to_linear(factors[:, :3])
    return finite(factors)


def transform_parts(matrices: Array) -> dict[str, Array]:
    """KHR_texture_transform's properties, each (T, C), from (T, 2, 3). It turns from +v toward +u."""
    (a, b, _), (c, d, _) = finite(matrices).astype(np.float64).transpose(1, 2, 0)
    # A half turn is taken as a negative scale, so that a scale which passes through zero does not spin.
    angles = np.where((a == 0) & (c == 0), np.arctan2(b, d), np.arctan2(-c, a))
    angles = np.unwrap(angles, period=np.pi)
    sine, cosine = np.sin(angles), np.cos(angles)
    scales = np.stack([a * cosine - c * sine, b * sine + d * cosine], axis=1)
    return {"offset": finite(matrices[:, :, 2]), "rotation": finite(angles[:, None]), "scale": finite(scales)}


def _roughness(material: Material) -> float:
    """The usual match between a Blinn-Phong exponent and a microfacet lobe, weakened for a dim highlight."""
    if not material.specular_power:
        return _MATTE
    glossy = float((2 / (material.specular_power + 2)) ** 0.25)
    return round(_MATTE + (glossy - _MATTE) * min(max(material.specular), 1.0), 3)


def _exact_state(model: Model, material: Material) -> Json:
    textures = [None if stage.texture is None else model.textures[stage.texture] for stage in material.stages]
    stages = [
        {"coordinates": stage.coordinates.name.lower(), "transform": stage.transform}
        | ({"texture": plain_text(texture.name), "slot": texture.slot} if texture else {})
        for stage, texture in zip(material.stages, textures, strict=True)
    ]
    combiner, state = material.combiner, material.blend.state
    return {
        "combiner": combiner.name,
        "combiner_rgb": _spelled(combiner.rgb),
        "combiner_alpha": _spelled(combiner.alpha),
        "stages": stages,
        "blend": material.blend.name.lower(),
        "blend_factors": [state.source.name.lower(), state.destination.name.lower()],
        **{flag: bool(getattr(material, flag)) for flag in ("lit", "fogged", "depth_test", "depth_write")},
    }


def _spelled(formula: Formula) -> str:
    """Such as "2*v*a*b + v_alpha"."""
    terms = [
        [f"{scale:g}"] * (scale != 1 or not factors) + [factor.name.lower() for factor in factors]
        for factors, scale in formula.terms
    ]
    return " + ".join(map("*".join, terms)).replace("+ -", "- ")
