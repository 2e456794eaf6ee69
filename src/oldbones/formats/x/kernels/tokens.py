"""What both scanners make of a file: one stream of all its numbers, and a table of the other tokens.

A row of the table is (kind, first byte, end byte, numbers before it). A scanner stops when the table is full, and
resumes from the state that it keeps in a small array.
"""

from oldbones.arrays import Array
from oldbones.jit import inline

WORD, STRING, GUID, OPEN, CLOSE = range(5)
SEPARATOR = 5  # only a `;` that follows a word, which is then no part of an object's heading
UNFINISHED, UNKNOWN = 6, 7  # faults: a token that runs past the end, and one that the format does not have

# The slots of a scanner's state.
AT, NUMBERS, NAMING, NOT_FINITE = range(4)

LARGEST_FLOAT = 3.4028234e38


@inline
def emit(table: Array, rows: int, kind: int, start: int, end: int, numbers: int) -> int:
    table[rows, 0], table[rows, 1], table[rows, 2], table[rows, 3] = kind, start, end, numbers
    return rows + 1


@inline
def finite(value: float, state: Array) -> float:
    """Zero in place of what no 32-bit float can hold, counted for a warning."""
    if abs(value) <= LARGEST_FLOAT:
        return value
    state[NOT_FINITE] += 1
    return 0.0
