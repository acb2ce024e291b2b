"""A subgroup, of one condition or several, in which a measure stands out."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from typing import Self

import numpy as np

from ...wording import counted, listed
from ..expressions import cells, literal
from ..sentences import level, plain
from ..variables import Floats, Mask, Variable
from .conditions import Condition, Partition
from .evidence import Crossing, Evidence
from .finding import Finding, Numbers
from .measures import Measure
from .significance import centred, needed

_MOST_A_COLUMN = 2
_LEAST_DIFFERENCE = 0.15  # standard deviations
_LEAST_SHOWN = 0.5  # of the tested difference, that the plain means have to show
_NEEDED_CONDITION = 1e-3  # the chance, among the rows that pass the others, for each of several
_MOST_BARS = 12


@dataclass(frozen=True, eq=False)
class Subgroup(Finding):
    kind = "subgroup"
    measure: Measure
    parts: tuple[Condition, ...]
    difference: float  # in standard deviations
    tests: float
    partition: Partition | None = None  # that a single condition comes from

    @classmethod
    def of(
        cls,
        measure: Measure,
        parts: Sequence[Condition],
        tests: float,
        partition: Partition | None = None,
    ) -> Self | None:
        inside = np.logical_and.reduce([part.mask for part in parts]) & measure.known
        share = inside.sum() / measure.size
        if not 0 < share < 1:
            return None
        difference = float(measure.standard[inside].mean() / (1 - share))
        if abs(difference) * measure.scale < _LEAST_DIFFERENCE:
            return None
        strength = abs(difference) * (share * (1 - share)) ** 0.5
        return cls(measure, strength, tuple(parts), difference, tests, partition)

    @property
    def conditions(self) -> list[Condition]:
        return list(self.parts)

    @property
    def by(self) -> list[Variable]:
        return [part.column for part in self.parts]

    @cached_property
    def inside(self) -> Mask:
        return np.logical_and.reduce([part.mask for part in self.parts])

    def fitted(self) -> Floats:
        return centred(self.inside, self.measure.known) * self.difference

    def chance(self, evidence: Evidence) -> float:
        judge, masks = evidence.judge, [part.mask for part in self.parts]
        for at in range(len(masks) if len(masks) > 1 else 0):
            others = np.logical_and.reduce(masks[:at] + masks[at + 1 :])
            own = centred(masks[at], others & self.measure.known) @ self.measure.standard
            if own * self.difference <= 0:  # without it, the subgroup would stand out more
                return 1
            if judge.chance(self.measure, masks[at], by=self.by, among=others) > _NEEDED_CONDITION:
                return 1
        groups = self.partition.codes if self.partition else None
        return self.tests * judge.chance(self.measure, self.inside, by=self.by, groups=groups)

    def code(self) -> list[str]:
        lines = [f"values = {self.measure.code}.dropna()"]
        if len(self.parts) == 1:
            lines.append(f"inside = {self.parts[0].code}")
        else:
            names = "abc"[: len(self.parts)]
            lines += [f"{name} = {part.code}" for name, part in zip(names, self.parts, strict=True)]
            lines.append(f"inside = {' & '.join(names)}")
        return [
            *lines,
            "rows, there = values[inside].count(), values[inside].mean()",
            "elsewhere = values[~inside].mean()",
            *self._view(),
        ]

    def chart(self) -> str:
        measure, column = self.measure, self.parts[0].column
        what = f"{literal(measure.label)}, {measure.formatter}"
        if self._shows == "curve":
            return f"curve(axes(), view, {literal(column.name)}, {what})"
        return f"means(axes(), view, {what}, values.mean())"

    def say(self, numbers: Numbers) -> str | None:
        measure, (there, elsewhere) = self.measure, (numbers["there"], numbers["elsewhere"])
        shown = (there - elsewhere) / measure.deviation * np.sign(self.difference)
        # Outliers can pull the two means together, or past each other.
        if not shown >= max(_LEAST_SHOWN * abs(self.difference), _LEAST_DIFFERENCE):
            return None
        own, other = measure.written(there, elsewhere)
        rows, where = counted(int(numbers["rows"])), listed(part.text for part in self.parts)
        claim = (
            f"{measure.noun} averages {own} where {where} ({rows})"
            if measure.level is None
            else f"{measure.claim} in {own} of the {rows} where {where}"
        )
        column, operator, term = self.parts[0]
        is_either = len(column.levels) == 2 and operator == "==" and not column.profile.missing
        if is_either and len(self.parts) == 1:
            rest = level(column, column.value(1 - int(column.value(1) == term)))
            return f"{claim}, against {other} where it is {rest}."
        return f"{claim}, against {other} in the other rows."

    @property
    def _shows(self) -> str:
        """The whole column where that can be drawn, or else just the two sides."""
        column, operator, _ = self.parts[0]
        if len(self.parts) > 1 or not self.partition or operator in ("missing", "contains"):
            return "sides"
        return "curve" if column.is_quantity else "levels"

    def _view(self) -> Iterator[str]:
        column, summary = self.parts[0].column, 'agg(rows="count", mean="mean")'
        if self._shows == "curve":
            yield f"x = {cells('df', column)}"
            yield from by_bins(self._edges())
            yield 'view["marked"] = inside.groupby(bins).all()'
        elif self._shows == "levels":
            yield f"view = values.groupby({cells('df', column)}).{summary}"
            yield f'view["marked"] = view.index == {literal(self.parts[0].term)}'
            yield f'view = view.sort_values(["marked", "rows"]).tail({_MOST_BARS})'
            yield 'view = view.sort_values("mean", ascending=False)'
        elif len(self.parts) == 1:
            names = f'{{True: {literal(plain(self.parts[0].text))}, False: "the other rows"}}'
            yield f"view = values.groupby(inside).{summary}[::-1]"
            yield f"view = view.assign(marked=view.index).rename({names}).rename_axis(None)"
        else:
            yield from self._sides()

    def _edges(self) -> list[float]:
        """Return the condition's own edges, and enough others for a shape without noise."""
        assert self.partition
        inside = np.bincount(self.partition.codes, self.inside, self.partition.size)[1:] > 0
        shares = np.cumsum(self.partition.sizes[1:]) / self.partition.sizes[1:].sum()
        parts = (shares * min(max(self.measure.size // 50, 4), 16)).astype(int)
        is_edge = (np.diff(inside) != 0) | (np.diff(parts, prepend=0) != 0)[:-1]
        is_edge |= self.partition.size <= _MOST_BARS
        return list(compress(self.partition.starts[1:], is_edge))

    def _sides(self) -> Iterator[str]:
        names, every = "abc"[: len(self.parts)], "both" if len(self.parts) == 2 else "all three"
        yield f'sides = {{"{every}": inside}}'
        for at, name in enumerate(names):
            passed, failed = " & ".join(names.replace(name, "")), plain(self.parts[at].text)
            is_pair = len(names) == 2
            side = f"only {plain(self.parts[1 - at].text)}" if is_pair else f"all but: {failed}"
            yield f"sides[{literal(side)}] = {passed} & ~{name}"
        yield 'sides["the other rows"] = sum(sides.values()) == 0'
        yield 'view = [values[side].agg(["count", "mean"]).tolist() for side in sides.values()]'
        yield 'view = pd.DataFrame(view, list(sides), ["rows", "mean"])'
        yield f'view["marked"] = view.index == "{every}"'


def by_bins(edges: Sequence[float]) -> Iterator[str]:
    """Yield code for the mean of `values` in bins of `x`, each at its own mean of `x`."""
    yield f"edges = [{', '.join(map(literal, edges))}]"
    yield 'bins = pd.Series(np.searchsorted(edges, x, "right"), x.index).where(x.notna())'
    yield 'view = values.groupby(bins).agg(rows="count", mean="mean").query("rows > 0")'
    yield 'view.insert(0, "x", x.groupby(bins).mean())'


def find(evidence: Evidence) -> Iterator[Subgroup]:
    for crossing in evidence.crossings:
        for condition in _standing_out(crossing, 0.7 * needed(evidence.tests)):
            if found := Subgroup.of(
                crossing.measure, [condition], evidence.tests, crossing.partition
            ):
                yield found


def _standing_out(crossing: Crossing, least: float) -> Iterator[Condition]:
    partition, sizes, sums = crossing.partition, crossing.sizes.copy(), crossing.sums.copy()
    is_nominal = not partition.starts and partition.size > 4
    for _ in range(_MOST_A_COLUMN if is_nominal else 1):
        best = partition.best(sizes, sums)
        if not best or best[1] < least:
            return
        yield best[0]
        if is_nominal:  # the next has to stand out among the others
            at = partition.codes[best[0].mask.argmax()]
            sizes[at] = sums[at] = 0
