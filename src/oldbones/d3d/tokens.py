"""Direct3D 8 declarations: the D3DVSD tokens of d3d8types.h, written as words or as C, and read back."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import batched, groupby

from oldbones.d3d.elements import Element, Method, Type
from oldbones.d3d.registers import MEANINGS
from oldbones.d3d.vs.listing import vector_text
from oldbones.d3d.vs.program import Vector
from oldbones.d3d.words import Words, c_array, float_words, pack
from oldbones.errors import UsageError

NOP, STREAM, STREAM_TESS, REG, SKIP = 0x00000000, 0x20000000, 0x30000000, 0x40000000, 0x50000000
TESSNORMAL, TESSUV, CONST, EXT, END = 0x60020000, 0x70010000, 0x80000000, 0xA0000000, 0xFFFFFFFF
STREAMS = 16
CONST_REGISTERS = 128  # what the token has room for
MOST_IN_A_TOKEN = 15  # DWORDs in a SKIP, or vectors in a CONST
MOST_VERTEX_BYTES = 1 << 16  # a Direct3D 9 offset has 16 bits

type _Line = tuple[Sequence[int], str]  # some tokens, and their spelling in C


def reg(register: int, kind: int) -> int:
    return REG | kind << 16 | register


def skip(dwords: int) -> int:
    return SKIP | dwords << 16


def const(first: int, count: int) -> int:
    return CONST | count << 25 | first


def tessnormal(origin: int, register: int) -> int:
    return TESSNORMAL | origin << 20 | register


@dataclass(frozen=True)
class Tokens:
    """A Direct3D 8 declaration. An element's usage plays no part in it, beyond the comments of its C source."""

    registers: Mapping[int, Element]  # what each input register reads
    constants: Mapping[int, Vector] = field(default_factory=dict)  # loaded whenever the shader is set
    sizes: Mapping[int, int] = field(default_factory=dict)  # the bytes to declare in a stream, where SKIPs end it

    def words(self) -> list[int]:
        return [word for words, _ in self._lines(named=False) for word in words]

    def __bytes__(self) -> bytes:
        return pack(self.words())

    def source(self, name: str = "declaration", named: bool = False) -> str:
        """A C array. `named` spells registers as D3DVSDE_NORMAL and the like, as suits fixed function."""
        return c_array("DWORD", name, [text for _, text in self._lines(named)])

    def _lines(self, named: bool) -> Iterator[_Line]:
        stored = {number: each for number, each in self.registers.items() if each.method is Method.DEFAULT}
        for stream in sorted({element.stream for element in stored.values()}):
            yield [STREAM | stream], f"D3DVSD_STREAM({stream}),"
            offset = 0
            for element, number in sorted((each, number) for number, each in stored.items() if each.stream == stream):
                _require_expressible(element, number, offset)
                yield from _skips(element.offset - offset)
                macro = f"D3DVSD_REG({_register_text(number, named)}, D3DVSDT_{element.type.name}),"
                yield [reg(number, element.type)], f"{macro:<52}/* {element.semantic} at {element.offset} */"
                offset = element.end
            yield from _skips(self.sizes.get(stream, offset) - offset)
        if len(stored) < len(self.registers):
            yield [STREAM_TESS], "D3DVSD_STREAM_TESS(),"
            yield from (self._generated(number, named) for number in self.registers if number not in stored)
        yield from _constant_lines(self.constants)
        yield [END], "D3DVSD_END()"

    def _generated(self, number: int, named: bool) -> _Line:
        element, target = self.registers[number], _register_text(number, named)
        if element.method is Method.UV:
            return [TESSUV | number], f"D3DVSD_TESSUV({target}),"
        for origin, other in self.registers.items():
            if element.method is Method.CROSSUV and feeds(other, element):
                macro = f"D3DVSD_TESSNORMAL({_register_text(origin, named)}, {target}),"
                return [tessnormal(origin, number)], macro
        raise UsageError(f"{element.semantic}: the tessellator makes only UV, and CROSSUV of another register")


def feeds(stored: Element, generated: Element) -> bool:
    """Whether the tessellator makes `generated` from `stored`."""
    return stored.method is Method.DEFAULT and generated.method is Method.CROSSUV and stored[:3] == generated[:3]


def read_tokens(words: Words) -> Tokens:
    """Each register gets the usage that fixed function gives it. Reading stops after END."""
    registers: dict[int, Element] = {}
    constants: dict[int, Vector] = {}
    sizes: dict[int, int] = {}
    stream = None
    while (word := words.take()) != END:
        if word & ~0xF == STREAM:
            stream = word & 0xF
            if stream in sizes:
                raise words.error(f"stream {stream} is opened twice")
            sizes[stream] = 0
        elif word & ~0xF001F == REG or word & ~0xF0000 == SKIP:
            if stream is None:
                raise words.error("REG and SKIP must follow a STREAM")
            sizes[stream] += _read_stream_data(word, words, Element(stream, sizes[stream], Type.UNUSED), registers)
            if sizes[stream] > MOST_VERTEX_BYTES:
                raise words.error(f"stream {stream} has vertices of more than {MOST_VERTEX_BYTES:,} bytes")
        elif word != NOP:
            stream = None
            _read_other(word, words, registers, constants)
    return Tokens(registers, constants, sizes)


def _read_stream_data(word: int, words: Words, place: Element, registers: dict[int, Element]) -> int:
    """Gives the bytes that the token covers."""
    number = word >> 16 & 0xF
    if word & SKIP == SKIP:
        return 4 * number
    if number > Type.SHORT4:
        raise words.error(f"Direct3D 8 has no data type {number}")
    _bind(word, words, place._replace(type=Type(number)), registers)
    return Type(number).size


def _read_other(word: int, words: Words, registers: dict[int, Element], constants: dict[int, Vector]) -> None:
    if word & ~0x1E00007F == CONST:
        first = word & 0x7F
        constants |= {first + index: words.take_vector() for index in range(word >> 25 & 0xF)}
    elif word & ~0x1F == TESSUV:
        _bind(word, words, Element(0, 0, Type.UNUSED, Method.UV), registers)
    elif word & ~0xF0001F == TESSNORMAL:
        origin = registers.get(word >> 20 & 0xF)
        if origin is None or origin.method is not Method.DEFAULT:
            raise words.error(f"TESSNORMAL reads v{word >> 20 & 0xF}, which no stream fills")
        _bind(word, words, origin._replace(method=Method.CROSSUV), registers)
    elif word >> 29 == EXT >> 29:
        raise words.error("an EXT token means something only to the driver that it was written for: remove it")
    elif word != STREAM_TESS:
        raise words.error(f"0x{word:08X} is not a D3DVSD token")


def _bind(word: int, words: Words, element: Element, registers: dict[int, Element]) -> None:
    number = word & 0x1F
    if number >= len(MEANINGS):
        raise words.error(f"there is no input register {number}")
    if number in registers:
        raise words.error(f"input register {number} is filled twice")
    usage, index = MEANINGS[number].semantic
    registers[number] = element._replace(usage=usage, usage_index=index)


def _require_expressible(element: Element, number: int, offset: int) -> None:
    in_range = element.type <= Type.SHORT4 and 0 <= element.stream < STREAMS and 0 <= number < len(MEANINGS)
    if not in_range or element.offset % 4 or element.offset < offset:
        raise UsageError(f"{element.semantic}: no tokens give this register, type, stream and offset: convert it first")


def _register_text(number: int, named: bool) -> str:
    return f"D3DVSDE_{MEANINGS[number].name}" if named else str(number)


def _skips(size: int) -> Iterator[_Line]:
    for run in batched(range(size // 4), MOST_IN_A_TOKEN, strict=False):
        yield [skip(len(run))], f"D3DVSD_SKIP({len(run)}),"


def _constant_lines(constants: Mapping[int, Vector]) -> Iterator[_Line]:
    if not all(0 <= number < CONST_REGISTERS for number in constants):
        raise UsageError(f"CONST tokens reach only c0 to c{CONST_REGISTERS - 1}")
    for _, neighbours in groupby(enumerate(sorted(constants)), lambda pair: pair[1] - pair[0]):
        for run in batched((number for _, number in neighbours), MOST_IN_A_TOKEN, strict=False):
            yield [const(run[0], len(run))], f"D3DVSD_CONST({run[0]}, {len(run)}),"
            for number in run:
                words = float_words(constants[number])
                spelled = " ".join(f"0x{word:08X}," for word in words)
                yield words, f"    {spelled} /* c{number} = {vector_text(constants[number])} */"
