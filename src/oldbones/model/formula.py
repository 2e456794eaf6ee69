"""Polynomials over a fragment's inputs: the form in which every consumer reads a combiner."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from enum import IntEnum
from math import prod
from typing import Any

MOST_STAGES = 4


class Input(IntEnum):
    """V is the lit vertex colour, and A to D are the samples of stages 0 to 3. Each is followed by its alpha."""

    V = 0
    V_ALPHA = 1
    A = 2
    A_ALPHA = 3
    B = 4
    B_ALPHA = 5
    C = 6
    C_ALPHA = 7
    D = 8
    D_ALPHA = 9

    @property
    def alpha(self) -> Input:
        return Input(self | 1)

    @property
    def stage(self) -> int:
        """-1 for the vertex colour."""
        return self // 2 - 1


type Term = tuple[tuple[Input, ...], float]  # sorted factors, and their coefficient


@dataclass(frozen=True)
class Formula:
    """A sum of products, kept in one canonical order so that equal formulas compare equal."""

    terms: tuple[Term, ...]

    @staticmethod
    def of(value: Formula | Input | float) -> Formula:
        if isinstance(value, Formula):
            return value
        return _collect([((value,), 1.0) if isinstance(value, Input) else ((), float(value))])

    @property
    def alpha(self) -> Formula:
        """The same formula, on each input's alpha."""
        return _collect((tuple(factor.alpha for factor in factors), scale) for factors, scale in self.terms)

    @property
    def inputs(self) -> set[Input]:
        return {factor for factors, _ in self.terms for factor in factors}

    def evaluate(self, values: Mapping[Input, Any]) -> Any:
        """The value at `values`, which may be numbers, arrays that broadcast, or other formulas."""
        return sum(scale * prod(values[factor] for factor in factors) for factors, scale in self.terms)

    def __add__(self, other: Formula | float) -> Formula:
        return _collect(self.terms + Formula.of(other).terms)

    def __mul__(self, other: Formula | float) -> Formula:
        return _collect(
            (ours + theirs, our_scale * their_scale)
            for ours, our_scale in self.terms
            for theirs, their_scale in Formula.of(other).terms
        )

    def __sub__(self, other: Formula | float) -> Formula:
        return self + -1 * other

    def __rsub__(self, other: float) -> Formula:
        return -1 * self + other

    __radd__ = __add__
    __rmul__ = __mul__


def mix(start: Formula | float, end: Formula | float, amount: Formula) -> Formula:
    return start * (1 - amount) + end * amount


def _collect(terms: Iterable[Term]) -> Formula:
    totals: dict[tuple[Input, ...], float] = defaultdict(float)
    for factors, scale in terms:
        totals[tuple(sorted(factors))] += scale
    return Formula(tuple(sorted((factors, scale) for factors, scale in totals.items() if scale)))
