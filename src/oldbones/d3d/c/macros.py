"""Macro definitions and their expansion."""

from collections.abc import Sequence
from typing import NamedTuple

from oldbones import limits
from oldbones.d3d.c.lexer import Cursor, Token, split

_LONG_NAME = 32  # characters: a longer token counts as several


class Macro(NamedTuple):
    parameters: list[str] | None  # None where it is not called like a function
    body: list[Token]


class Macros:
    def __init__(self) -> None:
        self.defined: dict[str, Macro] = {}
        self._tokens_read = 0

    def define(self, cursor: Cursor) -> None:
        """Take in what follows `#define`."""
        name = cursor.take()
        if not name.is_name:
            raise name.error(f"expected the name of a macro, but found {name.quoted}")
        parameters = None
        if cursor.peek().text == "(" and not cursor.peek().spaced:
            parameters = [token.text for token in cursor.bracketed() if token.text != ","]
        self.defined[name.text] = Macro(parameters, list(cursor.tokens[cursor.position :]))

    def spend(self, tokens: int, place: Token) -> None:
        """Count work, since a few short macros or includes can expand without practical end."""
        self._tokens_read += tokens
        limits.SOURCE_TOKENS.check(self._tokens_read, place.where)

    def expand(self, tokens: Sequence[Token], active: frozenset[str] = frozenset(), depth: int = 0) -> list[Token]:
        """`active` macros are those being expanded, whose names stand for themselves."""
        if not tokens:
            return []
        self.spend(sum(1 + len(token.text) // _LONG_NAME for token in tokens), tokens[0])
        limits.SOURCE_NESTING.check(depth, tokens[0].where)
        cursor, result = Cursor(tokens, tokens[0]), []
        while cursor:
            token = cursor.take()
            macro = None if token.text in active else self.defined.get(token.text)
            if macro is None or (macro.parameters is not None and cursor.peek().text != "("):
                result.append(token)
                continue
            body = self._substitute(macro, token, _arguments(macro, token, cursor), active, depth + 1)
            result += self.expand(body, active | {token.text}, depth + 1)
        return result

    def _substitute(
        self, macro: Macro, use: Token, arguments: dict[str, list[Token]], active: frozenset[str], depth: int
    ) -> list[Token]:
        """The body with its arguments in place, located where the macro was used."""
        texts = ["", *(token.text for token in macro.body), ""]
        result: list[Token] = []
        self.spend(len(texts), use)
        for before, text, after in zip(texts, texts[1:], texts[2:], strict=False):
            if text == "##":
                continue
            piece = arguments.get(text, [use._replace(text=text)])
            if text in arguments and "##" not in (before, after):
                piece = self.expand(piece, active, depth)
            if before == "##" and result and piece:
                piece = [use._replace(text=result.pop().text + piece[0].text), *piece[1:]]
                self.spend(len(piece[0].text), use)
            self.spend(len(piece), use)
            result += piece
        return result


def _arguments(macro: Macro, use: Token, cursor: Cursor) -> dict[str, list[Token]]:
    if macro.parameters is None:
        return {}
    given = split(cursor.bracketed())
    if "." in macro.parameters:  # variadic: the named ones, then three dots
        named = macro.parameters[:-3]
        rest = [token for argument in given[len(named) :] for token in (use._replace(text=","), *argument)]
        return dict(zip(named, given, strict=False)) | {"__VA_ARGS__": rest[1:]}
    if len(given) != len(macro.parameters) and (macro.parameters or given != [[]]):
        raise use.error(f"the macro {use.quoted} takes {len(macro.parameters)} arguments, not {len(given)}")
    return dict(zip(macro.parameters, given, strict=False))
