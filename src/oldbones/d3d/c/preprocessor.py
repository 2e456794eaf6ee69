"""The C preprocessor, which Direct3D's assemblers also run."""

from collections.abc import Mapping
from dataclasses import dataclass

from oldbones import limits
from oldbones.d3d.c.expressions import Evaluator
from oldbones.d3d.c.includes import Includes, Place
from oldbones.d3d.c.lexer import Cursor, Token, decode, lines
from oldbones.d3d.c.macros import Macros
from oldbones.errors import UsageError


class _Condition(Evaluator):
    def named(self, name: Token, cursor: Cursor) -> int:
        if cursor.peek().text == "(":
            cursor.bracketed()
        return name.text == "true"


@dataclass
class _Branch:
    """An open `#if`."""

    opener: Token
    live: bool
    settled: bool  # no later branch may be taken


class Preprocessor:
    """Assembly needs every file that it includes. C names system headers, which are left out."""

    def __init__(self, includes: Includes | None, defines: Mapping[str, object] | None, assembly: bool) -> None:
        self.macros = Macros()
        self.packs_structs = False  # a `#pragma pack` was seen
        self.missing: list[str] = []  # the quoted includes of C text that were not found
        self._includes = includes or Includes()
        self._assembly = assembly
        self._once: set[str] = set()
        self._included: dict[str, list[list[Token]]] = {}
        for name, value in (defines or {}).items():
            if not name.partition("(")[0].isidentifier():
                raise UsageError(f"{name!r} cannot be defined: it is not a name")
            tokens = lines(f"{name} {value}", f"the definition of {name}", assembly)[0]
            self.macros.define(Cursor(tokens, tokens[0]))

    def run(self, text: str, origin: str) -> list[Token]:
        limits.SOURCE_BYTES.check(len(text), origin)
        return self._file(lines(text, origin, self._assembly), self._includes.home, 0)

    def _file(self, file: list[list[Token]], place: Place | None, depth: int) -> list[Token]:
        result: list[Token] = []
        pending: list[Token] = []  # expanded together, as a macro's arguments may span lines
        branches: list[_Branch] = []
        for line in file:
            self.macros.spend(1, line[0])
            live = not branches or branches[-1].live
            if line[0].text != "#":
                pending += line if live else []
                continue
            result += self.macros.expand(pending)
            pending = []
            self.macros.spend(len(line), line[0])
            cursor = Cursor(line[1:], line[0])
            directive = cursor.take()
            if directive.text in ("if", "ifdef", "ifndef"):
                taken = live and self._holds(directive, cursor)
                branches.append(_Branch(directive, taken, settled=taken or not live))
            elif directive.text in ("elif", "else", "endif"):
                self._next_branch(directive, cursor, branches)
            elif live and directive.text == "include":
                result += self._include(directive, cursor, place, depth + 1)
            elif live:
                self._obey(directive, cursor)
        if branches:
            raise branches[-1].opener.error(f"this #{branches[-1].opener.text} has no #endif")
        return result + self.macros.expand(pending)

    def _next_branch(self, directive: Token, cursor: Cursor, branches: list[_Branch]) -> None:
        if not branches:
            raise directive.error(f"this #{directive.text} has no #if")
        if directive.text == "endif":
            branches.pop()
            return
        branch = branches[-1]
        branch.live = not branch.settled and (directive.text == "else" or self._holds(directive, cursor))
        branch.settled |= branch.live

    def _holds(self, directive: Token, cursor: Cursor) -> bool:
        if directive.text in ("ifdef", "ifndef"):
            return (cursor.take().text in self.macros.defined) == (directive.text == "ifdef")
        tokens = []
        while cursor:
            token = cursor.take()
            if token.text == "defined":
                asked = cursor.bracketed() if cursor.peek().text == "(" else [cursor.take()]
                token = token._replace(text="1" if asked and asked[0].text in self.macros.defined else "0")
            tokens.append(token)
        return bool(_Condition().value(self.macros.expand(tokens), directive))

    def _obey(self, directive: Token, cursor: Cursor) -> None:
        match directive.text, cursor.peek().text:
            case "define", _:
                self.macros.define(cursor)
            case "undef", name:
                self.macros.defined.pop(name, None)
            case "pragma", "once":
                self._once.add(directive.origin)
            case "pragma", "pack":
                self.packs_structs = True
            case "error", _:
                raise directive.error(f"#error {' '.join(token.text for token in cursor.tokens[1:30])[:200]!r}")
            case (("pragma" | "line" | "warning" | "import" | "using" | ""), _):
                pass
            case other, _ if not other.isdecimal():  # `# 12 "file"` is a line mark
                raise directive.error(f"{directive.quoted} is not a preprocessor directive")

    def _include(self, directive: Token, cursor: Cursor, place: Place | None, depth: int) -> list[Token]:
        limits.SOURCE_NESTING.check(depth, directive.where)
        words = cursor.tokens[1:] if cursor.peek().text == "<" else self.macros.expand(cursor.tokens[1:])
        spelled = "".join(" " * token.spaced + token.text for token in words).strip()
        if len(spelled) < 3 or spelled[0] + spelled[-1] not in ('""', "<>"):
            raise directive.error('expected "FILE" or <FILE> after #include')
        name = spelled[1:-1]
        if found := self._includes.find(name, place):
            file, its_place = found
            if file.origin not in self._included:
                self._included[file.origin] = lines(decode(self._includes.read(file)), file.origin, self._assembly)
            return [] if file.origin in self._once else self._file(self._included[file.origin], its_place, depth)
        if self._assembly:
            raise directive.error(
                f"{name[:200]!r} was not found. It is sought only in the shader's folder and below, "
                "and in the folders given with --include"
            )
        self.missing += [name[:200]] if spelled[0] == '"' else []
        return []
