"""Reading an object's numbers in order, with every count checked against what is there."""

from typing import NamedTuple

import numpy as np

from oldbones.arrays import Doubles, Floats, Ints
from oldbones.errors import OldbonesError
from oldbones.formats.x.document import Document, Node
from oldbones.formats.x.kernels.faces import read_faces
from oldbones.formats.x.kernels.vertices import flip_z


class Misfit(Exception):
    """An object's numbers do not fit its template. Whoever can do without the object may carry on."""

    def __init__(self, fields: Fields, cause: str, number: int | None = None) -> None:
        self.fields, self.cause, self.number = fields, cause, number

    def located(self) -> OldbonesError:
        document = self.fields.document
        offset = None if self.number is None else document.scan.offset_of_number(self.number)
        return document.error(self.fields.node, self.cause, offset)


class Faces(NamedTuple):
    sizes: Ints
    corners: Ints  # the indices of every face, end to end
    triangle_count: int


class Fields:
    __slots__ = ("at", "document", "end", "node")

    def __init__(self, document: Document, node: Node) -> None:
        document.require_numbers(node)
        self.document, self.node = document, node
        self.at, self.end = document.firsts[node], document.ends[node]

    @property
    def left(self) -> int:
        return self.end - self.at

    def count(self, what: str) -> int:
        if self.at == self.end:
            raise Misfit(self, f"ends before {what}")
        number: float = self.document.numbers.item(self.at)
        if number < 0 or not number.is_integer():
            raise Misfit(self, f"{what} must be a whole number, not {number:.10g}", self.at)
        self.at += 1
        return int(number)

    def take(self, count: int, what: str) -> Doubles:
        if count > self.left:
            raise Misfit(self, f"needs {count:,} numbers for {what}, but has {self.left:,}")
        self.at += count
        return self.document.numbers[self.at - count : self.at]

    def rest(self) -> Doubles:
        return self.take(self.left, "the rest")

    def rows(self, width: int, what: str) -> Doubles:
        """A count, and that many rows."""
        count = self.count(f"the number of {what}")
        return self.take(count * width, f"{count:,} {what}").reshape(count, width)

    def vectors(self, what: str) -> Floats:
        """A count, and that many vectors, turned to the model's axes."""
        return right_handed(self.rows(3, what))

    def faces(self, limit: int, what: str) -> Faces:
        """A count, and that many polygons whose indices lie below `limit`."""
        count = self.count("the number of faces")
        if count > self.left:
            raise Misfit(self, f"ends before its {count:,} faces do", self.at - 1)
        numbers = self.document.numbers[self.at : self.end]
        sizes, corners = np.empty(count, np.int32), np.empty(len(numbers), np.int32)
        done, used, triangles = read_faces(numbers, limit, sizes, corners)
        if done < count and used == done + int(sizes[:done].sum()):
            raise Misfit(self, f"ends in face {done:,} of {count:,}", min(self.at + used, self.end - 1))
        if done < count:
            raise Misfit(
                self, f"face {done:,} uses {what} {numbers[used]:.10g}, but there are {limit:,}", self.at + used
            )
        self.at += used
        return Faces(sizes, corners[: used - count], triangles)


def right_handed(vectors: Doubles) -> Floats:
    turned = np.empty(vectors.shape, np.float32)
    flip_z(vectors.ravel(), turned.ravel())
    return turned
