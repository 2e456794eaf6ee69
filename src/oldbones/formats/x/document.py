"""The tree of objects in a .x file, with no meaning given to them yet."""

import re
from bisect import bisect
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from operator import attrgetter

from oldbones import limits
from oldbones.errors import OldbonesError
from oldbones.formats.x.kernels.tokens import CLOSE, GUID, OPEN, SEPARATOR, STRING, UNFINISHED, WORD
from oldbones.formats.x.scanning import Scan, scan
from oldbones.notices import Kind, Notices

REFERENCE = ""  # the kind of `{ name }`
_LONGEST_QUOTE = 60
_PLACED_WARNINGS = 20  # finding a line takes a pass over the file, and no one reads more


@dataclass(slots=True, eq=False)
class Node:
    template: str  # as it is spelled
    kind: str  # the same in lower case
    name: str
    offset: int
    first: int  # its own numbers are those from `first` up to `end`: the ones before any child
    end: int = -1
    guid: bytes = b""
    stray: tuple[str, int] | None = None  # the first bare word among its data, and its offset
    strings: list[str] = field(default_factory=list)
    children: list[Node] = field(default_factory=list)

    def __str__(self) -> str:
        return f"{self.template} {self.name}".strip()[:_LONGEST_QUOTE]


def loose(name: str) -> str:
    """Exporters often make a name fit for a heading, and leave it as it was inside a string."""
    return re.sub(r"\W", "_", name.casefold())


class Document:
    def __init__(self, data: bytes, origin: str, encoding: str | None, warnings: Notices) -> None:
        self.origin = origin
        self.warnings = warnings
        self.scan: Scan = scan(data, origin, encoding)
        self.numbers = self.scan.numbers
        self.root = Node("", "file", "", 0, 0)
        self.by_kind: dict[str, list[Node]] = defaultdict(list)  # in file order
        self._indices: dict[str, dict[object, list[Node]]] = {}
        self._warned = 0
        self._build()
        if self.scan.not_finite:
            warnings.add(Kind.REPAIRED, f"{origin}: {self.scan.not_finite:,} numbers are not finite, and are read as 0")
        if encoding is None and self.scan.encoding not in ("ascii", "utf_8"):
            warnings.add(Kind.GUESSED, f"{origin}: names are read as {self.scan.encoding}; --encoding overrides that")

    def error(self, node: Node, cause: str, offset: int | None = None) -> OldbonesError:
        parts = self.origin, self.scan.place(node.offset if offset is None else offset), str(node), cause
        return OldbonesError(": ".join(filter(None, parts)))

    def warn(self, kind: Kind, node: Node, cause: str) -> None:
        self._warned += 1
        if self._warned <= _PLACED_WARNINGS:
            self.warnings.add(kind, str(self.error(node, cause)))
        else:
            self.warnings.add(kind, f"{self.origin}: more objects were {kind} than are listed")

    def find(self, reference: Node, kind: str) -> Node | None:
        """What a reference means. Of several with its name, that is the last before it, or else the first."""
        if kind not in self._indices:
            index = self._indices[kind] = defaultdict(list)
            for node in self.by_kind[kind]:
                for key in _keys(node):
                    index[key].append(node)
        for key in _keys(reference):
            if found := self._indices[kind].get(key):
                return found[max(bisect(found, reference.offset, key=attrgetter("offset")) - 1, 0)]
        return None

    def members(self, node: Node, kind: str) -> list[Node]:
        """An object's children of one kind, given by value or by reference."""
        found = (self.find(child, kind) if child.kind == REFERENCE else child for child in node.children)
        return [member for member in found if member and member.kind == kind]

    def member(self, node: Node, kind: str) -> Node | None:
        return next(iter(self.members(node, kind)), None)

    def _build(self) -> None:
        data, is_text = self.scan.container.data, self.scan.container.is_text
        encoding = "utf_8" if is_text else self.scan.encoding
        node, outer, words, words_start = self.root, list[Node](), list[str](), 0
        for token, start, end, count in self.scan.tokens():
            if token == WORD:
                words_start = words_start if words else start
                words.append(data[start:end].decode(encoding, "replace").rstrip("\0") or "template")
            elif token == OPEN:
                child = self._open(node, words, words_start if words else start, count)
                outer.append(node)
                node, words = child, []
            elif token == CLOSE and outer:
                self._close(node, words, words_start, count)
                node, words = outer.pop(), []
            elif token == CLOSE:
                self.warn(Kind.REPAIRED, Node("", "", "", start, 0), "a '}' closes nothing, and is passed over")
            elif token == STRING:
                string = data[start + is_text : end - is_text].decode(encoding, "replace").rstrip("\0")
                (words if words or node.kind == REFERENCE else node.strings).append(string)
            elif token == SEPARATOR:
                if node.kind != REFERENCE:
                    _set_aside(node, words, words_start)
                    words = []
            elif token == GUID:
                node.guid = data[start:end].upper().strip(b"<> \t") if is_text else data[start:end]
            elif token == UNFINISHED:
                raise self.error(node, "a string is never closed" if is_text else "the file is cut short", start)
            else:
                raise self.error(node, f"{int.from_bytes(data[start : start + 2], 'little')} is not a token", start)
            if len(outer) > limits.NESTING.most:
                limits.NESTING.check(len(outer), f"{self.origin}: {self.scan.place(start)}")
        if outer:
            raise self.error(node, "is never closed: the file is cut short, or a '}' is missing")

    def _open(self, parent: Node, heading: list[str], offset: int, count: int) -> Node:
        template = heading[0] if heading else REFERENCE
        node = Node(template, template.lower(), " ".join(heading[1:]), offset, count)
        if parent.end < 0:
            parent.end = count
        parent.children.append(node)
        self.by_kind[node.kind].append(node)
        return node

    @staticmethod
    def _close(node: Node, words: list[str], offset: int, count: int) -> None:
        if node.end < 0:
            node.end = count
        if node.kind == REFERENCE:
            node.name = " ".join(words)
        else:
            _set_aside(node, words, offset)


def _set_aside(node: Node, words: list[str], offset: int) -> None:
    """Words that head no object: a string without its quotes, or a fault where numbers belong."""
    if words:
        node.strings.append(" ".join(words))
        node.stray = node.stray or (words[0][:_LONGEST_QUOTE], offset)


def _keys(node: Node) -> Iterator[object]:
    """What an object is known by, surest first."""
    if node.guid:
        yield node.guid
    if node.name:
        yield node.name
        yield ("loose", loose(node.name))
