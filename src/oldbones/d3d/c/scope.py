"""Expressions that use the headers' names, and the constants and structs of the text around them."""

from collections.abc import Iterator
from typing import NamedTuple

from oldbones.d3d.c.expressions import Evaluator, real
from oldbones.d3d.c.header import CASTS, CONSTANTS, FLOAT_TO_DWORD, FUNCTIONS, SHAPES, Shape
from oldbones.d3d.c.lexer import Cursor, Token, split
from oldbones.d3d.c.outline import Outline, Run
from oldbones.d3d.words import float_words

_OFFSETOF = ("offsetof", "FIELD_OFFSET")
_NOT_A_FIELD = {"static", "typedef", "enum", "using", "friend", "operator", "template"}
_NOISE = {"const", "volatile", "mutable", "struct"}


class _Struct(NamedTuple):
    shape: Shape
    offsets: dict[str, int]


class Scope(Evaluator):
    def __init__(self, outline: Outline, packs_structs: bool = False) -> None:
        super().__init__()
        self._outline = outline
        self._packs_structs = packs_structs
        self._values = dict(CONSTANTS)
        self._shapes = dict(SHAPES)
        self._structs: dict[str, _Struct] = {}

    def is_cast(self, cursor: Cursor) -> bool:
        words = 0
        while cursor.peek(words).text in CASTS or cursor.peek(words).text in self._outline.aliases:
            words += 1
        found = words > 0 and cursor.peek(words).text == ")"
        cursor.position += words + 1 if found else 0
        return found

    def named(self, name: Token, cursor: Cursor) -> int:
        while cursor.skip("::"):
            name = cursor.take()
        if name.text == "static_cast":
            while cursor and cursor.take().text != ">":
                pass
            return self.operand(cursor)
        if cursor.peek().text == "(":
            return self._call(name, cursor.bracketed())
        if name.text not in self._values:
            self._values[name.text] = self._defined_value(name)
        return int(self._values[name.text])

    def _defined_value(self, name: Token) -> int:
        """Scopes are not followed, so all that go by one name must agree."""
        counted = self._outline.enumerators.get(name.text, ())
        values = {(self.value(given, name) if given else 0) + steps for given, steps in counted}
        values |= {self.value(run, name) for run in self._outline.values.get(name.text, ())}
        if len(values) > 1 or name.text in self._outline.changed:
            raise name.error(f"{name.quoted} is given more than one value: write the number here")
        if not values:
            raise name.error(f"{name.quoted} is not defined: paste its definition too, or give it with --define")
        return values.pop()

    def _call(self, name: Token, inside: Run) -> int:
        arguments = split(inside) if inside else []
        if name.text == "sizeof":
            return self._shape(inside, name).size
        if name.text in _OFFSETOF and len(arguments) == 2 and all(arguments):
            offsets, field = self._struct(arguments[0][-1]).offsets, "".join(token.text for token in arguments[1])
            if field not in offsets:
                raise name.error(f"{arguments[0][-1].quoted} has no field {field[:40]!r}")
            return offsets[field]
        if name.text in FLOAT_TO_DWORD:
            cursor = Cursor(inside, name)
            number = real(cursor)
            cursor.expect("")
            return float_words([number])[0]
        if name.text in CASTS:
            return self.value(inside, name)
        if name.text not in FUNCTIONS:
            raise name.error(f"{name.quoted} is not a macro that can be evaluated here")
        return self._apply(name, [self.value(argument, name) for argument in arguments])

    @staticmethod
    def _apply(name: Token, values: list[int]) -> int:
        function = FUNCTIONS[name.text]
        if len(values) != len(function.most):
            raise name.error(f"{name.text} takes {len(function.most)} arguments, not {len(values)}")
        for value, most in zip(values, function.most, strict=True):
            if not 0 <= value <= most:
                raise name.error(f"{name.text} takes 0 to {most} here, not {value}")
        return function.apply(*values)

    def _shape(self, tokens: Run, anchor: Token) -> Shape:
        """Of a type such as `unsigned short`, `Vertex` or `float[3]`."""
        cursor, words, count = Cursor(tokens, anchor), [], 1
        while cursor.peek().is_name or cursor.peek().text == "::":
            words.append(cursor.take())
        while cursor.peek().text == "[":
            count *= self.value(cursor.bracketed(), anchor)
            if not 0 <= count < 1 << 32:
                raise anchor.error("this array's length is out of range")
        texts = [word.text for word in words]
        if cursor or not words or len(words) > 8 or texts.count("long") > 1:
            raise anchor.error(f"the size of {' '.join(token.text for token in tokens)[:40]!r} is not known")
        last = words[texts.index("short")] if "short" in texts else words[-1]
        with self.deeper(last):
            if last.text not in self._shapes:
                alias = self._outline.aliases.get(last.text)
                self._shapes[last.text] = self._struct(last).shape if alias is None else self._shape(alias, last)
        one = self._shapes[last.text]
        return Shape(one.size * count, one.alignment)

    def _struct(self, name: Token) -> _Struct:
        if name.text not in self._structs:
            bodies = self._outline.structs.get(name.text, [])
            if not bodies:
                raise name.error(
                    f"the type {name.quoted} is not defined: paste its definition too, or write the number"
                )
            if len(bodies) > 1 or bodies[0] is None:
                raise name.error(f"{name.quoted} has a base class or two definitions: write the number instead")
            self._structs[name.text] = self._lay_out(bodies[0], name)
        return self._structs[name.text]

    def _lay_out(self, body: Run, name: Token) -> _Struct:
        offsets, size, alignment, filled = {}, 0, 1, 0
        for field, kind in _fields(body, name):
            shape = self._shape(kind, field)
            offsets[field.text] = size + -size % shape.alignment
            size, alignment = offsets[field.text] + shape.size, max(alignment, shape.alignment)
            filled += shape.size
        size += -size % alignment
        if self._packs_structs and size != filled:
            raise name.error(f"the layout of {name.quoted} depends on #pragma pack: write the number instead")
        return _Struct(Shape(size, alignment), offsets)


def _fields(body: Run, struct: Token) -> Iterator[tuple[Token, Run]]:
    """Each data member's name, and its type with any array lengths."""
    for statement in _members(body):
        texts = [token.text for token in statement]
        head = texts[: min((texts.index(mark) for mark in ("=", "[") if mark in texts), default=len(texts))]
        if {"virtual", "union", "alignas", "__declspec", "__attribute__"} & set(head):
            raise struct.error(f"the layout of {struct.quoted} is up to the compiler: write the number instead")
        if _NOT_A_FIELD & set(head) or ("(" in head and not _hides_a_field(head)):
            continue
        kind: Run = []
        for declarator in split([token for token in statement if token.text not in _NOISE]):
            words = split(declarator, "=")[0]
            end = next((index for index, token in enumerate(words) if token.text == "["), len(words))
            if not end or not all(word.is_name or word.text == "::" for word in words[:end]):
                raise struct.error(f"{struct.quoted} has a member that is not plain data: write the number instead")
            kind = kind or words[: end - 1]
            yield words[end - 1], [*kind, *words[end:]]


def _hides_a_field(head: list[str]) -> bool:
    """As `DECLARE_POOL(Vertex) float x` does, with a macro that needs no semicolon."""
    return head[-1].isidentifier() and head[-1] not in ("const", "noexcept")


def _members(body: Run) -> Iterator[list[Token]]:
    """The statements of a struct, with what is in braces left out."""
    if not body:
        return
    cursor = Cursor(body, body[0])
    statement: list[Token] = []
    while cursor:
        if cursor.peek().text in ("public", "private", "protected"):
            cursor.position += 2
            continue
        ends = cursor.peek().text in (";", "{")
        if cursor.peek().text == "{":
            if not {token.text for token in statement} & {"(", "=", *_NOT_A_FIELD}:
                statement.append(cursor.peek())  # a nested type, which is refused
            cursor.bracketed()
        elif (token := cursor.take()).text != ";":
            statement.append(token)
        if ends and statement:
            yield statement
            statement = []
