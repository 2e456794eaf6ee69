"""Source text as tokens that remember their line."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from oldbones.errors import OldbonesError

OPENERS, CLOSERS = ("(", "[", "{"), (")", "]", "}")

# A backslash after an undecodable byte is the second half of a Shift-JIS letter, and continues no line.
_REST_OF_LINE = r"(?:(?<![\udc80-\udcff])\\\n|[^\n])*+"
# Among the blanks, \udca0 is the no-break space of a web page, pasted and saved in a Windows code page.
_PATTERN = r"""
    (?P<newline>\n)
  | (?P<blank>(?:[^\S\n]|[\ufeff\u200b\udca0\x1a])+ | \\[ \t]*\n | /\*(?s:.*?)\*/ | {line_comment})
  | (?P<unclosed>/\*)
  | [A-Za-z_][A-Za-z0-9_]*
  | \.?[0-9](?:[eE][+-]|[A-Za-z0-9_.])*
  | "(?:\\(?s:.)|[^"\\\n])*+"?
  | '(?:\\.|[^'\\\n])'
  | << | >> | <= | >= | == | != | && | \|\| | :: | \#\# | .
"""
_C = re.compile(_PATTERN.format(line_comment=f"//{_REST_OF_LINE}"), re.VERBOSE)
_ASSEMBLY = re.compile(_PATTERN.format(line_comment=f"(?://|;){_REST_OF_LINE}"), re.VERBOSE)


class Token(NamedTuple):
    text: str
    origin: str
    line: int
    spaced: bool = True  # something blank comes before it

    @property
    def where(self) -> str:
        return f"{self.origin}: line {self.line}"

    @property
    def is_name(self) -> bool:
        return self.text.isidentifier()

    @property
    def quoted(self) -> str:
        """For messages."""
        return repr(self.text[:40]) if self.text else "the end"

    def error(self, cause: str) -> OldbonesError:
        return OldbonesError(f"{self.where}: {cause}")


def decode(data: bytes) -> str:
    """With no byte-order mark the encoding does not matter, as all that has a meaning is ASCII."""
    from charset_normalizer.utils import identify_sig_or_bom

    marked, _ = identify_sig_or_bom(data)
    return data.decode(marked, "replace") if marked else data.decode(errors="surrogateescape")


def lines(text: str, origin: str, assembly: bool = False) -> list[list[Token]]:
    """The tokens of each line that has any. In assembly, `;` starts a comment."""
    found: list[list[Token]] = [[]]
    line, spaced = 1, True
    for match in (_ASSEMBLY if assembly else _C).finditer(re.sub(r"\r+\n?", "\n", text)):
        if match.lastgroup is None:
            found[-1].append(Token(match[0], origin, line, spaced))
        elif match.lastgroup == "unclosed":
            raise OldbonesError(f"{origin}: line {line}: this /* comment is never closed")
        elif match.lastgroup == "newline" and found[-1]:
            found.append([])
        spaced = match.lastgroup is not None
        line += match[0].count("\n")
    return [tokens for tokens in found if tokens]


def split(tokens: Sequence[Token], separator: str = ",") -> list[list[Token]]:
    """The runs between separators that lie outside all brackets."""
    cuts, depth = [-1], 0
    for index, token in enumerate(tokens):
        depth += (token.text in OPENERS) - (token.text in CLOSERS)
        if token.text == separator and depth == 0:
            cuts.append(index)
    return [list(tokens[start + 1 : end]) for start, end in pairwise([*cuts, len(tokens)])]


class Cursor:
    """Reads tokens in order. Past the last comes an empty token, placed at the last one or else at `anchor`."""

    def __init__(self, tokens: Sequence[Token], anchor: Token) -> None:
        self.tokens = tokens
        self.position = 0
        self._end = (tokens[-1] if tokens else anchor)._replace(text="")

    def __bool__(self) -> bool:
        return self.position < len(self.tokens)

    def peek(self, ahead: int = 0) -> Token:
        index = self.position + ahead
        return self.tokens[index] if index < len(self.tokens) else self._end

    def take(self) -> Token:
        token = self.peek()
        self.position += 1
        return token

    def skip(self, *texts: str) -> bool:
        """Step over the next token if it is one of these."""
        found = self.peek().text in texts
        self.position += found
        return found

    def expect(self, text: str) -> None:
        if (token := self.take()).text != text:
            raise token.error(f"expected {repr(text) if text else 'nothing more'}, but found {token.quoted}")

    def bracketed(self) -> list[Token]:
        """Step over the next token, an opening bracket, up to its partner. Gives what lies between."""
        opener, start, depth = self.take(), self.position, 1
        while depth:
            if not self:
                raise opener.error(f"this {opener.quoted} is never closed")
            text = self.take().text
            depth += (text in OPENERS) - (text in CLOSERS)
        return list(self.tokens[start : self.position - 1])
