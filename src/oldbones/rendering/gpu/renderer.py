"""Draws a draw list on the graphics adapter."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import product
from threading import Lock

import numpy as np
import wgpu

from oldbones import limits
from oldbones.arrays import Bytes
from oldbones.errors import OldbonesError
from oldbones.rendering.draw_list import TRANSPARENT, Draw, DrawList, Rgba
from oldbones.rendering.gpu.commands import Command, record
from oldbones.rendering.gpu.constants import Constants, Region
from oldbones.rendering.gpu.device import open_device
from oldbones.rendering.gpu.meshes import Meshes
from oldbones.rendering.gpu.pipelines import State, surface_pipeline
from oldbones.rendering.gpu.targets import Targets
from oldbones.rendering.gpu.textures import Textures

_LARGEST_REGION = 2048  # a larger picture is drawn in pieces: whole, its samples could take gigabytes


class GpuRenderer:
    """Keeps meshes and textures on the device while they live, so one serves any number of models and threads.

    supersample: draw at twice the size and scale down, in place of 4x multisampling.
    """

    def __init__(self, supersample: bool = False) -> None:
        self.device = open_device()
        self._samples = 1 if supersample else 4
        self._meshes = Meshes(self.device)
        self._textures = Textures(self.device)
        self._constants = Constants(self.device)
        self._targets: Targets | None = None
        self._recorded: list[Command] = []
        self._bundle: wgpu.GPURenderBundle | None = None
        self._lock = Lock()

    def draw(
        self, frame: DrawList, width: int, height: int, background: Rgba = TRANSPARENT, threads: int | None = None
    ) -> Bytes:
        """`threads` is there to match the CPU renderer; the driver chooses its own."""
        limits.PICTURE_SIDE.check(max(width, height), "size")
        picture = np.empty((height, width, 4), np.uint8)
        across, down = _piece_side(width), _piece_side(height)
        with self._using_device():
            targets = self._targets_of(across, down)
            for top, left in product(range(0, height, down), range(0, width, across)):
                encoder = self.device.create_command_encoder()
                view = self._encode(encoder, frame, (width, height), Region(left, top, across, down), background)
                targets.read_back(encoder, view, picture[top : top + down, left : left + across])
        return picture

    def draw_texture(self, frame: DrawList, width: int, height: int, background: Rgba) -> wgpu.GPUTextureView:
        """The same picture, left on the device with no wait. The next frame overwrites it."""
        with self._using_device():
            encoder = self.device.create_command_encoder()
            view = self._encode(encoder, frame, (width, height), Region(0, 0, width, height), background)
            self.device.queue.submit([encoder.finish()])
        return view

    @contextmanager
    def _using_device(self) -> Iterator[None]:
        with self._lock:
            try:
                yield
            except wgpu.GPUError as error:  # such as running out of its memory
                raise OldbonesError(f"the graphics adapter failed: {' '.join(str(error).split())}") from error

    def _encode(
        self, encoder: wgpu.GPUCommandEncoder, frame: DrawList, size: tuple[int, int], region: Region, background: Rgba
    ) -> wgpu.GPUTextureView:
        frame = frame._replace(draws=[draw for draw in frame.draws if draw.triangles.stop > draw.triangles.start])
        targets = self._targets_of(region.width, region.height)
        drawing = targets.begin(encoder, background)
        if frame.draws:
            self._constants.send(frame, *size, region)
            drawing.execute_bundles([self._bundle_of(frame)])
        drawing.end()
        return targets.finish(encoder, background)

    def _targets_of(self, width: int, height: int) -> Targets:
        if not self._targets or self._targets.size != (width, height):
            self._targets = Targets(self.device, width, height, self._samples)
        return self._targets

    def _bundle_of(self, frame: DrawList) -> wgpu.GPURenderBundle:
        commands = [self._command(frame, draw) for draw in frame.draws]
        if commands != self._recorded:
            self._bundle, self._recorded = record(self.device, commands, self._samples), commands
        return self._bundle

    def _command(self, frame: DrawList, draw: Draw) -> Command:
        mesh = self._meshes[frame.geometries[draw.geometry].mesh]
        state = State.of(draw, frame.lighting.fog is not None, mesh.later_influences)
        pipeline = surface_pipeline(self.device, state, self._samples)
        return Command(pipeline, self._constants.group, mesh, self._textures[draw.surface], draw.triangles)


def _piece_side(side: int) -> int:
    pieces = -(-side // _LARGEST_REGION)
    # Even, so that the 2x2 quads that choose mip levels fall where they would in the whole picture.
    return side if pieces == 1 else -(-side // (2 * pieces)) * 2
