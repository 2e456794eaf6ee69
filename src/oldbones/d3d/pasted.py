"""Finds and evaluates the declaration in C text: a whole source file, one array, its bare rows, or an FVF."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import partial, reduce
from itertools import batched, pairwise
from operator import or_

from oldbones.d3d.c.header import CONSTANTS, MACROS
from oldbones.d3d.c.includes import Includes
from oldbones.d3d.c.lexer import Cursor, Token, split
from oldbones.d3d.c.outline import Array, Outline, Run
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
_BARE_STARTS = ("{", "(", *"0123456789", *_ARRAY_MARKS, _FVF_MARK)


def parse_declaration(
    text: str, origin: str, name: str | None, defines: Mapping[str, object] | None, includes: Includes
) -> Declaration:
    preprocessor = Preprocessor(includes, {**MACROS, **(defines or {})}, assembly=False)
    tokens = preprocessor.run(text, origin)
    reader = _Reader(tokens, preprocessor, origin)
    arrays = list(reader.arrays())
    bare = None if arrays or name is not None else reader.bare()
    if bare:
        declaration = bare
    else:
        candidates = arrays if arrays and name is None else [*arrays, *reader.fvfs()]
        declaration = _choose(candidates, name, origin)()
    missing = [
        Notice(Kind.MISSING, f"{origin}: the include {each!r} was not found, so what it defines is unknown")
        for each in dict.fromkeys(preprocessor.missing)
    ]
    return replace(declaration, notices=(*declaration.notices, *missing))


def _choose(candidates: list[_Candidate], name: str | None, origin: str) -> Callable[[], Declaration]:
    def goes_by_name(candidate: _Candidate) -> bool:
        return name in (None, candidate[0], candidate[0].rpartition("::")[2], str(candidate[1].line))

    matching = list(filter(goes_by_name, candidates))
    if len(matching) == 1:
        return matching[0][2]
    listed = ", ".join(f"{each[:60]} (line {place.line})" for each, place, _ in (matching or candidates)[:20])
    if matching:
        raise OldbonesError(f"{origin}: holds {listed}: choose one by its name or line, with --name")
    if name is None:
        raise OldbonesError(f"{origin}: holds no D3DVERTEXELEMENT9 array, no array of D3DVSD tokens and no FVF")
    raise OldbonesError(f"{origin}: holds no declaration called {name!r}" + (f", only {listed}" if listed else ""))


def _mentions(tokens: Run, prefixes: str | tuple[str, ...]) -> bool:
    return any(token.text.startswith(prefixes) for token in tokens)


def _is_braced(tokens: Run) -> bool:
    return bool(tokens) and (tokens[0].text, tokens[-1].text) == ("{", "}") and len(split(tokens)) == 1


def _without_stray_end(tokens: Run) -> Run:
    """A selection that starts at the first row often takes in the array's `};`."""
    texts = [token.text for token in tokens]
    return tokens[:-2] if texts[-2:] == ["}", ";"] and texts.count("}") > texts.count("{") else tokens


def _merged_choices(expression: Run) -> Iterator[Notice]:
    """Positions and texture counts look like flags, but two of a kind make a third, as they would for Direct3D."""
    for pattern in ("D3DFVF_XYZ.*", "D3DFVF_TEX[0-8]"):
        named = {each.text: CONSTANTS.get(each.text, 0) for each in expression if re.fullmatch(pattern, each.text)}
        if (merged := reduce(or_, named.values(), 0)) not in (0, *named.values()):
            message = f"{' | '.join(named)} makes 0x{merged:X}, which is neither: they are choices, not flags"
            yield Notice(Kind.GUESSED, f"{expression[0].where}: {message}")


def _is_constant(run: Run) -> bool:
    """As opposed to a statement that merely uses an FVF, such as `hr = device->SetFVF(...)`."""
    calls = [name.text for name, after in pairwise(run) if name.is_name and after.text == "("]
    is_code = any(token.text in (".", ">", "[", "{", "new") or token.text.startswith('"') for token in run)
    return bool(run) and not is_code and all(name.startswith(_FVF_MARK) for name in calls)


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
            is_filled_in = array.type == "D3DVERTEXELEMENT9" and _mentions(array.body, ",")  # not just `{0}`
            if is_filled_in or _mentions(array.body, _ARRAY_MARKS) or ends_like_tokens:
                yield array.name, array.anchor, partial(self._named_array, array)

    def fvfs(self) -> Iterator[_Candidate]:
        """Each FVF that has a name. One that merely repeats another's is left out."""
        macros = [(name, macro.body) for name, macro in self._macros.defined.items() if macro.parameters is None]
        enumerators = [(name, given) for name, each in self._outline.enumerators.items() for given, _ in each]
        values = [(name, run) for name, runs in self._outline.values.items() for run in runs]
        seen = set()
        for name, run in (*macros, *enumerators, *values):
            is_number = "FVF" in name.upper() and _mentions(run, ("0x", "0X", *"123456789"))
            if _is_constant(run) and (_mentions(run, _FVF_MARK) or is_number):
                expanded = self._macros.expand(run) if name in self._macros.defined else run
                if (spelling := tuple(token.text for token in expanded)) not in seen:
                    seen.add(spelling)
                    yield name, run[0], partial(self._named_fvf, name, expanded, run[0])

    def bare(self) -> Declaration | None:
        """Where the text ends in what would stand between an array's braces, with or without them, or in an FVF."""
        statements = [statement for statement in split(_without_stray_end(self._tokens), ";") if statement]
        loose = [statement for statement in statements if _mentions(statement[:1], _BARE_STARTS)]
        if not loose or loose[-1] is not statements[-1]:
            return None
        body, anchor = loose[-1], loose[-1][0]
        if len(loose) > 1:
            raise anchor.error("a second declaration starts here: give one at a time")
        if _is_braced(body):
            body = body[1:-1]
        elif len(body) > 1 and all(token.text[0].isdigit() for token in body):  # a dump of numbers, with no commas
            body = [each for token in body for each in (token, token._replace(text=","))]
        elif not _mentions(body, (",", "{", *_ARRAY_MARKS)):
            return self._fvf(body, anchor)
        return self._array(body, anchor)

    def _named_array(self, array: Array) -> Declaration:
        name = array.name.replace("::", "_")
        found = replace(self._array(array.body, array.anchor), name=name if name.isascii() else "declaration")
        if array.name not in self._outline.changed:
            return found
        message = f"{array.anchor.where}: code changes {name[:40]!r} later; only its initial elements are read"
        return replace(found, notices=(*found.notices, Notice(Kind.SKIPPED, message)))

    def _named_fvf(self, name: str, expression: Run, anchor: Token) -> Declaration:
        if name in self._outline.changed:
            raise anchor.error(f"{name[:40]!r} is given more than one value: write the whole FVF as one expression")
        return self._fvf(expression, anchor)

    def _fvf(self, expression: Run, anchor: Token) -> Declaration:
        found = from_fvf(self._scope.value(expression, anchor), self._origin)
        return replace(found, notices=tuple(_merged_choices(expression)))

    def _array(self, body: Run, anchor: Token) -> Declaration:
        if _is_braced(body) and _mentions(body[1:], "{"):  # std::array has a second pair
            body = body[1:-1]
        if _mentions(body, "{") or not body:
            return from_rows(self._rows(Cursor(body, anchor)), self._origin)
        numbers = self._numbers(body, anchor)
        if not _mentions(body, "D3DDECL") and (numbers[-1] in (END, -1) or numbers[0] >= STREAM):
            if wrong := [number for number in numbers if not -(1 << 31) <= number <= END]:
                raise anchor.error(f"{wrong[0]} does not fit in a DWORD")
            return from_tokens(pack([*(number & END for number in numbers), END]), self._origin)
        return from_rows(((anchor.where, row) for row in batched(numbers, 6, strict=False)), self._origin)

    def _rows(self, cursor: Cursor) -> Iterator[Row]:
        while cursor:
            cursor.skip("D3DVERTEXELEMENT9")
            brace = cursor.peek()
            if brace.text != "{":
                cursor.expect("{")
            row = cursor.bracketed()
            numbers = self._numbers(row, brace)
            omits_index = len(numbers) == 5 and _mentions(split(row)[4], "D3DDECLUSAGE_")  # C makes it 0
            yield brace.where, [*numbers, 0] if omits_index else numbers
            cursor.skip(",")

    def _numbers(self, tokens: Run, anchor: Token) -> list[int]:
        items = split(tokens)
        return [self._scope.value(item, anchor) for item in (items if items[-1] or not tokens else items[:-1])]
