"""C's constant integer expressions."""

import operator
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

import numpy as np

from oldbones import limits
from oldbones.d3d.c.lexer import Cursor, Token

_INTEGER = re.compile(r"(0x[0-9a-f]{1,16}|0b[01]{1,64}|0[0-7]{0,22}|[1-9][0-9]{0,19})[ul]{0,3}", re.IGNORECASE)
_REAL = re.compile(r"((?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:e[+-]?[0-9]+)?)f?", re.IGNORECASE)
_FLOAT32_OVERFLOW = 2.0**128 - 2.0**103  # the least number that rounds to infinity


def _quotient(left: int, right: int) -> int:
    """C rounds toward zero."""
    return abs(left) // abs(right) * (1 if (left < 0) == (right < 0) else -1)


_UNARY: dict[str, Callable[[int], int]] = {"-": operator.neg, "+": int, "~": operator.invert, "!": operator.not_}
_LOOSEST_FIRST: list[dict[str, Callable[[int, int], int]]] = [
    {"||": lambda left, right: bool(left or right)},
    {"&&": lambda left, right: bool(left and right)},
    {"|": operator.or_},
    {"^": operator.xor},
    {"&": operator.and_},
    {"==": operator.eq, "!=": operator.ne},
    {"<": operator.lt, ">": operator.gt, "<=": operator.le, ">=": operator.ge},
    {"<<": lambda left, right: left << min(right, 65), ">>": operator.rshift},
    {"+": operator.add, "-": operator.sub},
    {"*": operator.mul, "/": _quotient, "%": lambda left, right: left - right * _quotient(left, right)},
]
_BINARY = {text: (rank, apply) for rank, level in enumerate(_LOOSEST_FIRST) for text, apply in level.items()}


class Evaluator:
    """Evaluates expressions of numbers alone. Subclasses give names and casts a meaning."""

    def __init__(self) -> None:
        self._depth = 0

    def value(self, tokens: Sequence[Token], anchor: Token) -> int:
        """The value of these tokens. `anchor` locates the fault if there are none."""
        cursor = Cursor(tokens, anchor)
        result = self._expression(cursor)
        cursor.expect("")
        return result

    def named(self, name: Token, cursor: Cursor) -> int:
        """The value of a name that was just read, with any arguments that follow it."""
        raise name.error(f"{name.quoted} is not defined")

    def is_cast(self, cursor: Cursor) -> bool:
        """Step over the rest of a cast, if the bracket that was just read opens one."""
        return False

    def operand(self, cursor: Cursor) -> int:
        token = cursor.take()
        with self.deeper(token):
            if token.text in _UNARY:
                return int(_UNARY[token.text](self.operand(cursor)))
            if token.text == "(":
                if self.is_cast(cursor):
                    return self.operand(cursor)
                result = self._expression(cursor)
                cursor.expect(")")
                return result
            return self.named(token, cursor) if token.is_name else _integer(token)

    @contextmanager
    def deeper(self, token: Token) -> Iterator[None]:
        self._depth += 1
        try:
            limits.SOURCE_NESTING.check(self._depth, token.where)
            yield
        finally:
            self._depth -= 1

    def _expression(self, cursor: Cursor) -> int:
        condition = self._binary(cursor, 0)
        if not cursor.skip("?"):
            return condition
        with self.deeper(cursor.peek()):
            chosen = self._expression(cursor)
            cursor.expect(":")
            otherwise = self._expression(cursor)
        return chosen if condition else otherwise

    def _binary(self, cursor: Cursor, loosest: int) -> int:
        left = self.operand(cursor)
        while cursor.peek().text in _BINARY and _BINARY[cursor.peek().text][0] >= loosest:
            token = cursor.take()
            rank, apply = _BINARY[token.text]
            with self.deeper(token):
                right = self._binary(cursor, rank + 1)
            if (token.text in ("/", "%") and right == 0) or (token.text in ("<<", ">>") and right < 0):
                raise token.error(f"{left} {token.text} {right} has no value")
            left = int(apply(left, right))
            if abs(left) >= 1 << 64:
                raise token.error(f"the result of {token.quoted} does not fit in 64 bits")
        return left


def real(cursor: Cursor) -> float:
    """Read a floating-point literal, with any signs and brackets that a macro has left round it."""
    sign, brackets = 1, 0
    while (token := cursor.take()).text in ("+", "-", "("):
        sign *= -1 if token.text == "-" else 1
        brackets += token.text == "("
    if not (match := _REAL.fullmatch(token.text)):
        raise token.error(f"expected a number, but found {token.quoted}")
    if float(match[1]) >= _FLOAT32_OVERFLOW:
        raise token.error(f"{token.quoted} is too large for a float")
    for _ in range(brackets):
        cursor.expect(")")
    return float(np.float32(sign * float(match[1])))


def _integer(token: Token) -> int:
    if not (match := _INTEGER.fullmatch(token.text)):
        raise token.error(f"expected a whole number, but found {token.quoted}")
    digits = match[1]
    return int(digits, 8 if digits.startswith("0") and digits.isdigit() else 0)
