"""The little algebra that fitting combiners to texture stages needs."""

from collections.abc import Mapping
from functools import cache
from itertools import product

from oldbones.model.formula import Formula, Input

ZERO, HALF, ONE = map(Formula.of, (0, 0.5, 1))

_THEMSELVES = {each: Formula.of(each) for each in Input}


def substituted(formula: Formula, values: Mapping[Input, float]) -> Formula:
    return Formula.of(formula.evaluate(_THEMSELVES | dict(values)))


def quotient(dividend: Formula, divisor: Formula) -> Formula | None:
    """None unless it divides exactly."""
    factors, scale = _leading(divisor)
    result = ZERO
    while dividend.terms:
        left, amount = _leading(dividend)
        rest = list(left)
        for factor in factors:
            if factor not in rest:
                return None
            rest.remove(factor)
        term = Formula(((tuple(rest), amount / scale),))
        result, dividend = result + term, dividend - term * divisor
    return result


@cache
def span(formula: Formula) -> tuple[float, float]:
    """Its least and greatest values, over each input at 0, a half and 1."""
    inputs = sorted(formula.inputs)
    points = product((0, 0.5, 1), repeat=len(inputs))
    values = [formula.evaluate(dict(zip(inputs, point, strict=True))) for point in points]
    return min(values), max(values)


def length(formula: Formula) -> int:
    return sum(1 + len(factors) for factors, _ in formula.terms)


def textures_of(*formulas: Formula | None) -> list[int]:
    return sorted({used.stage for formula in formulas if formula for used in formula.inputs} - {-1})


def color_of(texture: int) -> Input:
    return Input(Input.A + 2 * texture)


def _leading(formula: Formula) -> tuple[tuple[Input, ...], float]:
    return max(formula.terms, key=lambda term: (len(term[0]), term[0]))
