"""Rows that break a sum or a product which nearly all others obey."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice, permutations

import numpy as np

from ..arrays import Floats, Integers, Mask, last_digit, sample
from ..issues import Issue, Kind
from ..severity import ERROR, NOTE, WARNING
from ..table import CheckedTable
from ..writing import write_days, write_number
from .context import come_in_runs
from .formulas import Formula, propose
from .operands import Operand, find_operands

_MOST_BROKEN = 0.05  # of the rows
_FEWEST_ROWS, _MOST_TRIED, _MOST_FORMULAS = 15, 500, 40
_SLIGHT = 5e-4  # of the result
_FOR_THE_RESULT = 2  # log odds; a computed cell goes stale more often than its parts are wrong
_DECISIVE = 4  # log odds for one operand against the next


def check(table: CheckedTable) -> Iterator[Issue]:
    operands = find_operands(table)
    by_name = {operand.name: operand for operand in operands}
    formulas: dict[frozenset[Operand], Formula] = {}
    for formula in islice(propose(operands), _MOST_TRIED):
        used = frozenset(formula.operands)
        is_new = used not in formulas and len(formulas) < _MOST_FORMULAS
        if is_new and _is_about_the_table(formula) and _is_rule(formula):
            formula = _completed(formula, operands)
            formulas[frozenset(formula.operands)] = formula
    formulas = {u: f for u, f in formulas.items() if not _has_stand_in(f, formulas.values())}
    for rule in table.held:
        if rule.name in ("sum", "product") and by_name.keys() >= set(rule.columns):
            result, *parts = (by_name[name] for name in rule.columns)
            terms, constants = rule.terms[: len(parts)], rule.terms[len(parts) :]
            parts += [Operand.from_constant(text, table.size) for text in constants]
            formula = Formula(rule.name, result, tuple(parts), terms + terms[:1] * len(constants))
            formulas[frozenset(formula.operands)] = formula
    in_force = [formula for formula in formulas.values() if table.learn(formula.rule)]
    broken = {formula: _is_broken(formula, slice(None)) for formula in in_force}
    for formula in in_force:
        for operand in formula.operands:
            if operand.column:
                rows = np.flatnonzero(operand.column.is_suspect)
                written = operand.column.values[operand.column.codes[rows]]
                is_confirmed = np.abs(written - formula.solve(operand, rows)) < operand.step / 2
                rows = rows[~is_confirmed]
                table.suggest(operand.column, rows, _solutions(formula, operand, rows))
    for formula in in_force:
        rows = np.flatnonzero(broken[formula])
        for operand in formula.operands:  # another formula may have explained the row
            rows = rows[~operand.column.is_suspect[rows]] if operand.column else rows
        is_slight = _relative_misses(formula, rows) < _SLIGHT
        if formula.result.column and is_slight.any():
            what = f"Is slightly off {formula.rule.text}"
            column, advice = formula.result.column, "It may be rounding."
            yield Issue(Kind.DEPENDENCY, NOTE, formula.rule, column, what, advice, rows[is_slight])
            rows = rows[~is_slight]
        if len(rows):
            yield from _blame(formula, rows, broken)


def _is_about_the_table(formula: Formula) -> bool:
    """A value that all of a row's children share factors out of any sum over them."""
    is_identity = formula.result.is_total and any(part.is_total for part in formula.parts)
    return any(each.column for each in formula.operands) and not is_identity


def _relative_misses(formula: Formula, rows: Integers) -> Floats:
    """Infinite where all operands are whole numbers or days, since those were not rounded."""
    if formula.result.is_date or all(each.step == 1 for each in formula.operands):
        return np.full(len(rows), np.inf)
    result = formula.result.values[rows]
    misses = np.abs(result - formula.solve(formula.result, rows))
    return np.where(misses <= len(formula.parts), misses / np.maximum(np.abs(result), 1e-9), np.inf)


def _has_stand_in(formula: Formula, others: Iterable[Formula]) -> bool:
    """Whether it holds only because a part mostly equals the true one, as received does ordered."""
    for other in others:
        own, theirs = (set(a.parts) - set(b.parts) for a, b in permutations((formula, other)))
        if other.result is formula.result and len(own) == len(theirs) == 1:
            is_alike = np.mean(own.pop().values == theirs.pop().values) > 0.8
            if is_alike and _count_broken(other) < _count_broken(formula) / 2:
                return True
    return False


def _count_broken(formula: Formula) -> int:
    return int(_is_broken(formula, slice(None)).sum())


def _completed(formula: Formula, operands: list[Operand]) -> Formula:
    """Add the term that a sum lacks because it is zero in nearly all rows."""
    if formula.operation != "sum" or any(part.is_constant for part in formula.parts):
        return formula
    rows = np.flatnonzero(_is_broken(formula, slice(None)))
    for operand in operands if len(rows) else ():
        if operand not in formula.operands and not operand.is_date:
            for sign in "+-":
                parts, terms = (*formula.parts, operand), (*formula.terms, sign)
                longer = replace(formula, parts=parts, terms=terms)
                is_better = np.isfinite(operand.values[rows]).all() and (
                    _is_broken(longer, rows).mean() < 0.5
                )
                if is_better and _count_broken(longer) < len(rows) / 2:
                    return longer
    return formula


def _is_broken(formula: Formula, rows: Integers | slice) -> Mask:
    result = formula.result.values[rows]
    misses = np.abs(result - formula.solve(formula.result, rows))
    is_broken = misses > formula.tolerance(rows)
    # Where the formula is otherwise exact, the parts were not rounded and a small miss counts.
    is_off = misses > 1.5 * formula.result.step + 1e-6 * np.abs(result)
    if (
        np.count_nonzero(is_off & ~is_broken) <= 0.01 * len(result)
        and np.nanmedian(misses) <= formula.result.step / 2
    ):
        is_broken |= is_off
    if formula.operation == "product":  # a ratio may be written with a digit less
        own_steps = 10.0 ** np.minimum(last_digit(result[is_broken]), -1)
        is_broken[is_broken] = misses[is_broken] > own_steps / 2
        for part in (part for part in formula.parts if part.step < 0.1 and is_broken.any()):
            values, solved = part.values[rows][is_broken], formula.solve(part, rows)[is_broken]
            own_steps = 10.0 ** np.minimum(last_digit(values), -1)
            is_ratio = np.nanmedian(misses) > formula.result.step / 2  # and no exact factor
            is_broken[is_broken] = ~(is_ratio & (np.abs(values - solved) <= own_steps / 2))
    return is_broken


def _is_rule(formula: Formula) -> bool:
    rows = sample(np.arange(len(formula.result.values)), 5000)
    rows = rows[np.isfinite(formula.result.values[rows] + formula.solve(formula.result, rows))]
    if len(rows) < _FEWEST_ROWS:
        return False
    broken = np.count_nonzero(_is_broken(formula, rows))
    if broken > max(_MOST_BROKEN * len(rows), 1):
        return False
    misses = np.abs(formula.result.values[rows] - formula.solve(formula.result, rows))
    if (
        broken > 2
        and (misses[_is_broken(formula, rows)] <= len(formula.parts) * formula.result.step).mean()
        > 0.8
    ):
        return False  # whole numbers that were rounded, as percentages are
    # Each operand has to matter: with its values shuffled, the formula must fail far more often.
    own = [replace(each, values=each.values[rows]) for each in (formula.result, *formula.parts)]
    for operand in own[: len(formula.operands)]:
        moved = replace(operand, values=np.random.default_rng(0).permutation(operand.values))
        result, *parts = (moved if each is operand else each for each in own)
        failing = _is_broken(replace(formula, result=result, parts=tuple(parts)), slice(None)).sum()
        if failing < max(10 * broken, 0.7 * _FEWEST_ROWS):
            return False
    return True


def _blame(formula: Formula, rows: Integers, broken: dict[Formula, Mask]) -> Iterator[Issue]:
    """Blame the operand whose corrected value is likeliest, and correct it if none comes close."""
    scores = np.array([_plausibility(formula, each, rows, broken) for each in formula.operands])
    together = scores.sum(axis=1)
    together[0] += _FOR_THE_RESULT
    scores[0] += _FOR_THE_RESULT
    best, second = np.argsort(-together, kind="stable")[:2].tolist()
    if together[best] - together[second] >= _DECISIVE:  # errors tend to come from one column
        scores[best] += 3 * _DECISIVE
    ranked = np.sort(scores, axis=0)
    is_proven = ranked[-1] - ranked[-2] >= _DECISIVE
    own = next(at for at, each in enumerate(formula.operands) if each.column)
    culprits = np.where(is_proven, scores.argmax(axis=0), own)
    is_proven &= not come_in_runs(rows)
    for at, operand in enumerate(formula.operands):
        is_blamed = culprits == at
        if operand.column and is_blamed.any():
            solved = zip(
                _solutions(formula, operand, rows[is_blamed]), is_proven[is_blamed], strict=True
            )
            texts = [text if proven else None for text, proven in solved]
            what = f"Breaks {formula.rule.text}, which nearly all other rows obey"
            is_sure = len(rows) <= 0.02 * len(operand.values) and all(texts)
            severity, advice = ERROR if is_sure else WARNING, "Check each of those cells."
            yield Issue(
                Kind.DEPENDENCY,
                severity,
                formula.rule,
                operand.column,
                what,
                advice,
                rows[is_blamed],
                texts,
            )


def _plausibility(
    formula: Formula, operand: Operand, rows: Integers, broken: dict[Formula, Mask]
) -> Floats:
    """The log likelihood of each row if this operand is the wrong one, up to a constant.

    True parts are drawn from their columns and give the result; a wrong cell can be anything.
    """
    known = np.sort(sample(np.delete(operand.values, rows), 20_000))
    known = known[np.isfinite(known)]
    if not len(known):
        return np.zeros(len(rows))
    solved = _log_share(_rounded(formula, operand, rows), known, operand.step)
    seen = _log_share(operand.values[rows], known, operand.step)
    scores = np.maximum(seen, solved - 1)
    if operand is not formula.result:
        scores += solved - seen
    for other, is_broken in broken.items():
        if other is not formula and operand in other.operands:
            is_tested = np.isfinite(other.result.values[rows] + other.solve(other.result, rows))
            scores += np.where(is_broken[rows], 2, -2) * is_tested * _DECISIVE
    return scores


def _log_share(values: Floats, known: Floats, step: float) -> Floats:
    """By the rows that have each value, and by how close together its neighbours are."""
    start, end = (known.searchsorted(values + side * step / 2) for side in (-1, 1))
    low, high = known[np.maximum(start - 5, 0)], known[np.minimum(end + 4, len(known) - 1)]
    width = np.maximum(high, values) - np.minimum(low, values)
    novelty = len(np.unique(known)) / len(known)
    count = (1 - novelty) * (end - start) + novelty * 10 * step / (width + 10 * step)
    beyond = np.abs(values - np.clip(values, known[0], known[-1])) / (known.std() + step)
    return np.nan_to_num(np.log(count / len(known)) - np.minimum(5 * beyond, 20), nan=-50)


def _rounded(formula: Formula, operand: Operand, rows: Integers) -> Floats:
    """The operand's corrected values at its own precision, or NaN where none fits."""
    exact = formula.solve(operand, rows)
    values = np.round(exact / operand.step) * operand.step
    if operand is formula.result or formula.operation == "sum":
        return values
    with np.errstate(divide="ignore", invalid="ignore"):
        shift, scale = formula.factors()[formula.parts.index(operand)]
        ratio = (shift + scale * values) / (shift + scale * exact)
    miss = np.abs(formula.result.values[rows] * (ratio - 1))
    slack = formula.result.step * 0.51 + 1e-6 * np.abs(formula.result.values[rows])
    return np.where(miss <= slack, values, np.nan)


def _solutions(formula: Formula, operand: Operand, rows: Integers) -> list[str | None]:
    """None where the formula's own rounding leaves the last digit open."""
    column = operand.column
    assert column
    if column.format.notation or not len(rows):
        return [None] * len(rows)
    some = sample(np.arange(len(operand.values)), 1000)
    misses = np.abs(_rounded(formula, operand, some) - operand.values[some])
    is_exact = misses <= 1e-9 * np.abs(operand.values[some])
    if is_exact.sum() < 0.9 * np.isfinite(misses).sum():
        return [None] * len(rows)
    if operand.is_date:
        return write_days(column, _rounded(formula, operand, rows))
    values = _rounded(formula, operand, rows).tolist()
    return [write_number(column, value) if np.isfinite(value) else None for value in values]
