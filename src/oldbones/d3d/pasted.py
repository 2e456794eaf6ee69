"""Finds and evaluates the declaration in C text: a whole source file, one array, its bare rows, or an FVF."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from itertools import batched

from oldbones.d3d.c.header import MACROS
from oldbones.d3d.c.includes import Includes
from oldbones.d3d.c.lexer import Cursor, Token, split
from oldbones.d3d.c.outline import Outline, Run
from oldbones.d3d.c.preprocessor import Preprocessor
from oldbones.d3d.c.scope import Scope
from oldbones.d3d.declaration import Declaration, Row, from_fvf, from_rows, from_tokens
from oldbones.d3d.tokens import END, STREAM
from oldbones.d3d.words import pack
from oldbones.errors import OldbonesError
from oldbones.notices import Kind, Notice

type _Candidate = tuple[str, Token, Callable[[], Declaration]]  # its name, its place, and how to read it

_ARRAY_MARKS = ("D3DDECL", "D3DVSD")
_FVF_MARK = "D3DFVF_"


def parse_declaration(
    text: str, origin: str, name: str | None, defines: Mapping[str, object] | None, includes: Includes
) -> Declaration:
    preprocessor = Preprocessor(includes, {**MACROS, **(defines or {})}, assembly=False)
    tokens = preprocessor.run(text, origin)
    reader = _Reader(tokens, preprocessor, origin)
    arrays, codes = list(reader.arrays()), list(reader.fvfs())
    if name is not None or arrays or (codes and not _mentions(tokens, _ARRAY_MARKS)):
        chosen, _, read = _choose(arrays + codes if name is not None else arrays or codes, name, origin)
        declaration = replace(read(), name=chosen.replace("::", "_") if arrays and chosen.isascii() else "declaration")
    else:
        declaration = reader.bare()
    missing = [
        Notice(Kind.MISSING, f"{origin}: the include {each!r} was not found, so what it defines is unknown")
        for each in dict.fromkeys(preprocessor.missing)
    ]
    return replace(declaration, notices=(*declaration.notices, *missing))


def _choose(candidates: list[_Candidate], name: str | None, origin: str) -> _Candidate:
    def goes_by_name(candidate: _Candidate) -> bool:
        return name in (None, candidate[0], candidate[0].rpartition("::")[2], str(candidate[1].line))

    matching = list(filter(goes_by_name, candidates))
    if len(matching) == 1:
        return matching[0]
    listed = ", ".join(f"{each[:60]} (line {place.line})" for each, place, _ in (matching or candidates)[:20])
    if matching:
        raise OldbonesError(f"{origin}: holds {listed}: choose one by its name or line, with --name")
    raise OldbonesError(f"{origin}: holds no declaration called {name!r}" + (f", only {listed}" if listed else ""))


def _mentions(tokens: Run, prefixes: str | tuple[str, ...]) -> bool:
    return any(token.text.startswith(prefixes) for token in tokens)


class _Reader:
    def __init__(self, tokens: Run, preprocessor: Preprocessor, origin: str) -> None:
        self._tokens = tokens
        self._macros = preprocessor.macros
        self._origin = origin
        self._outline = Outline(tokens)
        self._scope = Scope(self._outline, preprocessor.packs_structs)

    def arrays(self) -> Iterator[_Candidate]:
        for array in self._outline.arrays:
            last = next((token.text for token in reversed(array.body) if token.text != ","), "")
            ends_like_tokens = array.type == "DWORD" and last.lower().rstrip("ul") == f"{END:#x}"
            if array.type == "D3DVERTEXELEMENT9" or _mentions(array.body, _ARRAY_MARKS) or ends_like_tokens:
                yield array.name, array.anchor, partial(self._array, array.body, array.anchor)

    def fvfs(self) -> Iterator[_Candidate]:
        """Each FVF that has a name. One that merely repeats another's is left out."""
        macros = {name: [macro.body] for name, macro in self._macros.defined.items() if macro.parameters is None}
        enumerators = {name: [given] for name, (given, _) in self._outline.enumerators.items()}
        seen = set()
        for name, runs in (macros | enumerators | self._outline.values).items():
            for run in runs:
                if run and (_mentions(run, _FVF_MARK) or "FVF" in name.upper()):
                    expanded = self._macros.expand(run) if name in macros else run
                    if (spelling := tuple(token.text for token in expanded)) not in seen:
                        seen.add(spelling)
                        yield name, run[0], partial(self._fvf, expanded, run[0])

    def bare(self) -> Declaration:
        """The text is only what would stand between an array's braces, with or without them, or an FVF."""
        statements = [statement for statement in split(self._tokens, ";") if statement]
        if not statements:
            raise OldbonesError(f"{self._origin}: holds no declaration")
        body, anchor = statements[-1], statements[-1][0]
        if body[-1].text == "}" and anchor.text == "{" and len(split(body)) == 1:
            inside = body[1:-1]
            if _mentions(inside, ("{", "D3DVSD")) or len(split(inside)) != 6:
                return self._array(inside, anchor)
        if _mentions(body, (",", "{", *_ARRAY_MARKS)) and not _mentions(body, _FVF_MARK):
            if _mentions(body[:1], ("{", "0", "(", *"123456789", *_ARRAY_MARKS)):
                return self._array(body, anchor)
        elif not anchor.is_name or anchor.text.startswith(_FVF_MARK):
            return self._fvf(body, anchor)
        raise anchor.error(f"expected D3DVERTEXELEMENT9 rows, D3DVSD tokens or an FVF, but found {anchor.quoted}")

    def _fvf(self, expression: Run, anchor: Token) -> Declaration:
        return from_fvf(self._scope.value(expression, anchor), self._origin)

    def _array(self, body: Run, anchor: Token) -> Declaration:
        if _mentions(body, "{") or not body:
            return from_rows(self._rows(Cursor(body, anchor)), self._origin)
        numbers = self._numbers(body, anchor)
        if not _mentions(body, "D3DDECL") and (numbers[-1] in (END, -1) or numbers[0] >= STREAM):
            if wrong := [number for number in numbers if not -(1 << 31) <= number <= END]:
                raise anchor.error(f"{wrong[0]} does not fit in a DWORD")
            return from_tokens(pack([number & END for number in numbers]), self._origin)
        return from_rows(((anchor.where, row) for row in batched(numbers, 6, strict=False)), self._origin)

    def _rows(self, cursor: Cursor) -> Iterator[Row]:
        while cursor:
            brace = cursor.peek()
            if brace.text != "{":
                cursor.expect("{")
            yield brace.where, self._numbers(cursor.bracketed(), brace)
            cursor.skip(",")

    def _numbers(self, tokens: Run, anchor: Token) -> list[int]:
        items = split(tokens)
        return [self._scope.value(item, anchor) for item in (items if items[-1] or not tokens else items[:-1])]
