"""Material objects. A .x file holds no render states, so these are the ones that its usual players set."""

import re
from functools import cached_property
from typing import NamedTuple

from oldbones.formats.x.document import Document, Node
from oldbones.formats.x.fields import Fields
from oldbones.formats.x.kernels.tree import Template
from oldbones.formats.x.textures import IMAGE_SUFFIXES, Textures
from oldbones.model import COMBINERS, Blend, Coordinates, Material, Stage
from oldbones.notices import Kind

# MikuMikuDance writes `base.bmp*shine.sph`: a sphere map that is multiplied, or with .spa, added.
_SPHERE_COMBINERS = {".sph": "Mod_Opaque", ".spa": "Mod_AddNA"}
_NOT_A_COLOR_MAP = re.compile("norm|bump|spec|env|cube|refl|height|gloss|light|shadow", re.IGNORECASE)
_PLAIN_GREY = 0.8
_TWO_SIDED_ALPHA = 0.9985  # MikuMikuDance culls only at an alpha of 1, so artists write 0.999 to show both sides
_DEFAULT_NUMBERS = [1.0, 1.0, 1.0, 1.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0]


class Traits(NamedTuple):
    """What a mesh has that bears on its materials."""

    has_uvs: bool
    has_colors: bool
    has_alpha: bool
    is_lone_sheet: bool  # the whole model is flat, and would vanish when seen from behind


class Materials:
    def __init__(self, document: Document, textures: Textures) -> None:
        self._document, self._textures = document, textures
        self._made: dict[tuple[Node | None, Traits], Material] = {}

    def get(self, node: Node | None, traits: Traits) -> Material:
        if (node, traits) not in self._made:
            self._made[node, traits] = self._read(node, traits)
        return self._made[node, traits]

    def _read(self, node: Node | None, traits: Traits) -> Material:
        numbers = self._numbers(node) if node else _DEFAULT_NUMBERS
        red, green, blue, alpha = map(_saturate, numbers[:4])
        specular, emissive = _color(numbers[5:8]), _color(numbers[8:])
        combiner, stages = self._stages(self._texture_name(node).replace("\\\\", "\\") if node else "", traits)
        base = stages[0].texture if stages else None
        if node and base is not None and not any((red, green, blue, *emissive)):
            self._document.warn(Kind.GUESSED, node, "is black, which would hide its texture, so it is drawn white")
            red = green = blue = 1.0
        if traits.has_colors:  # Direct3D lights a vertex's colour in place of the material's
            red = green = blue = 1.0
        elif not node and base is None:
            red = green = blue = _PLAIN_GREY
        if not alpha and self._alpha_is_unused:
            alpha = 1.0
        blends = alpha < 1 or traits.has_alpha or (base is not None and self._textures.may_have_alpha(base))
        return Material(
            COMBINERS[combiner],
            stages,
            Blend.ALPHA if blends else Blend.OPAQUE,
            name=self._document.name(node) if node else "",
            two_sided=traits.is_lone_sheet or _TWO_SIDED_ALPHA <= alpha < 1,
            diffuse=(red, green, blue, alpha),
            specular=specular,
            emissive=emissive,
            specular_power=max(numbers[4], 0.0),
            blend_is_guessed=blends,
        )

    def _numbers(self, node: Node) -> list[float]:
        """Diffuse RGBA, power, specular RGB, emissive RGB."""
        numbers: list[float] = Fields(self._document, node).rest().tolist()
        if len(numbers) == len(_DEFAULT_NUMBERS) + 2:  # some exporters give every colour an alpha
            return numbers[:8] + numbers[9:12]
        if len(numbers) != len(_DEFAULT_NUMBERS):
            self._document.warn(Kind.REPAIRED, node, f"has {len(numbers):,} numbers, not {len(_DEFAULT_NUMBERS)}")
        return numbers[: len(_DEFAULT_NUMBERS)] + _DEFAULT_NUMBERS[len(numbers) :]

    @cached_property
    def _alpha_is_unused(self) -> bool:
        """Games that never blend let their exporters write an alpha of 0 throughout."""
        nodes = self._document.every(Template.MATERIAL)
        unused = all(self._numbers(node)[3] <= 0 for node in nodes)
        if unused:
            self._document.warn(Kind.GUESSED, nodes[0], "every material has an alpha of 0, which is taken to be unused")
        return unused

    def _texture_name(self, node: Node) -> str:
        for file_name in self._document.members(node, Template.TEXTURE_FILENAME):
            if name := " ".join(self._document.strings(file_name)).strip():
                return name
        for effect in self._document.members(node, Template.EFFECT_INSTANCE):
            for parameter in self._document.members(effect, Template.EFFECT_PARAM_STRING):
                role, name = [*self._document.strings(parameter), ""][:2]
                if name.casefold().endswith(IMAGE_SUFFIXES) and not _NOT_A_COLOR_MAP.search(role):
                    return name
        return ""

    def _stages(self, file_names: str, traits: Traits) -> tuple[str, tuple[Stage, ...]]:
        names = [name for name in file_names.split("*") if name]
        spheres = [name for name in names if name[-4:].casefold() in _SPHERE_COMBINERS]
        plain = [name for name in names if name not in spheres]
        base = self._textures.named(plain[0]) if plain else self._textures.spare() if traits.has_uvs else None
        if spheres:
            shine = Stage(self._textures.named(spheres[0]), Coordinates.SPHERE)
            return _SPHERE_COMBINERS[spheres[0][-4:].casefold()], (Stage(base), shine)
        return ("Diffuse", ()) if base is None else ("Mod", (Stage(base),))


def _saturate(number: float) -> float:
    return 0.0 if number <= 0 else 1.0 if number > 1 else number


def _color(numbers: list[float]) -> tuple[float, float, float]:
    red, green, blue = map(_saturate, numbers)
    return red, green, blue
