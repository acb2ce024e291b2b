"""Columns that say the same: near copies, a column and its bins or labels, a sum and its parts."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from ...wording import listed
from ..expressions import cells, literal
from ..sentences import name, share
from ..variables import DATE, TEXT, Floats, Ints, Variable
from .evidence import Evidence
from .finding import Finding, Numbers
from .measures import Measure
from .significance import group_means

_COLLINEAR, _WITH_FOCUS = 0.95, 0.99  # rank correlations; what is less to the focus is a driver
_WITH_GUESSED_FOCUS = 0.97  # nobody has asked what drives that one
_SETTLED = 0.97  # of the errors of guessing a column's commonest value, that another prevents
_LARGELY = 0.8  # the same, between two categories beside the focus
_EXACT = 0.9995  # of a column's variance, that a formula has to explain
_ROWS, _FEWEST_ROWS, _MOST_COLUMNS, _MOST_NAMED = 3000, 20, 60, 4
_ROWS_A_VALUE, _MOST_BINS, _FEWEST_CODES = 4, 24, 8


@dataclass(frozen=True, eq=False)
class Redundancy(Finding):
    kind = "redundancy"
    members: list[Variable]
    bound: float

    @property
    def by(self) -> list[Variable]:
        return self.members

    @property
    def pairs(self) -> Iterator[tuple[Variable, Variable]]:
        """Those whose tie is no news any more."""
        return combinations(self.members, 2)

    @property
    def is_of_copies(self) -> bool:
        """Whether what holds of one member holds of the others."""
        return True

    def chance(self, evidence: Evidence) -> float:
        return self.bound


@dataclass(frozen=True, eq=False)
class Collinear(Redundancy):
    def code(self) -> list[str]:
        names = ", ".join(literal(each.name) for each in self.members)
        return [
            f"columns = df[[{names}]].dropna()",
            f"columns = columns.iloc[:: len(columns) // {20 * _ROWS} + 1]",
            "view = columns.rank().corr()",
            "rows, there, elsewhere = len(columns), view.abs().min(axis=None), np.nan",
        ]

    def chart(self) -> str:
        one, other = (literal(each.name) for each in self.members[:2])
        return f"scatter(axes(), columns[{one}], columns[{other}], {one}, {other})"

    def say(self, numbers: Numbers) -> str | None:
        if not numbers["there"] > _COLLINEAR - 0.1:
            return None
        names, least = (
            [name(each.name) for each in self.members],
            np.floor(numbers["there"] * 100 + 1e-6) / 100,
        )
        if len(names) > _MOST_NAMED:
            names[_MOST_NAMED - 1 :] = [f"{len(names) - _MOST_NAMED + 1} more columns"]
        if len(self.members) == 2:
            sign = "-" if numbers["view"].iloc[0, 1] < 0 else ""
            return (
                f"{listed(names)} say much the same: their rank correlation is {sign}{least:.2f}."
            )
        return f"{listed(names)} say much the same: any two correlate by {least:.2f} or more."


@dataclass(frozen=True, eq=False)
class Settled(Redundancy):
    """The first member's value gives the second's."""

    @property
    def is_of_copies(self) -> bool:
        return (
            self.members[0].is_quantity
            or len(self.members[0].levels) <= len(self.members[1].levels) + 1
        )

    def chance(self, evidence: Evidence) -> float:
        column, label = self.members
        measure = Measure(label, int(label.sizes.argmax()))
        groups = (
            np.unique(column.values, return_inverse=True)[1]
            if column.is_quantity
            else column.codes + 1
        )
        contrast = group_means(measure.standard, groups, measure.known)
        return len(evidence.own) ** 2 * evidence.judge.chance(measure, contrast, by=[column])

    def code(self) -> list[str]:
        one, other = (cells("df", each) for each in self.members)
        return [
            f"counts = df.groupby([{one}, {other}]).size()",
            "rows = counts.sum()",
            "there, elsewhere = counts.groupby(level=0).max().sum() / rows, np.nan",
            "view = counts.nlargest(12).unstack()"
            if not self.members[0].is_quantity
            else f'view = {one}.groupby({other}).agg(["min", "max"]).sort_values("min").head(15)',
        ]

    def chart(self) -> str:
        if self.members[0].is_quantity:
            return f"ranges(axes(), view, {literal(self.members[0].name)})"
        return 'grid(axes(), view, "rows")'

    def say(self, numbers: Numbers) -> str | None:
        one, other = (name(each.name) for each in self.members)
        if numbers["there"] == 1:
            return f"{other} adds nothing to {one}, which gives its value in every row."
        where = f"{share(numbers['there'])} of the rows"
        return f"{other} adds little to {one}, which gives its value in {where}."


@dataclass(frozen=True, eq=False)
class Formula(Redundancy):
    """The first member is a weighted sum of the others, or a product."""

    weights: list[int]  # signs, or none if they are not all 1 and -1
    is_product: bool

    @property
    def is_of_copies(self) -> bool:
        return False

    @property
    def pairs(self) -> Iterator[tuple[Variable, Variable]]:
        return ((self.members[0], part) for part in self.members[1:])

    def code(self) -> list[str]:
        names = ", ".join(literal(each.name) for each in self.members)
        return [
            f"columns = df[[{names}]].dropna().astype(float)",
            *(["columns = np.log(columns[(columns > 0).all(axis=1)])"] * self.is_product),
            "actual, parts = columns.iloc[:, 0], columns.iloc[:, 1:].assign(_constant=1)",
            "weights = np.linalg.lstsq(parts, actual, rcond=None)[0]",
            'view, computed = pd.DataFrame({"weight": weights}, parts.columns), parts @ weights',
            "rows, elsewhere = len(actual), np.nan",
            "there = 1 - (actual - computed).var() / actual.var()",
        ]

    def chart(self) -> str:
        own = ("log of " if self.is_product else "") + self.members[0].name
        return f'scatter(axes(), computed, actual, "as computed from the others", {literal(own)})'

    def say(self, numbers: Numbers) -> str | None:
        result, *parts = (name(each.name) for each in self.members)
        if not numbers["there"] > _COLLINEAR:
            return None
        how = listed(parts)
        if self.weights:
            signs = (
                {1: " times ", -1: " over "} if self.is_product else {1: " plus ", -1: " minus "}
            )
            terms = sorted(zip(self.weights, parts, strict=True), key=lambda term: -term[0])
            how = terms[0][1] + "".join(signs[weight] + part for weight, part in terms[1:])
        return f"{result} can be computed from {how}, so their ties are no news."


def find(evidence: Evidence) -> Iterator[Redundancy]:
    some = slice(None, None, len(evidence.rows) // _ROWS + 1)
    columns = [
        c for c in (*evidence.own, *evidence.derived) if (c.codes[some] >= 0).sum() >= _FEWEST_ROWS
    ]
    columns.sort(key=lambda column: -evidence.importance(column))
    groups = list(_collinear(evidence, [c for c in columns if c.is_ordered], some))
    yield from groups
    copies = {each for group in groups for each in group.members[1:]}
    columns = [c for c in columns if c not in copies and not c.parts][:_MOST_COLUMNS]
    yield from _settled(evidence, [c for c in columns if c.kind != DATE])
    for is_product in (False, True):
        yield from _formulas([c for c in columns if c.is_quantity], some, is_product)


def _collinear(evidence: Evidence, columns: list[Variable], some: slice) -> Iterator[Collinear]:
    if len(columns) < 2:
        return
    measures = [Measure(column) for column in columns]
    ranks = np.array([each.ranks[some] for each in measures], np.float32)
    known = np.array([each.known[some] for each in measures], np.float32)
    squares, shared = ranks**2 @ known.T, known @ known.T
    ties = np.abs(ranks @ ranks.T) / np.sqrt(np.maximum(squares * squares.T, 1e-9))
    ties *= shared >= 0.5 * np.maximum.outer(shared.diagonal(), shared.diagonal())
    is_focus = np.array([column.name in evidence.focus for column in columns])
    kinds = np.array([(column.kind == DATE) + 2 * bool(column.parts) for column in columns])
    with_focus = _WITH_FOCUS if evidence.subject.is_focus_given else _WITH_GUESSED_FOCUS
    is_tied = ties >= np.where(is_focus | is_focus[:, None], with_focus, _COLLINEAR)
    is_tied &= (kinds == kinds[:, None]) & (kinds != 1)
    is_free, tests = np.ones(len(columns), bool), len(columns) ** 2 / 2
    for at, measure in enumerate(measures):
        members, chances = [at], []
        for other in np.flatnonzero(is_tied[at] & is_free & is_free[at]).tolist():
            if other != at and (ties[other, members] >= _COLLINEAR - 0.03).all():
                among = measures[other].known
                chance = tests * evidence.judge.chance(measure, measures[other].ranks, among=among)
                # No two series drift alike to four digits.
                if chance < 0.01 or ties[at, other] > 0.9999:
                    members.append(other)
                    chances.append(chance if chance < 0.01 else 0)
        if chances:
            is_free[members] = False
            strength = 1 - 0.5 ** (len(members) - 1)
            yield Collinear(None, strength, [columns[each] for each in members], max(chances))


def _settled(evidence: Evidence, columns: list[Variable]) -> Iterator[Settled]:
    labels = [c for c in columns if not c.is_binned and c.kind != TEXT]
    ids = {each.column.name for each in evidence.entities if each.is_anonymous}
    said: set[frozenset[Variable]] = set()
    for label in labels:
        rows = evidence.independent_rows(label)
        some = rows[:: len(rows) // _ROWS + 1]
        for column in (c for c in columns if c is not label and frozenset((c, label)) not in said):
            known = (label.codes[some] >= 0) & (column.codes[some] >= 0)
            own = label.codes[some][known]
            errors = len(own) - np.bincount(own).max(initial=0)
            if errors < _FEWEST_ROWS or known.mean() < 0.3:
                continue
            # A label that the focus gives explains it, unless it is the focus cut into bins.
            is_explained = _is_asked_amount(evidence, column) and label.name not in evidence.focus
            if is_explained and len(rows) < len(evidence.independent_rows(column)):
                continue  # what a customer has was not cut from the amount of each order
            # A number of a dozen values that each have their label is a code.
            is_amount = column.is_quantity and len(column.levels) < _FEWEST_CODES
            if column.is_binned or is_amount or is_explained:
                left = _errors_in_order(own, values := column.values[some][known])
                if is_explained:  # among a few prices, one change of label stands for many rows
                    left *= len(values) / len(np.unique(values))
            else:
                left = _errors_by_value(own, column.codes[some][known])
            is_strict = column.is_ordered or label.is_ordered
            is_strict |= evidence.subject.is_focus_given and bool(
                {column.name, label.name} & {*evidence.focus}
            )
            if left <= (1 - (_SETTLED if is_strict else _LARGELY)) * errors:
                said.add(frozenset((column, label)))
                # That a customer has one town is how tables are made, and needs no saying.
                is_plain = column.name in ids or len(column.levels) > 3 * len(label.levels)
                is_plain &= not column.is_quantity
                yield Settled(None, 0 if is_plain else 0.5, [column, label], 0)


def _is_asked_amount(evidence: Evidence, column: Variable) -> bool:
    return evidence.subject.is_focus_given and column.is_quantity and column.name in evidence.focus


def _errors_by_value(labels: Ints, codes: Ints) -> float:
    """Count the rows that differ from the commonest label of their value."""
    pairs, counts = np.unique(codes.astype(np.int64) << 32 | labels, return_counts=True)
    starts = np.flatnonzero(np.diff(pairs >> 32, prepend=-1))
    if len(starts) * _ROWS_A_VALUE > len(labels):
        return np.inf
    return float(len(labels) - np.maximum.reduceat(counts, starts).sum())


def _errors_in_order(labels: Ints, values: Floats) -> float:
    """Count the changes of label along a quantity, beyond those that bins of it would make."""
    count = len(np.unique(labels))
    if count > _MOST_BINS or count * _ROWS_A_VALUE > len(labels):
        return np.inf
    order, distinct = np.argsort(values, kind="stable"), np.unique(values)
    is_change = np.diff(labels[order]) != 0
    widest = max(np.ptp(values) / 10, np.diff(distinct).min(initial=np.inf))
    # Groups that lie far apart are an effect. Bins touch.
    if len(distinct) < 3 * count or np.diff(values[order])[is_change].max(initial=0) > widest:
        return np.inf
    changes = is_change.sum()
    by_value = _errors_by_value(labels, np.unique(values, return_inverse=True)[1])
    return float(max(changes - count + 1, by_value if np.isfinite(by_value) else 0))


def _formulas(columns: list[Variable], some: slice, is_product: bool) -> Iterator[Formula]:
    """Find the directions in which the columns do not vary at all."""
    columns.sort(key=lambda column: column.profile.position)
    columns = [c for c in columns if (c.values[some] > (0 if is_product else -np.inf)).mean() > 0.9]
    if len(columns) < 3:
        return
    table = np.array([column.values[some] for column in columns]).T
    table = table[(table > (0 if is_product else -np.inf)).all(axis=1)]
    if len(table) < 3 * len(columns) + _FEWEST_ROWS or np.abs(table).max() > 1e100:
        return
    table = np.log(table) if is_product else table
    spreads = table.std(axis=0) + 1e-100
    table, free = (table - table.mean(axis=0)) / spreads, list(range(len(columns)))
    while len(free) >= 3:
        ties = table[:, free].T @ table[:, free] / len(table)
        inverse = np.linalg.inv(ties + 1e-7 * np.eye(len(free)))
        at = int(inverse.diagonal().argmax())
        if 1 / inverse[at, at] > 1 - _EXACT:
            return
        weights = -inverse[at] / inverse[at, at]
        parts = [n for n in np.flatnonzero(np.abs(weights) > 0.02).tolist() if n != at]
        raw = weights[parts] * spreads[free[at]] / spreads[free][parts]
        is_plain = np.allclose(np.abs(raw), 1, atol=0.03) and raw.max(initial=0) > 0
        if 2 <= len(parts) <= 6 and (is_plain or not is_product):
            members = [columns[free[n]] for n in (at, *parts)]
            yield Formula(
                None, 0.6, members, 0, raw.round().astype(int).tolist() * bool(is_plain), is_product
            )
        del free[at]
