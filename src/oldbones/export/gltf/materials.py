"""A glTF material for each distinct look, with the exact Direct3D state in its extras."""

from typing import NamedTuple

import numpy as np

from oldbones.arrays import Array
from oldbones.export.colors import to_linear, to_linear_rgba
from oldbones.export.floats import finite
from oldbones.export.gltf.document import Document, Json, plain_text
from oldbones.export.gltf.textures import Textures
from oldbones.export.looks import Look, Mode
from oldbones.model import Image, Material, Model
from oldbones.model.formula import Formula

TRANSFORM = "KHR_texture_transform"
_SUFFIXES = {"metallicRoughnessTexture": "_shine", "emissiveTexture": "_glow"}


class Written(NamedTuple):
    number: int
    texture_pointers: list[str]  # to each of its references to a texture


def add_material(document: Document, textures: Textures, model: Model, look: Look) -> Written:
    material = look.material
    pbr = {"baseColorFactor": linear_factors(look, look.color[None])[0], "metallicFactor": 0.0}
    written: Json = {"name": plain_text(look.name), "pbrMetallicRoughness": pbr, "alphaMode": look.mode.name}
    images = {"pbrMetallicRoughness/baseColorTexture": look.paint.base}
    if look.is_lit:
        images |= _set_gloss(document, written, look) | _set_glow(written, look)
    else:
        document.extend(written, "KHR_materials_unlit", {})
    if look.mode is Mode.MASK:
        written["alphaCutoff"] = look.cutoff
    if material.two_sided:
        written["doubleSided"] = True
    written["extras"] = _exact_state(model, material)
    number = document.add("materials", written)
    if not look.is_textured:
        return Written(number, [])
    for path, image in images.items():
        group, _, slot = path.rpartition("/")
        (written[group] if group else written)[slot] = _reference(
            document, textures, look, image, _SUFFIXES.get(slot, "")
        )
    return Written(number, [f"/materials/{number}/{path}" for path in images])


def linear_factors(look: Look, colors: Array) -> Array:
    """(T, 4) values of baseColorFactor, from the batch's colours."""
    # Direct3D adds the emissive colour as it is stored, and clamps the sum. glTF adds its own in linear light.
    factors = to_linear_rgba(look.factors(colors + np.array([*look.material.emissive, 0])))
    if look.emission and not look.paint.glow:
        factors[:, :3] = np.maximum(factors[:, :3] - to_linear(look.emission[1]), 0)
    return factors


def _set_gloss(document: Document, written: Json, look: Look) -> dict[str, Image]:
    """Returns the texture that it needs, by its path in the material."""
    pbr, material, shine = written["pbrMetallicRoughness"], look.material, look.paint.shine
    if shine:
        pbr["roughnessFactor"], pbr["metallicFactor"] = (1, 1) if look.is_textured else shine.pixels[0, 0, 1:3] / 255
        return {"pbrMetallicRoughness/metallicRoughnessTexture": shine}
    # Without this, every dielectric has a sheen, which greys the colours of a model that was painted to have none.
    strength = min(max(*material.specular, 0.0), 1.0) if material.specular_power > 0 else 0.0
    document.extend(written, "KHR_materials_specular", {"specularFactor": strength})
    glossy = (2 / (max(material.specular_power, 0.0) + 2)) ** 0.25  # the usual match for a Blinn-Phong exponent
    pbr["roughnessFactor"] = round(1 + (glossy - 1) * strength, 3)
    return {}


def _set_glow(written: Json, look: Look) -> dict[str, Image]:
    """Likewise."""
    if not look.emission:
        return {}
    glow, color = look.emission
    written["emissiveFactor"] = finite(to_linear(color))
    return {"emissiveTexture": glow}


def _reference(document: Document, textures: Textures, look: Look, image: Image, suffix: str) -> Json:
    index = textures.index(look.sampler._replace(image=image), look.name + suffix)
    reference = {"index": index, "texCoord": int(look.coordinates)}
    if look.stage.transform is not None:
        offset, rotation, scale = (values[0] for values in transform_parts(look.uv_matrix[None]).values())
        document.extend(reference, TRANSFORM, {"offset": offset, "rotation": rotation[0], "scale": scale})
    return reference


def transform_parts(matrices: Array) -> dict[str, Array]:
    """KHR_texture_transform's properties, each (T, C), from (T, 2, 3). It turns from +v toward +u."""
    (a, b, _), (c, d, _) = finite(matrices).astype(np.float64).transpose(1, 2, 0)
    # A half turn is taken as a negative scale, so that a scale which passes through zero does not spin.
    angles = np.where((a == 0) & (c == 0), np.arctan2(b, d), np.arctan2(-c, a))
    angles = np.unwrap(angles, period=np.pi)
    sine, cosine = np.sin(angles), np.cos(angles)
    scales = np.stack([a * cosine - c * sine, b * sine + d * cosine], axis=1)
    return {"offset": finite(matrices[:, :, 2]), "rotation": finite(angles[:, None]), "scale": finite(scales)}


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
