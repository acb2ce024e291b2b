"""A column that a measure moves with all along, and not just in one subgroup of it."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..expressions import cells, literal
from ..sentences import level, name
from ..variables import Floats, Variable
from .conditions import FEWEST_ROWS, Condition, Partition, round_quantiles
from .evidence import Crossing, Evidence
from .finding import EXPLAINED, Finding, Numbers, how_much
from .measures import Measure
from .significance import centred, group_means
from .subgroup import by_bins

# If one condition explains this much of what the whole column does, it is a subgroup.
_AS_RANGE, _AS_VALUE = 0.85, 0.65
_STEADY = 0.95  # of what the bins explain, that a straight line has to
_CLEAR_TURN, _LARGE_TURN = 3.0, 0.12  # for a move the other way: standard errors; of the range
_BINS, _SHOWN_LEVELS = 8, 12


@dataclass(frozen=True, eq=False)
class Driver(Finding):
    kind = "driver"
    measure: Measure
    crossing: Crossing
    standout: Condition  # the best single condition of its column

    @property
    def partition(self) -> Partition:
        return self.crossing.partition

    @property
    def by(self) -> list[Variable]:
        return [self.partition.column]

    def fitted(self) -> Floats:
        return group_means(self.measure.standard, self.partition.codes, self.measure.known)

    def chance(self, evidence: Evidence) -> float:
        judge, codes = evidence.judge, self.partition.codes
        chances = [judge.chance(self.measure, self.standout.mask, by=self.by, groups=codes)]
        if self.partition.starts:
            ranks = (np.cumsum(self.partition.sizes) - self.partition.sizes / 2)[codes]
            chances.append(judge.chance(self.measure, ranks, by=self.by, among=codes > 0))
        return evidence.tests * min(chances)


@dataclass(frozen=True, eq=False)
class NominalDriver(Driver):
    @property
    def conditions(self) -> list[Condition]:
        return [self.standout]

    def code(self) -> list[str]:
        least = max(FEWEST_ROWS, self.measure.column.profile.filled // 500)
        return [
            f"values = {self.measure.code}.dropna()",
            f"inside = {self.standout.code}",
            "rows, there = values[inside].count(), values[inside].mean()",
            "elsewhere = values[~inside].mean()",
            f'view = values.groupby({cells("df", self.by[0])}).agg(rows="count", mean="mean")',
            f'view = view.query("rows >= {least}").sort_values("mean", ascending=False)',
            *EXPLAINED,
            f"view = view.drop(view.index[{_SHOWN_LEVELS // 2}:-{_SHOWN_LEVELS // 2}])",
        ]

    def chart(self) -> str:
        measure = self.measure
        return f"means(axes(), view, {literal(measure.label)}, {measure.formatter}, values.mean())"

    def say(self, numbers: Numbers) -> str | None:
        means, column = numbers["view"]["mean"], self.by[0]
        if len(means) < 2:
            return None
        high, low, own = self.measure.written(means.iloc[0], means.iloc[-1], numbers["there"])
        top, bottom = means.index[[0, -1]]
        _, operator, term = self.standout
        is_between = operator == "==" and term not in (top, bottom)
        between = f", {own} for {level(column, term)}" if is_between else ""
        return (
            f"{self.measure.noun} depends on {name(column.name)}: it {self.measure.verb} "
            f"{high} for {level(column, top)}{between} and {low} for {level(column, bottom)}."
            + how_much(numbers)
        )


@dataclass(frozen=True, eq=False)
class OrderedDriver(Driver):
    @cached_property
    def _bins(self) -> Partition:
        column = self.by[0]
        known = np.sort(column.values[(column.codes >= 0) & self.measure.known])
        count = min(_BINS, max(len(known) // 15, 3))
        starts = (known[0], *round_quantiles(known, count))
        if self.partition.is_exact:
            values = np.array(self.partition.starts)
            starts = tuple(self.partition.starts[at] for at in values.searchsorted(starts))
        codes = np.searchsorted(starts, column.values, "right") * (column.codes >= 0)
        return Partition(column, codes, len(starts) + 1, starts)

    @cached_property
    def _shape(self) -> tuple[str, int, int]:
        """Return the verb that the bins bear out, and the two bins to quote."""
        codes, known = self._bins.codes, self.measure.known & (self._bins.codes > 0)
        scores = centred(self.measure.standard, known)
        sizes = np.maximum(np.bincount(codes, known)[1:], 1)
        means = np.bincount(codes, scores)[1:] / sizes
        places = np.bincount(codes, np.where(known, self.by[0].values, 0))[1:] / sizes
        between = sizes @ means**2
        noise = max(scores @ scores - between, 0) / known.sum()
        sign = np.sign(means[-1] - means[0])
        drops = sign * (means[:, None] - means)  # from each bin to each later one
        errors = np.sqrt(noise / sizes[:, None] + noise / sizes)
        if np.triu(drops > np.maximum(_CLEAR_TURN * errors, _LARGE_TURN * np.ptp(means))).any():
            return "", int(means.argmax()) + 1, int(means.argmin()) + 1
        is_steady = len(sizes) >= 4 and _line(places, sizes, means) >= _STEADY * between
        return ("rises" if sign > 0 else "falls") + " steadily" * bool(is_steady), len(sizes), 1

    @property
    def conditions(self) -> list[Condition]:
        return [self._bin(self._shape[1])]

    def code(self) -> list[str]:
        _, there, elsewhere = self._shape
        return [
            f"values, x = {self.measure.code}.dropna(), {cells('df', self.by[0])}",
            *by_bins(self._bins.starts[1:]),
            f'rows, there = view["rows"].get({there - 1}), view["mean"].get({there - 1})',
            f'elsewhere = view["mean"].get({elsewhere - 1})',
            *EXPLAINED,
        ]

    def chart(self) -> str:
        measure, x = self.measure, literal(self.by[0].name)
        if measure.level is None and self.by[0].is_binned:
            return f"scatter(axes(), x, values, {x}, {literal(measure.column.name)}, view)"
        return f"curve(axes(), view, {x}, {literal(measure.label)}, {measure.formatter})"

    def say(self, numbers: Numbers) -> str | None:
        (verb, first, second), measure = self._shape, self.measure
        there, elsewhere = numbers["there"], numbers["elsewhere"]
        if None in (there, elsewhere) or there == elsewhere:
            return None
        if (there < elsewhere) != verb.startswith("falls"):  # an outlier can pull a mean over
            return None
        own, other = measure.written(there, elsewhere)
        column, one, another = name(self.by[0].name), self._bin(first).text, self._bin(second).text
        if verb:
            return (
                f"{measure.noun} {verb} with {column}: it {measure.verb} {other} where {another}, "
                f"and {own} where {one}." + how_much(numbers)
            )
        return (
            f"{measure.noun} varies with {column}, and not just one way: it is highest where {one} "
            f"({own}), and lowest where {another} ({other})." + how_much(numbers)
        )

    def _bin(self, at: int) -> Condition:
        inside = np.unique(self.partition.codes[self._bins.codes == at])
        if self.partition.is_exact and len(inside) == 1:
            return self.partition.group(int(inside[0]))
        return self._bins.group(at)


def find(evidence: Evidence) -> Iterator[Driver]:
    for crossing in evidence.crossings:
        measure, partition, sizes, sums = (
            crossing.measure, crossing.partition, crossing.sizes, crossing.sums,
        )  # fmt: skip
        best, groups = partition.best(sizes, sums), int((sizes > 0).sum())
        if not best or groups < 3:
            continue
        means = sums / np.maximum(sizes, 1)
        noise = (
            max(1 - float(sums @ means) / measure.size, 0)
            * measure.size
            / max(measure.size - groups, 1)
        )
        explained = sums @ means - noise * (groups + 2 * groups**0.5)
        if partition.starts:
            places = np.cumsum(sizes[1:]) - sizes[1:] / 2, np.array(partition.starts, float)
            line = max(_line(each, sizes[1:], means[1:]) for each in places)
            explained = max(explained, line)
            if (
                best[1] < max(_AS_RANGE * explained, line + 4 * noise)
                and best[0].operator != "missing"
            ):
                strength = (max(explained, best[1] * 1.01) / measure.size) ** 0.5
                yield OrderedDriver(measure, strength, crossing, best[0])
        elif best[1] < _AS_VALUE * explained:
            yield NominalDriver(measure, (explained / measure.size) ** 0.5, crossing, best[0])


def _line(places: Floats, sizes: Floats, means: Floats) -> float:
    """Return the squares that a straight line through the groups' means explains."""
    places = places / (np.abs(places).max() or 1)
    offsets = places - sizes @ places / max(sizes.sum(), 1)
    return float((sizes @ (offsets * means)) ** 2 / (sizes @ offsets**2 or 1))
