"""Find the sums and products that a table's numbers obey, from a sample of its rows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np

from ..arrays import Floats, Integers, sample
from ..issues import Rule
from .operands import Operand

_PROBED_ROWS, _FEWEST_ROWS = 96, 15
_LEAST_PROBED = 0.75  # of the probed rows have to obey, for all rows to be tried
_MOST_COMBINED = 30  # columns, in the search for longer formulas
_FEWEST_LEVELS = 8
_NOISE = 1e-6  # relative; a 32-bit float is no more exact
# How a part enters a product.
FACTORS = {"x": (0, 1), "x/100": (0, 0.01), "100x": (0, 100), "1-x": (1, -1), "1+x": (1, 1)}


@dataclass(frozen=True)
class Formula:
    """`result` is the sum or the product of its parts, each taken as `terms` says."""

    operation: str  # "sum" or "product"
    result: Operand
    parts: tuple[Operand, ...]
    terms: tuple[str, ...]  # "+" or "-" in a sum, and a key of FACTORS in a product

    @property
    def operands(self) -> tuple[Operand, ...]:
        return self.result, *(part for part in self.parts if not part.is_constant)

    @property
    def right_side(self) -> str:
        pairs = zip(self.terms, self.parts, strict=True)
        if self.operation == "sum":
            return " ".join(f"{sign} {part.name}" for sign, part in pairs).removeprefix("+ ")
        forms = {"x": "{}", "x/100": "{} / 100", "100x": "{} × 100"}
        return " × ".join(forms.get(t, f"(1 {t[1:2]} {{}})").format(p.name) for t, p in pairs)

    @cached_property
    def rule(self) -> Rule:
        names = tuple(each.name for each in self.operands)
        tolerance = float(np.nanmax(self.tolerance(), initial=0))
        text = f"{self.result.name} = {self.right_side}"
        # A constant comes last, and its term is the number itself.
        terms = (
            p.name if p.is_constant else t for t, p in zip(self.terms, self.parts, strict=True)
        )
        return Rule(self.operation, names, tuple(terms), text, tolerance)

    def factors(self) -> list[tuple[float, float]]:
        """The constant that is added to each part, and the one that it is multiplied by first."""
        return [FACTORS.get(term) or (0, int(f"{term}1")) for term in self.terms]

    def _taken(self, rows: Integers | slice) -> Floats:
        pairs = zip(self.factors(), self.parts, strict=True)
        return np.array([shift + scale * part.values[rows] for (shift, scale), part in pairs])

    def solve(self, operand: Operand, rows: Integers | slice = slice(None)) -> Floats:
        """Return what one operand would have to be, given the others."""
        taken, is_sum = self._taken(rows), self.operation == "sum"
        if operand is self.result:
            return taken.sum(axis=0) if is_sum else taken.prod(axis=0)
        at, result = self.parts.index(operand), self.result.values[rows]
        rest, (shift, scale) = np.delete(taken, at, axis=0), self.factors()[at]
        with np.errstate(divide="ignore", invalid="ignore"):
            own = result - rest.sum(axis=0) if is_sum else result / rest.prod(axis=0)
        return (own - shift) / scale

    def tolerance(self, rows: Integers | slice = slice(None)) -> Floats:
        """How far rounding can move the result. Parts that are whole numbers count as exact."""
        taken = np.abs(self._taken(rows))
        pairs = zip(self.factors(), self.parts, strict=True)
        halves = np.array([[abs(scale) * p.step / 2 * (p.step < 1)] for (_, scale), p in pairs])
        if self.operation == "sum":
            noise = 1e-14 if all(each.step >= 1e-5 for each in self.operands) else _NOISE
            return self.result.step * 0.5001 + halves.sum() + noise * taken.sum(axis=0)
        product = taken.prod(axis=0)
        moved = (taken + halves).prod(axis=0) - product
        return self.result.step * 0.5001 + moved + _NOISE * product


def propose(operands: Sequence[Operand]) -> Iterator[Formula]:
    """Yield formulas that most sampled rows obey, the shortest first."""
    if len(operands) < 2 or len(operands[0].values) < _FEWEST_ROWS:
        return
    rows = sample(np.arange(len(operands[0].values)), 20 * _PROBED_ROWS)
    matrix = np.array([operand.values[rows] for operand in operands])
    # The rows with the most to say, so that sparse columns are tried too.
    telling = np.argsort(-(np.isfinite(matrix) & (matrix != 0)).sum(axis=0), kind="stable")
    probe = matrix[:, sample(telling[: max(len(rows) // 2, _PROBED_ROWS)], _PROBED_ROWS)]
    steps = np.array([operand.step for operand in operands])
    own = sum(operand.column is not None for operand in operands)  # these come first
    rates = [at for at, each in enumerate(operands) if not each.is_date and _is_rate(probe[at])]

    def matching(values: Floats, slack: Floats | float, *used: int) -> list[Operand]:
        """Of a formula's operands, one at least has to be the table's own."""
        size = len(operands) if min(used) < own else own
        values = np.where(values == 0, np.nan, values)
        misses = np.abs(probe[:size] - values) - (slack + _NOISE * np.abs(values))
        close = (misses <= steps[:size, None]).sum(axis=1)
        found = np.flatnonzero(close >= _LEAST_PROBED * _FEWEST_ROWS)
        if len(found):
            filled = np.isfinite(probe[found] + values).sum(axis=1)
            found = found[(filled >= _FEWEST_ROWS) & (close[found] >= _LEAST_PROBED * filled)]
        return [operands[at] for at in found.tolist() if at not in used]

    for at, part in enumerate(operands):
        if part.is_total:
            yield from (Formula("sum", r, (part,), ("+",)) for r in matching(probe[at], 0.01, at))
    numbers = [at for at, operand in enumerate(operands) if not operand.is_date]
    for a, b in combinations(range(len(operands)), 2):
        parts = operands[a], operands[b]
        for result in matching(probe[a] + probe[b], steps[a] + steps[b], a, b):
            if result.is_date == (parts[0].is_date or parts[1].is_date):
                yield Formula("sum", result, parts, ("+", "+"))
        if a < own:
            yield from _with_constant(operands[a], operands[b], probe[a], probe[b])
        if a in numbers and b in numbers:
            slack = sum(steps[m] * np.abs(probe[n]) * (steps[m] < 1) for m, n in ((a, b), (b, a)))
            for term, (shift, scale) in FACTORS.items():
                for first, second in ((a, b), (b, a))[: 1 + shift]:
                    if shift and second not in rates:
                        continue
                    product = probe[first] * (shift + scale * probe[second])
                    for result in matching(product, slack * abs(scale), a, b):
                        pair = operands[first], operands[second]
                        yield Formula("product", result, pair, ("x", term))
    numbers = numbers[:_MOST_COMBINED]
    rates = [at for at in rates if at in numbers]
    for rate in rates[:5]:
        for a, b in combinations([at for at in numbers if at not in rates], 2):
            for term in ("1-x", "1+x"):
                product = probe[a] * probe[b] * (1 + FACTORS[term][1] * probe[rate])
                for result in matching(product, 0, a, b, rate):
                    three = operands[a], operands[b], operands[rate]
                    yield Formula("product", result, three, ("x", "x", term))
    yield from _long_sums([operands[at] for at in numbers], matrix[numbers])


def _with_constant(
    first: Operand, second: Operand, own: Floats, theirs: Floats
) -> Iterator[Formula]:
    """A due date is so many days after another, and a gross price so many times the net one."""
    is_filled = np.isfinite(own + theirs) & (own != 0) & (theirs != 0)
    if first.is_date != second.is_date or is_filled.sum() < _FEWEST_ROWS:
        return
    own, theirs, size = own[is_filled], theirs[is_filled], len(first.values)
    if first.is_date:
        days = np.sort(theirs - own)[len(own) // 2]
        if days and days % 1 == 0 and np.mean(theirs - own == days) >= _LEAST_PROBED:
            earlier, later = (first, second) if days > 0 else (second, first)
            constant = Operand.from_constant(f"{abs(days):.0f}", size)
            yield Formula("sum", later, (earlier, constant), ("+", "+"))
        return
    if len(np.unique(own)) < _FEWEST_LEVELS:
        return  # a few levels are in proportion by design or by chance
    ratio = np.sort(theirs / own)[len(own) // 2]
    slack = (second.step + abs(ratio) * first.step * (first.step < 1)) * 0.51 + _NOISE * np.abs(
        theirs
    )
    if np.mean(np.abs(own * ratio - theirs) <= 4 * slack) < _LEAST_PROBED / 2:
        return
    for text in (f"{ratio:.{digits}g}" for digits in range(1, 7)):
        if np.mean(np.abs(own * float(text) - theirs) <= slack) >= 0.9:
            if float(text) != 1:
                yield Formula(
                    "product", second, (first, Operand.from_constant(text, size)), ("x", "x")
                )
            return


def _is_rate(values: Floats) -> bool:
    return not ((values < 0) | (values > 1)).any()


def _long_sums(operands: Sequence[Operand], matrix: Floats) -> Iterator[Formula]:
    """Regress each column on those before it, and keep what fits with weights of 1 and -1."""
    is_dense = np.isfinite(matrix).mean(axis=1) >= 0.8
    operands = [each for each, dense in zip(operands, is_dense, strict=True) if dense]
    matrix = matrix[is_dense][:, np.isfinite(matrix[is_dense]).all(axis=0)][:, :400]
    basis: list[int] = []
    for at, operand in enumerate(operands):
        if matrix.shape[1] < 2 * len(basis) + _FEWEST_ROWS:
            return
        known, values, kept = matrix[basis].T, matrix[at], np.arange(matrix.shape[1])
        for share in (0.95, 0.9, 0.85, 0.85):  # refitted without the worst rows, which may be wrong
            weights = np.linalg.lstsq(known[kept], values[kept])[0]
            kept = np.argsort(np.abs(values - known @ weights))[: int(share * len(values))]
        signs = np.array(np.round(weights), float)
        slack = operand.step + sum(operands[n].step for n in np.array(basis, int)[signs != 0]) / 2
        is_close = np.abs(values - known @ signs) <= slack + _NOISE * np.abs(values)
        if not signs.any() or np.abs(signs).max() > 1 or is_close.mean() < 0.9:
            basis.append(at)
        elif np.count_nonzero(signs) > 2:
            sides = {operand: -1.0} | {
                operands[n]: s for n, s in zip(basis, signs, strict=True) if s
            }
            # The total is the one that stands alone on its side, or else the last.
            lone = (each for each in sides if list(sides.values()).count(sides[each]) == 1)
            result = next(lone, operand)
            parts = tuple(each for each in operands if each in sides and each is not result)
            terms = tuple("-" if sides[each] == sides[result] else "+" for each in parts)
            yield Formula("sum", result, parts, terms)
