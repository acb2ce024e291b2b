"""Rows in which two dates, or a least and a greatest value, are in the wrong order."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import permutations

import numpy as np

from ...tables.words import split_words
from ..arrays import Floats, Integers, Mask, crosses_smoothly, sample
from ..issues import Issue, Kind, Rule
from ..severity import ERROR, WARNING
from ..table import CheckedTable
from .operands import Operand, find_operands

_FEWEST_ROWS, _MOST_DATES = 20, 30
_MOST_BROKEN, _MOST_BROKEN_IF_NAMED = 0.03, 0.2  # of the rows
_FIRST = frozenset({"min", "minimum", "low", "lowest", "start", "begin", "from", "first", "birth"})
_LAST = frozenset({"max", "maximum", "high", "highest", "end", "finish", "to", "last", "death"})
_BIRTH = frozenset({"birth", "dob", "born", "birthdate"})


def check(table: CheckedTable) -> Iterator[Issue]:
    operands = find_operands(table)
    dates = [each for each in operands if each.is_date][:_MOST_DATES]
    numbers = [each for each in operands if not each.is_date]
    pairs = [*permutations(dates, 2), *(p for p in permutations(numbers, 2) if _are_ends(*p))]
    held = {rule.columns for rule in table.held if rule.name == "order"}
    broken: dict[tuple[Operand, Operand], Integers] = {}
    for first, last in pairs:
        rule = _rule(first, last)
        is_own = first.column or last.column
        if is_own and (rule.columns in held or _is_rule(first, last)) and table.learn(rule):
            broken[first, last] = np.flatnonzero(_margins(first, last) < 0)
    # The wrong cell lies far from its column's others, or breaks the most orders, or is the later.
    breaks = Counter((each, row) for pair, rows in broken.items() for each in pair for row in rows)
    for pair, rows in broken.items():
        for each in pair if len(rows) else ():
            breaks.update({(each, row): _MOST_DATES for row in rows[_is_remote(each, rows)]})
    blamed, seen = defaultdict[tuple[Operand, Operand, Operand], list[int]](list), set()
    for (first, last), rows in broken.items():
        for row in rows.tolist():
            is_first = first.column and (breaks[first, row] > breaks[last, row] or not last.column)
            if (culprit := first if is_first else last, row) not in seen:
                seen.add((culprit, row))
                blamed[first, last, culprit].append(row)
    for (first, last, culprit), listed in blamed.items():
        below, above = ("Lies before", "Lies after") if first.is_date else ("Is below", "Is above")
        what = f"{below} {first.name}" if culprit is last else f"{above} {last.name}"
        severity = ERROR if _are_ends(first, last) else WARNING
        what, advice = f"{what}, unlike in nearly all other rows", "Check both cells."
        rule = _rule(first, last)
        yield Issue(Kind.DEPENDENCY, severity, rule, culprit.column, what, advice, np.array(listed))


def _is_remote(operand: Operand, rows: Integers) -> Mask:
    low, high = np.nanquantile(operand.values, (_MOST_BROKEN, 1 - _MOST_BROKEN))
    return np.abs(operand.values[rows] - (low + high) / 2) > high - low


def _rule(first: Operand, last: Operand) -> Rule:
    verb = "is not after" if first.is_date else "is at most"
    return Rule("order", (first.name, last.name), text=f"{first.name} {verb} {last.name}")


def _are_ends(first: Operand, last: Operand) -> bool:
    """Whether their names differ as `min price` and `max price` do, or the first is a birth."""
    own, theirs = (set(split_words(each.name.rpartition(".")[2])) for each in (first, last))
    if first.is_date and own & _BIRTH and not theirs & _BIRTH and (first.column or last.column):
        return True
    is_pair = len(own - theirs) == len(theirs - own) == 1 and own - theirs <= _FIRST
    is_whole = first.is_date or own.isdisjoint(("month", "day", "hour", "minute"))
    return is_pair and theirs - own <= _LAST and is_whole and bool(first.column and last.column)


def _margins(first: Operand, last: Operand, rows: Integers | slice = slice(None)) -> Floats:
    if first.is_date and first.step != last.step:  # a day is not before its own afternoon
        return np.floor(last.values[rows]) - np.floor(first.values[rows])
    return last.values[rows] - first.values[rows]


def _is_rule(first: Operand, last: Operand) -> bool:
    margins = _margins(first, last, sample(np.arange(len(first.values)), 50_000))
    margins = margins[np.isfinite(margins)]
    wrong, is_named = int(np.count_nonzero(margins < 0)), _are_ends(first, last)
    if np.count_nonzero(margins > 0) < (_FEWEST_ROWS if not is_named else 8):
        return False
    if is_named and (first.is_date or not wrong or not crosses_smoothly(margins)):
        return wrong <= _MOST_BROKEN_IF_NAMED * len(margins)
    is_rare = wrong <= max(_MOST_BROKEN * len(margins), 1)
    return is_rare and not (wrong and crosses_smoothly(margins))
