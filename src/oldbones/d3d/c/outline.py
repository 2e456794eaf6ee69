"""Finds the arrays, constants and structs in any stretch of C or C++, without understanding the rest."""

from collections.abc import Sequence
from typing import NamedTuple

from oldbones import limits
from oldbones.d3d.c.lexer import CLOSERS, OPENERS, Token, split

type Run = Sequence[Token]

_COMPOUND = ("+", "-", "*", "/", "|", "&", "^", "<<", ">>")


class Array(NamedTuple):
    name: str  # with its class, as in `Vertex::Decl`
    anchor: Token
    type: str  # the word before its name
    body: Run  # between the braces


class Outline:
    def __init__(self, tokens: Run) -> None:
        self.arrays: list[Array] = []
        self.values: dict[str, list[Run]] = {}  # every initialiser or assignment of a name
        self.changed: set[str] = set()  # by `+=` and the like, or item by item
        self.enumerators: dict[str, list[tuple[Run, int]]] = {}  # the last given value, and the steps past it
        self.structs: dict[str, list[Run | None]] = {}  # None where a base class takes part
        self.aliases: dict[str, Run] = {}  # typedefs of simple types
        self._tokens = tokens
        self._texts = [token.text for token in tokens] + [""] * 4  # so that looking past either end is safe
        self._partners = _partners(tokens)
        resume = 0
        for index in range(len(tokens)):
            if index >= resume:
                resume = self._note(index)

    def _note(self, index: int) -> int:
        """Gives the index at which to look on."""
        match self._texts[index]:
            case "[":
                return self._note_array(index)
            case ">" if {"D3DVERTEXELEMENT9", "DWORD"} & {
                self._texts[index - 1],
                self._texts[index - 3],
            }:  # a container
                return self._note_initialiser(index + 1, index + 2)
            case "push_back" | "emplace_back" | "insert":
                self.changed.add(self._texts[index - 2])
            case "SetFVF" if index + 1 in self._partners:
                self.values.setdefault("SetFVF", []).append(self._inside(index + 1))
            case "=":
                end = self._skip_to(index + 1, (",", ";"))
                if self._texts[index - 1].isidentifier() and self._texts[index - 2] not in (".", ">"):
                    self.values.setdefault(self._texts[index - 1], []).append(self._tokens[index + 1 : end])
                elif self._texts[index - 1] in _COMPOUND:
                    self.changed.add(self._texts[index - 2])
                return end
            case "typedef" if self._texts[index + 1] not in ("struct", "class", "enum"):
                end = self._skip_to(index + 1, (";",))
                self.aliases[self._texts[end - 1]] = self._tokens[index + 1 : end - 1]
                return end
            case "struct" | "class" | "enum":
                return self._note_type(index)
        return index

    def _note_array(self, bracket: int) -> int:
        after = self._partners.get(bracket, bracket) + 1
        resume = self._note_initialiser(bracket - 1, after)
        if resume < after and self._texts[after + 2 * (self._texts[after] == ".")] == "=":
            self.changed.add(self._texts[bracket - 1])
        return resume

    def _note_initialiser(self, name: int, after: int) -> int:
        brace = after + (self._texts[after] == "=")
        if self._texts[brace] != "{" or not self._texts[name].isidentifier():
            return name
        if brace not in self._partners:
            raise self._tokens[brace].error("this '{' is never closed")
        start = name - 2 * (self._texts[name - 1] == "::")
        full_name = "".join(self._texts[start : name + 1])
        self.arrays.append(Array(full_name, self._tokens[name], self._texts[start - 1], self._inside(brace)))
        return self._partners[brace]

    def _note_type(self, keyword: int) -> int:
        brace = self._skip_to(keyword + 1, ("{", ";", "(", "=", "[", "typedef"))
        if self._texts[brace] != "{" or brace not in self._partners:
            return brace
        if self._texts[keyword] == "enum":
            self._note_enumerators(self._inside(brace))
            return self._partners[brace]
        head = self._texts[keyword + 1 : brace]
        names = set(head[:1])
        if self._texts[keyword - 1] == "typedef":
            names.add(self._texts[self._partners[brace] + 1])
        for name in names:
            self.structs.setdefault(name, []).append(self._inside(brace) if len(head) <= 1 else None)
        return brace

    def _note_enumerators(self, body: Run) -> None:
        given: Run = []
        steps = 0
        for item in filter(None, split(body)):
            if item[2:]:
                given, steps = item[2:], 0
            self.enumerators.setdefault(item[0].text, []).append((given, steps))
            steps += 1

    def _inside(self, opener: int) -> Run:
        return self._tokens[opener + 1 : self._partners[opener]]

    def _skip_to(self, index: int, stops: tuple[str, ...]) -> int:
        """The next stop, or the end of the brackets that `index` is in."""
        while self._texts[index] not in (*stops, *CLOSERS, ""):
            index = self._partners.get(index, index) + 1
        return index


def _partners(tokens: Run) -> dict[int, int]:
    """Where each opening bracket is closed. A pasted fragment may leave some open."""
    partners, open_brackets = {}, []
    for index, token in enumerate(tokens):
        if token.text in OPENERS:
            open_brackets.append(index)
            if token.text == "{":
                limits.SOURCE_NESTING.check(len(open_brackets), token.where)
        elif token.text in CLOSERS and open_brackets:
            partners[open_brackets.pop()] = index
    return partners
