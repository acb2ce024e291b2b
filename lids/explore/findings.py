"""Find the subgroups in which a column stands out, on all rows, and say what they show."""

import heapq
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import count
from typing import Any

import numpy as np

from . import wording
from .columns import CODE, DATE, TEXT, Column, Floats, Mask
from .contrasts import Measure, Partition, Scores, measures_of, partitions_of
from .history import Step
from .subject import Subject
from .terms import passing
from .views import Filter, Group

# The chance of any false finding, about the whole table or within a step's rows.
RISK, _RISK_WITHIN = 0.05, 0.01
MOST_FINDINGS, _MOST_WITHIN, _MOST_A_COLUMN = 12, 2, 3
_SMALLEST_EFFECT = 0.1  # standard deviations
_RESTATEMENT = 0.9  # the share of a measure's variance above which a column only repeats it
_MOST_WORK = 6e8  # rows compared, for the columns that are measured beside the focus


@dataclass(frozen=True, eq=False)
class Finding:
    measure: Measure
    partition: Partition
    at: int  # the subgroup's code
    effect: float
    chance: float  # multiplied by the number of comparisons, once that is known
    size: int
    step: int = 0
    within: tuple[Filter, ...] = ()
    means: tuple[float, float] = (0, 0)  # in the subgroup, and in the other rows
    text: str = ""

    @property
    def column(self) -> Column:
        return self.partition.column

    @property
    def test(self) -> tuple[str, Any]:
        return self.partition.test(self.at)

    @property
    def subgroup(self) -> str:
        operator, term = self.test
        if operator == "missing":
            return f"{wording.name(self.column.name)} is missing"
        if operator == "in":
            return wording.in_level(self.column, term)
        return wording.condition(self.column, operator, term)


@dataclass(frozen=True)
class Findings:
    found: list[Finding]
    comparisons: int
    measured: list[Column]
    telling: dict[int, bool]  # by step: whether its grouping bears on the focus beyond chance


def find(subject: Subject, steps: Sequence[Step], selections_tried: int) -> Findings:
    partitions = [each for column in subject.columns for each in partitions_of(column)]
    measured = _measured(subject, len(partitions))
    candidates, tests = _scan(measured, partitions)
    sure = _corrected(candidates, tests / (RISK - _RISK_WITHIN))
    found = _distinct(sure, subject)
    found = [
        _described(replace(each, step=_showing(each, subject, steps)), subject) for each in found
    ]
    groupings = [step for step in steps if isinstance(step.move, Group)]
    within, telling, tests_within = [], {}, 0
    for step in groupings:
        key, filters = subject.column(step.view.keys[-1]), step.view.filters
        among = rows_passing(subject, filters)
        local, size = _scan(subject.focus, [next(partitions_of(key))], among)
        telling[step.number] = bool(_corrected(local, size * len(groupings) / RISK))
        if (
            len(step.view.keys) == 1
            and all(f.column >= len(subject.focus) for f in filters)
            and filters
        ):
            tests_within += size
            # The search could have ended on any rows that it tried, with any key.
            local = _corrected(local, size * selections_tried * len(subject.seen) / _RISK_WITHIN)
            news = [each for each in local if _is_news(each, candidates, found)]
            if news:
                best = replace(max(news, key=_weight), step=step.number, within=filters)
                within.append(_described(best, subject, among))
    within = sorted(within, key=_weight, reverse=True)[:_MOST_WITHIN]
    return Findings(found + within, tests + tests_within, measured, telling)


def rows_passing(subject: Subject, filters: Iterable[Filter]) -> Mask:
    mask = np.ones(len(subject.source.frame), bool)
    for column, operator, term in filters:
        mask &= passing(subject.column(column), operator, term)
    return mask


def _measured(subject: Subject, partitions: int) -> list[Column]:
    """Without a focus, any column may stand out; as many are measured as there is time for."""
    measured, work = list(subject.focus), 0
    for column in () if subject.is_focus_given else subject.columns:
        is_apt = column.is_quantity or (
            column.kind not in (CODE, DATE, TEXT) and len(column.levels) <= 12
        )
        if is_apt and column not in measured:
            work += len(measures_of(column)) * partitions * max(len(column.codes), 20_000)
            if work <= _MOST_WORK:
                measured.append(column)
    return measured


def _scan(
    measured: Iterable[Column], partitions: Sequence[Partition], among: Mask | None = None
) -> tuple[list[Finding], int]:
    """Return the subgroups that may prove to stand out, and how many were tested."""
    candidates, tests = [], 0
    for measure in (each for column in measured for each in measures_of(column)):
        scores = Scores(measure, among)
        for partition in (each for each in partitions if each.column is not measure.column):
            contrasts = scores.compare(partition)
            tests += contrasts.tests
            is_clear = (contrasts.chances < RISK) & (np.abs(contrasts.effects) >= _SMALLEST_EFFECT)
            is_clear &= (
                2 * contrasts.sizes
                <= contrasts.sizes.sum() + (partition.size != 2) * contrasts.sizes.sum()
            )
            clear = np.flatnonzero(is_clear)
            weights = np.abs(contrasts.effects[clear]) * contrasts.sizes[clear] ** 0.2
            candidates += [
                Finding(
                    measure,
                    partition,
                    int(at) - 1,
                    *(
                        c[at].item()
                        for c in (contrasts.effects, contrasts.chances, contrasts.sizes)
                    ),
                )
                for at in clear[np.argsort(-weights, kind="stable")[: 2 * _MOST_A_COLUMN]]
            ]
    return candidates, tests


def _corrected(candidates: list[Finding], factor: float) -> list[Finding]:
    """Bonferroni's correction: `factor` is the number of comparisons over the risk."""
    return [
        replace(c, chance=c.chance * factor * RISK) for c in candidates if c.chance * factor <= 1
    ]


def _weight(finding: Finding) -> float:
    """A large difference counts for most, and then one that concerns many rows."""
    is_named = finding.test[0] == "=="
    size = min(finding.size, len(finding.column.codes) - finding.size)
    return (
        min(abs(finding.effect), 2 + abs(finding.effect) / 10)
        * size**0.2
        * (1 if is_named else 0.8)
    )


def _distinct(candidates: list[Finding], subject: Subject) -> list[Finding]:
    """Pick findings in turn, each by what those before it leave unexplained."""
    order = count()
    queue = [(-_weight(each), next(order), 0, each) for each in candidates]
    heapq.heapify(queue)
    found: list[Finding] = []
    of_pair, uses = Counter[frozenset[Column]](), Counter[Column]()
    while queue and len(found) < MOST_FINDINGS:
        *_, known, each = heapq.heappop(queue)
        measured, column = each.measure.column, each.column
        pair = frozenset({measured, column})
        alike = [other for other in found if other.measure.column is measured]
        is_said = any(
            o.partition is each.partition
            and (o.at == each.at or o.partition.size == 2 or column.is_binned)
            for o in alike
        )
        most = _MOST_A_COLUMN if subject.is_focus_given else 1
        if is_said or of_pair[pair] >= most:
            continue
        if known == len(found):
            if not _is_restatement(each):
                found.append(each)
                of_pair[pair] += 1
                uses.update(pair)
            continue
        left = _unexplained(each, alike) if alike else 1
        weight = _weight(each) * left * 0.7 ** of_pair[pair]
        if not subject.is_focus_given:
            weight *= 0.7 ** sum(uses[c] for c in pair if c not in subject.focus)
        if left > 0.3:
            heapq.heappush(queue, (-weight, next(order), len(found), each))
    return found


def _unexplained(finding: Finding, earlier: list[Finding]) -> float:
    """Return the share of a finding's effect that is left once the earlier ones are allowed for."""
    scores = Scores(finding.measure)
    inside = finding.partition.codes[scores.rows] == finding.at
    left = scores.standard
    for other in earlier:
        codes = other.partition.codes[scores.rows]
        is_trend = other.column.is_binned and other.partition.is_by_level
        left = left - _fitted(left, codes + 1 if is_trend else codes == other.at)
    return min(float(left[inside].sum() / scores.standard[inside].sum()), 1)


def _is_restatement(finding: Finding) -> bool:
    scores = Scores(finding.measure)
    fitted = _fitted(scores.standard, finding.partition.codes[scores.rows] + 1)
    return bool(fitted.var() > _RESTATEMENT)


def _fitted(values: Floats, codes: Any) -> Floats:
    codes = codes.astype(np.intp)
    return (np.bincount(codes, values) / np.maximum(np.bincount(codes), 1))[codes]


def _is_news(local: Finding, candidates: list[Finding], found: list[Finding]) -> bool:
    """Whether the whole table shows no such difference, or a much smaller one."""
    return not any(
        (other.measure.column, other.measure.level, other.column, other.at)
        == (local.measure.column, local.measure.level, local.column, local.at)
        and other.effect / local.effect > 0.5
        for other in candidates
    )


def _showing(finding: Finding, subject: Subject, steps: Sequence[Step]) -> int:
    """Return the first step that groups the whole table by the finding's column, or else 0."""
    return next(
        (
            step.number
            for step in steps
            if step.move
            and not step.view.filters
            and finding.measure.column in subject.focus
            and subject.column(step.move.column) is finding.column
        ),
        0,
    )


def _described(finding: Finding, subject: Subject, among: Mask | None = None) -> Finding:
    scores, column, measured = (
        Scores(finding.measure, among),
        finding.column,
        finding.measure.column,
    )
    codes = finding.partition.codes[scores.rows]
    means = (
        float(scores.values[codes == finding.at].mean()),
        float(scores.values[codes != finding.at].mean()),
    )
    own, other = wording.numbers(*means, percent=finding.measure.level is not None)
    where = finding.subgroup
    rest = "in the other rows"
    if finding.partition.size == 2 and finding.partition.is_by_level and codes.min() >= 0:
        rest = f"where it is {wording.cell(column.value(1 - finding.at))}"
    rows = wording.count(finding.size)
    if finding.measure.level is None:
        text = f"{wording.name(measured.name)} averages {own} where {where} ({rows}), against {other} {rest}."
    else:
        what = wording.in_level(measured, measured.value(finding.measure.level))
        text = f"{what} in {own} of the {rows} where {where}, against {other} {rest}."
    if finding.within:
        tests = (wording.condition(subject.column(c), op, term) for c, op, term in finding.within)
        text = f"Among the rows where {wording.listed(tests)}: {text}"
    if column.is_ordered and finding.partition.is_by_level and finding.at >= 0:
        text += "".join(_trend(scores.values, codes, column))
    return replace(finding, means=means, text=text)


def _trend(values: Floats, codes: Any, column: Column) -> Iterator[str]:
    sizes = np.bincount(codes + 1)[1:]
    is_large = sizes >= 20
    changes = np.diff(np.bincount(codes + 1, values)[1:][is_large] / sizes[is_large])
    if len(changes) > 2 and abs(changes.sum()) > 0.9 * np.abs(changes).sum():
        way = "rises" if changes.sum() > 0 else "falls"
        yield f" It {way} steadily {'over time' if column.kind == DATE else f'with {wording.name(column.name)}'}."
