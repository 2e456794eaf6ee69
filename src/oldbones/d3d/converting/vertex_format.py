"""Direct3D 8 ties a shader to its declaration, so each vertex format keeps its own copy of each shader."""

from dataclasses import replace
from typing import Unpack

from oldbones.arrays import Bytes
from oldbones.d3d.buffers.layout import keeping_gaps
from oldbones.d3d.buffers.repack import Vertices, repack, split_vertices
from oldbones.d3d.converting.conversion import Conversion
from oldbones.d3d.converting.downgrade import Converter
from oldbones.d3d.converting.options import Options, OptionValues
from oldbones.d3d.reading import DeclarationLike, ShaderLike, read_declaration, read_shader
from oldbones.d3d.vs.program import Shader
from oldbones.errors import UsageError
from oldbones.notices import Kind, Notice


class VertexFormat:
    """One declaration, one set of vertex buffers, and a cache of the shaders that were converted for them."""

    def __init__(self, declaration: DeclarationLike, **options: Unpack[OptionValues]) -> None:
        if options.get("fixed_function"):
            raise UsageError("fixed function has no shaders to cache: use convert")
        self.declaration = read_declaration(declaration)
        self._converter = Converter(self.declaration, Options(**options), shared=True)
        self._streams = keeping_gaps(self._converter.routes(self.declaration.elements), self._converter.strides).streams
        self._parsed: dict[str | bytes, Shader] = {}
        self._conversions: dict[Shader, Conversion] = {}

    @property
    def strides(self) -> dict[int, int]:
        return {number: stream.stride for number, stream in self._streams.items()}

    def repack(self, vertices: Vertices) -> dict[int, Bytes]:
        """The buffers for every shader that `fits`, as (V, stride) bytes by stream."""
        return repack(self._streams, split_vertices(vertices, self._converter.strides))

    def shader(self, source: ShaderLike) -> Conversion:
        """Converted once, however it is spelled: as text, as bytecode or as a file."""
        shader = self._read(source)
        if shader not in self._conversions:
            conversion = self._converter.convert(shader)
            if not self.fits(conversion):
                message = f"{shader.origin}: needs buffers of its own, from its conversion's `repack`"
                conversion = replace(conversion, notices=(*conversion.notices, Notice(Kind.REPAIRED, message)))
            self._conversions[shader] = conversion
        return self._conversions[shader]

    def fits(self, conversion: Conversion) -> bool:
        """False where a shader had no room for its fix-ups. With `strategy="widen"`, every shader fits."""
        return conversion.streams == self._streams

    def _read(self, source: ShaderLike) -> Shader:
        if not isinstance(source, str | bytes):  # a file may have changed
            return read_shader(source)
        if source not in self._parsed:
            self._parsed[source] = read_shader(source)
        return self._parsed[source]
