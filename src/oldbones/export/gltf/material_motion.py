"""Colour, opacity and UV animation, through KHR_animation_pointer."""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from oldbones.animate.appearance import Appearance
from oldbones.animate.sampling import Times
from oldbones.arrays import Doubles, Floats
from oldbones.export.gltf.animations import Animations
from oldbones.export.gltf.bone_motion import warn_of_global_loops
from oldbones.export.gltf.materials import TRANSFORM, Written, linear_factors, transform_parts
from oldbones.export.gltf.reel import Reel
from oldbones.export.looks import Look
from oldbones.export.selection import UV_CHANNELS
from oldbones.model import Animation, Channel, Material, Model, Stage


class Samples(NamedTuple):
    knots: Doubles  # on the reel
    values: Floats


class MaterialMotion:
    def __init__(self, model: Model, reel: Reel) -> None:
        self._model, self._reel = model, reel
        self._colors: dict[object, Samples] = {}
        self._matrices: dict[int, Samples] = {}

    def fades(self, material: Material) -> bool:
        """Whether its opacity is ever other than at the start."""
        return self._changes(Channel.OPACITY, material.opacities)

    def add(self, animations: Animations, look: Look, written: Written) -> None:
        material, stage = look.material, look.stage
        if self.fades(material) or self._changes(Channel.TINT, [material.tint]):
            knots, colors = self._sample_colors(material)
            pointer = f"/materials/{written.number}/pbrMetallicRoughness/baseColorFactor"
            self._point(animations, pointer, Samples(knots, linear_factors(look, colors)))
        moving = [channel for channel in UV_CHANNELS if self._changes(channel, [stage.transform])]
        if moving and written.texture_pointers and stage.transform is not None:
            knots, matrices = self._sample_matrices(
                stage.transform, dense=len(moving) > 1 or Channel.UV_ROTATION in moving
            )
            for name, values in transform_parts(matrices).items():
                for texture in written.texture_pointers if (values != values[0]).any() else ():
                    self._point(animations, f"{texture}/extensions/{TRANSFORM}/{name}", Samples(knots, values))

    def _point(self, animations: Animations, pointer: str, samples: Samples) -> None:
        self._reel.budget.spend(len(samples.knots))
        animations.point(pointer, self._reel.curves(*samples))

    def _changes(self, channel: Channel, tracks: Iterable[int | None]) -> bool:
        chosen = [track for track in tracks if track is not None]
        if not chosen or (bank := self._reel.bank(channel)) is None:
            return False
        if (bank.periods[:, chosen] > 0).any():
            warn_of_global_loops(self._model)
        return bool(bank.changes[chosen].any())

    def _moves(self, channel: Channel, tracks: list[int]) -> bool:
        """Within a clip, and not only from one to another."""
        bank = self._reel.bank(channel)
        return bank is not None and bool(bank.moves[:, tracks].any())

    def _sample_colors(self, material: Material) -> Samples:
        key = material.diffuse, material.tint, material.opacities
        if key not in self._colors:
            tints = [] if material.tint is None else [material.tint]
            chosen = {Channel.TINT: tints, Channel.OPACITY: [*material.opacities]}
            # Neither a product of tracks nor a colour in linear light runs straight between keys.
            fading = [track for track in material.opacities if self._moves(Channel.OPACITY, [track])]
            knots, appearance = self._sample(chosen, dense=len(fading) > 1 or self._moves(Channel.TINT, tints))
            renumbered = replace(material, tint=0 if tints else None, opacities=tuple(range(len(material.opacities))))
            self._colors[key] = Samples(knots, appearance.color(renumbered))
        return self._colors[key]

    def _sample_matrices(self, track: int, dense: bool) -> Samples:
        if track not in self._matrices:
            knots, appearance = self._sample({channel: [track] for channel in UV_CHANNELS}, dense)
            self._matrices[track] = Samples(knots, appearance.uv_matrix(Stage(None, transform=0)))
        return self._matrices[track]

    def _sample(self, chosen: dict[Channel, list[int]], dense: bool) -> tuple[Doubles, Appearance]:
        """The appearance of just these tracks, which it numbers from 0."""
        tracks = {channel: self._reel.tracks(channel, np.array(own)) for channel, own in chosen.items() if own}
        knots = self._reel.knots(tracks.values(), dense)
        return knots, Appearance.at(Animation("reel", 0.0, tracks.get), Times.exactly(knots))
