"""Damage that knows its way about: typed fields, the words of a binary file, and the tokens of a text."""

import re
import struct
from collections import defaultdict
from contextlib import contextmanager
from unittest import mock

import numpy as np

from oldbones.binary import Binary

FLOATS = [0.0, -0.0, 1.0, -1.0, 0.5, 1e-45, 1e-38, 1e-20, 1e-6, 1e4, 1e9, 1e19, -1e19, 1e30, 3.4e38, -3.4e38]
FLOATS += [np.inf, -np.inf, np.nan]
INTEGERS = [*range(18), *(2**bits + step for bits in (5, 7, 8, 13, 15, 16, 24, 31, 32) for step in (-1, 0, 1))]
NUMERALS = [*map(str, INTEGERS), *map(repr, FLOATS), "-1", "-2", "1e308", "-1e308", "1e999", "1e-320", "9" * 20]
NUMERALS += ["9" * 5000, "0x" + "F" * 16, "0x", "1.#QNAN0", "-1.#IND00", "1.#INF", "1e", ".", "-", "08", "1.5f", "٣"]
STRAYS = [*"{}()[]<>\"';,#\\/*.:=-+%\0\n\r\t\x1b\x85\u2028\ufeffé²", "//", "/*", "*/", "##", "\\\n", "..", "a" * 300]
_TOKEN = re.compile(rb'-?\d[\w.+-]*|\w+|"[^"\n]*"|\s+|.', re.DOTALL)
_MOST_BYTES = 1 << 18


@contextmanager
def noting_fields(files):
    """Watches a reader, and gives each file's typed fields as {file: {field: (dtype, offsets)}}."""
    starts = {name: np.frombuffer(data, np.uint8).ctypes.data for name, data in files.items()}
    fields, array = defaultdict(dict), Binary.array

    def noted(binary, field, *arguments):
        table = array(binary, field, *arguments)
        for name, start in starts.items():
            if table.size and 0 <= table.ctypes.data - start < len(files[name]):
                for path, column in _columns(field, table):
                    steps = np.tensordot(column.strides, np.indices(column.shape), 1).ravel()
                    fields[name][path] = column.dtype, (column.ctypes.data - start + steps).tolist()
        return table

    with mock.patch.object(Binary, "array", noted):
        yield fields


def _columns(path, table):
    if table.dtype.kind in "iuf":
        yield path, table
    for name in table.dtype.names or ():
        yield from _columns(f"{path}.{name}", table[name])


def mutate(data, fields, words, chance):
    """One change. `fields` are the file's (dtype, offsets), and `words` the tokens that a text may be given."""
    roll = chance.random()
    if roll < 0.08 or len(data) < 8:
        changed = _splice(data, chance)
    elif b"\0" not in data[:64]:
        changed = _change_tokens(data, words, chance)
    elif fields and roll < 0.65:
        changed = _change_field(data, *chance.choice(fields), chance)
    else:
        changed = _change_word(data, chance)
    return bytes(changed[:_MOST_BYTES] if len(changed) > len(data) else changed)


def _splice(data, chance):
    at, other = chance.randint(0, len(data)), chance.randint(0, len(data))
    length = chance.choice((1, 1, 2, 4, 8, 16, 64))
    patch = chance.choice((b"", chance.randbytes(length), bytes(length), b"\xff" * length, data[other:][:length]))
    return data[:at] + patch + data[at + chance.choice((0, len(patch), len(patch), length, len(data))) :]


def _change_field(data, dtype, offsets, chance):
    """In one record or in all, to an edge value or to what another record has."""
    changed, size = bytearray(data), dtype.itemsize
    old = data[chance.choice(offsets) :][:size].ljust(size, b"\0")
    value = old if chance.random() < 0.1 else _value(old, dtype.kind == "f", len(data), chance)
    for at in offsets if chance.random() < 0.25 else [chance.choice(offsets)]:
        changed[at : at + size] = value
    return changed


def _change_word(data, chance):
    """What a word holds is guessed from its bits. A count and its offset may be copied together."""
    size = chance.choice((1, 2, 4, 4, 4, 8))
    reach = len(data) if chance.random() < 0.8 else min(len(data), 160)
    at, other = (chance.randrange(0, reach - size + 1, min(size, chance.choice((2, 4, 4)))) for _ in range(2))
    old = data[at : at + size]
    is_float = size == 4 and (0x30 <= old[3] & 0x7F <= 0x4F or chance.random() < 0.2)
    value = data[other : other + size] if size == 8 else _value(old, is_float, len(data), chance)
    return data[:at] + value + data[at + size :]


def _value(old, is_float, file_size, chance):
    if is_float:
        number = chance.choice(FLOATS) if chance.random() < 0.7 else chance.gauss() * 10 ** chance.uniform(-9, 30)
        return struct.pack("<f" if len(old) == 4 else "<d", number)
    number, bits = int.from_bytes(old, "little"), 8 * len(old)
    near = number + chance.choice((-16, -4, -2, -1, 1, 2, 4, 16))
    flipped = number ^ 1 << chance.randrange(bits)
    edges = chance.choices(INTEGERS, k=2)
    number = chance.choice((near, flipped, *edges, -1, chance.randrange(file_size), file_size - chance.randrange(9)))
    return (number % (1 << bits)).to_bytes(len(old), "little")


def tokens_of(text):
    return _TOKEN.findall(text)


def _change_tokens(text, words, chance):
    tokens = tokens_of(text)
    at, other = chance.randrange(len(tokens)), chance.randrange(len(tokens))
    match chance.randrange(10):
        case 0 | 1 | 2:
            numbers = [place for place, token in enumerate(tokens) if token.lstrip(b"-")[:1].isdigit()]
            numeral = chance.choice(NUMERALS[:6] if chance.random() < 0.3 else NUMERALS).encode()
            for place in chance.choices(numbers or [at], k=chance.choice((1, 1, 1, 3))):
                tokens[place] = numeral
        case 3 | 4:
            at = next((place for place in range(at, len(tokens)) if tokens[place][:1].isalpha()), at)
            alike = [word for word in words if word[:10] == tokens[at][:10] or len(word) == len(tokens[at])]
            tokens[at] = chance.choice(chance.choice((alike, alike, words)) or words or tokens)
        case 5:
            tokens[at] = tokens[at][:1] + chance.choice(STRAYS).encode() + tokens[at][1:]
        case 6:
            del tokens[at : at + chance.choice((1, 1, 2, 8))]
        case 7:
            tokens[at:at] = tokens[other : other + chance.randint(1, 8)] * chance.choice((1, 1, 2, 70, 300))
        case _:
            return _move_lines(text.splitlines(keepends=True), chance)
    return b"".join(tokens)


def _move_lines(lines, chance):
    start = chance.randrange(len(lines))
    span = slice(start, start + chance.choice((1, 1, 1, 2, 4)))
    taken = lines[span] * chance.choice((0, 1, 1, 1, 2, 20))
    if chance.random() < 0.5:
        del lines[span]
    at = chance.randint(0, len(lines))
    return b"".join([*lines[:at], *taken, *lines[at:]])
