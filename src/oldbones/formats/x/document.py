"""The tree of objects in a .x file, with no meaning given to them yet.

It is a table, and an object is a column's number: a Python object for each would cost more than all the scanning.
"""

import re
from bisect import bisect
from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from oldbones import limits
from oldbones.arrays import Array
from oldbones.errors import OldbonesError
from oldbones.formats.x.encoding import Hints, choose_encoding
from oldbones.formats.x.kernels import tokens, tree
from oldbones.formats.x.kernels.tree import Template
from oldbones.formats.x.scanning import scan
from oldbones.notices import Kind, Notices

type Node = int

_CONTAINERS = (Template.FRAME, Template.MESH, Template.ANIMATION_SET)  # whose `}` may be missing at the end
_PARENTS = (
    *_CONTAINERS,
    Template.ANIMATION,
    Template.EFFECT_INSTANCE,
    Template.MATERIAL,
    Template.MESH_MATERIAL_LIST,
)
_OWNERS = {
    Template.ANIMATION_KEY: Template.ANIMATION,
    Template.FRAME_TRANSFORM_MATRIX: Template.FRAME,
    Template.MESH_MATERIAL_LIST: Template.MESH,
    Template.MESH_NORMALS: Template.MESH,
    Template.MESH_TEXTURE_COORDS: Template.MESH,
    Template.MESH_VERTEX_COLORS: Template.MESH,
    Template.SKIN_WEIGHTS: Template.MESH,
    Template.TEXTURE_FILENAME: Template.MATERIAL,
}
_IS_ASTRAY = np.array([[_OWNERS.get(own, parent) != parent for parent in Template] for own in Template])
NUMBERS_PER_OBJECT = 64  # what one costs to read
_LONGEST_QUOTE = 60
_NAMES_IN_A_WARNING = 5
_PLACED_WARNINGS = 20  # finding a line takes a pass over the file, and no one reads more


def loose(name: str) -> str:
    """Exporters often make a name fit for a heading, and leave it as it was inside a string."""
    return re.sub(r"\W", "_", name.casefold())


def some_of(names: Sequence[str]) -> str:
    listed = ", ".join(repr(name[:_LONGEST_QUOTE]) for name in names[:_NAMES_IN_A_WARNING])
    return listed if len(names) <= _NAMES_IN_A_WARNING else f"{listed} and {len(names) - _NAMES_IN_A_WARNING} more"


def _as_lists(table: Array) -> list[memoryview]:
    """Its rows, as views that are as quick to index as lists and cost nothing to make."""
    return [row.data for row in table]


class Document:
    def __init__(self, data: bytes, origin: str, hints: Hints, warnings: Notices) -> None:
        self.origin, self.warnings = origin, warnings
        self.scan = scan(data, origin, hints)
        self.numbers = self.scan.numbers
        self._data, self._is_text = self.scan.container.data, self.scan.container.is_text
        self._kinds, self._starts, self._ends, _ = _as_lists(self.scan.tokens.T)
        self._children: dict[Node, dict[int, list[Node]]] = {}
        self._indices: dict[Template, dict[object, list[Node]]] = {}
        self._warned = self._repeated = 0

        count = 1 + np.count_nonzero(self.scan.tokens[:, 0] == tokens.OPEN)
        self.table: Array = np.empty((tree.ROWS, count), np.int64)
        source = np.frombuffer(self._data, np.uint8)
        outcome = tree.build_tree(source, self.scan.tokens, self.table)
        room = np.empty(len(source) + len(self.scan.tokens) + 2 * count, np.uint8)
        texts = room[: tree.join_texts(source, self.scan.tokens, self.table, room)].tobytes()
        self._texts = texts.split(b"\0")
        self.encoding = self.scan.encoding or choose_encoding([] if texts.isascii() else self._texts, hints)
        self._encoding = "utf-8" if self._is_text else self.encoding
        self.templates, self.parents, self.after, *rows = _as_lists(self.table)
        self._headings, self._braces, self._data_ends, self.firsts, self.ends, self._strays = rows
        self._check(*outcome)
        self._report_objects_astray()
        if self.scan.not_finite:
            warnings.add(Kind.REPAIRED, f"{origin}: {self.scan.not_finite:,} numbers are not finite, and are read as 0")
        if not hints.given and self.encoding not in ("ascii", "utf_8"):
            warnings.add(Kind.GUESSED, f"{origin}: names are read as {self.encoding}; --encoding overrides that")

    def every(self, template: Template) -> list[Node]:
        nodes: list[Node] = (self.table[tree.TEMPLATE] == int(template)).nonzero()[0].tolist()
        return nodes

    def children(self, node: Node) -> Iterator[Node]:
        after = self.after
        child, stop = node + 1, after[node]
        while child < stop:
            yield child
            child = after[child]

    def members(self, node: Node, template: Template) -> list[Node]:
        """An object's children of one template, given by value or by reference."""
        if (groups := self._children.get(node)) is None:
            groups = self._children[node] = {}
            for child in self.children(node):
                groups.setdefault(self.templates[child], []).append(child)
        own = groups.get(template, [])
        if Template.REFERENCE not in groups:
            return own
        listed = sorted(own + groups[Template.REFERENCE])
        found = (child if self.templates[child] == template else self._use(child, template) for child in listed)
        return list(filter(None, found))

    def member(self, node: Node, template: Template) -> Node | None:
        members = self.members(node, template)
        return members[0] if members else None

    def find(self, reference: Node, template: Template) -> Node | None:
        """What a reference means. Of several with its name, that is the last before it, or else the first."""
        if template not in self._indices:
            index = self._indices[template] = defaultdict(list)
            for node in self.every(template):
                for key in self._keys(node):
                    index[key].append(node)
        for key in self._keys(reference):
            if found := self._indices[template].get(key):
                return found[max(bisect(found, reference) - 1, 0)]
        return None

    def repeat(self, numbers: int) -> None:
        """Count what is read again, since references could otherwise make a small file into any amount of work."""
        self._repeated += numbers
        limits.REPEATS.check(self._repeated - len(self.numbers), self.origin)

    def name(self, node: Node) -> str:
        """An object's own, or the one that a reference gives."""
        name = self._texts[2 * node]
        if len(name) > limits.NAME_BYTES.most:
            limits.NAME_BYTES.check(len(name), self._place(self._headings[node]))
        return name.decode(self._encoding, "replace")

    def strings(self, node: Node) -> list[str]:
        """Those among its data. With none, there is one that is empty."""
        texts = self._texts[2 * node + 1][: limits.NAME_BYTES.most]  # a longer one is prose or code, and names nothing
        return texts.decode(self._encoding, "replace").split(chr(tree.BETWEEN_STRINGS))

    def require_numbers(self, node: Node) -> None:
        if (stray := self._strays[node]) >= 0:
            raise self.error(node, f"{some_of([self._word(stray)])} is not a number", self._starts[stray])

    def error(self, node: Node, cause: str, offset: int | None = None) -> OldbonesError:
        if self.scan.may_have_decimal_commas():
            cause += "; the file seems to have decimal commas, which must be points"
        return OldbonesError(self._message(node, cause, offset))

    def _message(self, node: Node, cause: str, offset: int | None) -> str:
        place = self.scan.place(self._starts[self._headings[node]] if offset is None else offset)
        is_headed = self._headings[node] < self._braces[node]
        words = f"{self._word(self._headings[node])} {self.name(node)}".split() if is_headed else []
        return ": ".join(filter(None, (self.origin, place, " ".join(words)[:_LONGEST_QUOTE], cause)))

    def warn(self, kind: Kind, node: Node, cause: str, offset: int | None = None) -> None:
        self._warned += 1
        if self._warned <= _PLACED_WARNINGS:
            self.warnings.add(kind, self._message(node, cause, offset))
        else:
            self.warnings.add(kind, f"{self.origin}: more was {kind} than is listed")

    def _use(self, reference: Node, template: Template) -> Node | None:
        if node := self.find(reference, template):
            self.repeat(self.ends[node] - self.firsts[node] + NUMBERS_PER_OBJECT * (self.after[node] - node))
        return node

    def _place(self, token: int) -> str:
        return f"{self.origin}: {self.scan.place(self._starts[token])}"

    def _word(self, token: int) -> str:
        return self._data[self._starts[token] : self._ends[token]].decode(self._encoding, "replace")

    def _keys(self, node: Node) -> Iterator[object]:
        """What an object is known by, surest first."""
        for token in range(self._braces[node] + 1, self._data_ends[node]):
            if self._kinds[token] == tokens.GUID:
                guid = self._data[self._starts[token] : self._ends[token]]
                yield guid.upper().strip() if self._is_text else guid
        if name := self.name(node):
            yield name
            yield ("loose", loose(name))

    def _check(self, unclosed: Node, depth: int, deepest: Node, spare_brace: int) -> None:
        if depth > limits.NESTING.most:
            limits.NESTING.check(depth, self._place(self._braces[deepest]))
        last, at = (self._kinds[-1], self._starts[-1]) if self._kinds else (tokens.CLOSE, 0)
        if last == tokens.UNFINISHED:
            raise self.error(unclosed, "a string is never closed" if self._is_text else "the file is cut short", at)
        if last == tokens.UNKNOWN:
            raise self.error(unclosed, f"{int.from_bytes(self._data[at : at + 2], 'little')} is not a token", at)
        if unclosed:
            self._close(unclosed, last == tokens.CLOSE and self.scan.tokens[-1, 3] == len(self.numbers))
        elif last in (tokens.WORD, tokens.SEPARATOR):
            self.warn(Kind.SKIPPED, 0, "the words at the end of the file belong to no object", at)
        if spare_brace >= 0:
            self.warn(Kind.REPAIRED, 0, "a '}' closes nothing, and is passed over", self._starts[spare_brace])

    def _report_objects_astray(self) -> None:
        """A brace in the wrong place or a misspelt heading would otherwise lose them unseen."""
        templates = self.table[tree.TEMPLATE]
        for node in _IS_ASTRAY[templates, templates.take(self.table[tree.PARENT])].nonzero()[0].tolist():
            if self.parents[node] or not self.name(node):  # otherwise it waits to be referred to
                owner = _OWNERS[self.templates[node]].name.capitalize()
                self.warn(Kind.SKIPPED, node, f"lies in no {owner}, so it is left out")

    def _close(self, unclosed: Node, ends_on_a_brace: bool) -> None:
        """Files that were edited by hand may lack their last braces. One that is missing earlier is a fault."""
        for node in range(unclosed + 1, len(self.templates)):
            parent = self.parents[node]
            if self.templates[parent] not in (Template.UNKNOWN, *_PARENTS):
                unclosed, ends_on_a_brace = parent, False
                break
        cause = "is never closed: the file is cut short, or a '}' is missing"
        if not (self._is_text and ends_on_a_brace and self.templates[unclosed] in _CONTAINERS):
            raise self.error(unclosed, cause)
        self.warn(Kind.REPAIRED, unclosed, cause)
