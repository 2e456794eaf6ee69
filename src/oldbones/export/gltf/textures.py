"""Embedded PNG images, and the textures and samplers that refer to them."""

from oldbones.export.gltf.document import Document, plain_text
from oldbones.export.png import encode_still
from oldbones.model import Image
from oldbones.model.surfaces import Sampler
from oldbones.threads import in_parallel

_WRAPS = {True: 10497, False: 33071}  # repeat, or clamp to the edge
_MAGNIFIERS = {True: 9729, False: 9728}  # linear, or nearest
_TRILINEAR = 9987


class Textures:
    def __init__(self, document: Document) -> None:
        self._document = document
        self._names: dict[Image, str] = {}
        self._images: dict[Image, int] = {}
        self._samplers: dict[tuple[int, int, int], int] = {}
        self._textures: dict[Sampler, int] = {}

    def index(self, sampler: Sampler, name: str) -> int:
        self._names.setdefault(sampler.image, name)
        if sampler not in self._textures:
            source = self._images.setdefault(sampler.image, len(self._images))
            settings = _WRAPS[sampler.repeat_u], _WRAPS[sampler.repeat_v], _MAGNIFIERS[sampler.smooth]
            number = self._samplers.setdefault(settings, len(self._samplers))
            self._textures[sampler] = self._document.add("textures", {"source": source, "sampler": number})
        return self._textures[sampler]

    def finish(self, threads: int | None) -> None:
        """Encodes the images, on all cores."""
        document = self._document
        for across, down, magnifier in self._samplers:
            document.add("samplers", {"wrapS": across, "wrapT": down, "magFilter": magnifier, "minFilter": _TRILINEAR})
        files = in_parallel(lambda image: encode_still(image.pixels, threads), [*self._images], threads)
        for name, file in zip(self._names.values(), files, strict=True):
            image = {"name": plain_text(name), "mimeType": "image/png", "bufferView": document.add_view(file)}
            document.add("images", image)
