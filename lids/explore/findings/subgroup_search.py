"""Search all rows for subgroups in which a column stands out, allowing for all that was tried."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..agent.history import Step
from ..agent.terms import passing
from ..agent.views import Group
from ..report.layouts import Layout
from ..subject import Subject
from ..variables import CODE, DATE, TEXT, Mask, Variable
from .contrasts import Partition, Scores, measures_of, partitions_of
from .ranking import most_distinct
from .subgroup import Finding

# The chance of any false finding, and the part of it that goes to findings in a step's rows.
RISK, _RISK_WITHIN = 0.05, 0.01
_MOST_FINDINGS, _MOST_A_COLUMN, _MOST_WITHIN = 15, 4, 2
_MOST_OF_LIKELY_FOCUS, _MOST_OF_OTHERS = 6, 8  # where no focus was given
_SMALLEST_EFFECT = 0.1  # standard deviations
_MOST_WORK = 6e8  # rows compared, for the columns that are measured beside the focus


@dataclass(frozen=True)
class Findings:
    found: list[Finding]
    comparisons: int
    measured: list[Variable]
    weak_steps: set[int]  # groupings in which the focus differs too little for a finding


def find(subject: Subject, steps: Sequence[Step], selections_tried: int) -> Findings:
    named = [c for c in subject.columns if not c.profile.sensitivity or c in subject.focus]
    partitions = [each for column in named for each in partitions_of(column)]
    measured = _measured(subject, len(partitions))
    candidates, tests = _scan(measured, partitions)
    sure = _corrected(candidates, tests, RISK - _RISK_WITHIN)
    prose = [column for column in subject.focus if not measures_of(column)]  # its words divide rows
    of_focus = [e for e in sure if e.measure.column in subject.focus or e.column in prose]
    most = _MOST_FINDINGS if subject.is_focus_given else _MOST_OF_LIKELY_FOCUS
    found = [
        replace(each, step=_step_showing(each, subject, steps))
        for each in most_distinct(of_focus, most, _MOST_A_COLUMN)
    ]
    of_others = [e for e in sure if {e.column, e.measure.column}.isdisjoint(subject.focus)]
    found += [] if subject.is_focus_given else most_distinct(of_others, _MOST_OF_OTHERS, 1)
    found = [each.described(Scores(each.measure), subject) for each in found]
    # An outlier can pull a mean against the rest of its rows.
    found = [each for each in found if (each.means[0] - each.means[1]) * each.effect > 0]

    weak_steps: set[int] = set()
    within: list[Finding] = []
    for step in (step for step in steps if isinstance(step.move, Group)):
        among, key = _rows_of(step, subject), subject.column(step.view.keys[-1])
        local, size = _scan(subject.focus, [next(partitions_of(key))], among)
        if not _corrected(local, size * len(steps), RISK):
            weak_steps.add(step.number)
        filters = step.view.filters
        is_off_focus = all(each.column >= len(subject.focus) for each in filters)
        if len(step.view.keys) == 1 and filters and is_off_focus and key in named:
            tests += size
            # The search could have ended on any rows that it tried, with any key.
            local = _corrected(local, size * selections_tried * len(subject.seen), _RISK_WITHIN)
            within += _news(local, step, among, subject)
    within.sort(key=lambda each: -each.weight)
    return Findings(found + within[:_MOST_WITHIN], tests, measured, weak_steps)


def _measured(subject: Subject, partitions: int) -> list[Variable]:
    """Without a focus, any column may stand out; as many are measured as there is time for."""
    measured, work = [column for column in subject.focus if measures_of(column)], 0
    for column in () if subject.is_focus_given and measured else subject.columns:
        has_classes = column.kind not in (CODE, DATE, TEXT) and len(column.levels) <= 12
        has_classes &= not column.profile.sensitivity
        if (column.is_quantity or has_classes) and column not in measured:
            work += len(measures_of(column)) * partitions * max(len(column.codes), 20_000)
            if work <= _MOST_WORK:
                measured.append(column)
    return measured


def _scan(
    measured: Iterable[Variable], partitions: Sequence[Partition], among: Mask | None = None
) -> tuple[list[Finding], int]:
    """Return the subgroups that may prove to stand out, and how many were tested."""
    candidates, tests = [], 0
    for measure in (each for column in measured for each in measures_of(column)):
        scores = Scores(measure, among)
        for partition in (each for each in partitions if each.column is not measure.column):
            sizes, effects, chances, tested = scores.compare(partition)
            others = len(scores.values) - sizes
            is_clear = (chances < RISK) & (np.abs(effects) >= _SMALLEST_EFFECT)
            if partition.size == 2 and not sizes[0]:
                is_clear &= sizes <= others  # of two values, the rarer is the one that stands out
            clear = [
                Finding(measure, partition, at - 1, effects[at], chances[at], sizes[at], others[at])
                for at in np.flatnonzero(is_clear).tolist()
            ]
            candidates += sorted(clear, key=lambda each: -each.weight)[: 2 * _MOST_A_COLUMN]
            tests += tested
    return candidates, tests


def _corrected(candidates: list[Finding], comparisons: int, risk: float) -> list[Finding]:
    """Bonferroni's correction."""
    corrected = (replace(each, chance=each.chance * comparisons) for each in candidates)
    return [each for each in corrected if each.chance <= risk]


def _rows_of(step: Step, subject: Subject) -> Mask:
    mask = np.ones(len(subject.source.frame), bool)
    for column, operator, term in step.view.filters:
        mask &= passing(subject.column(column), operator, term)
    return mask


def _news(local: list[Finding], step: Step, among: Mask, subject: Subject) -> Iterator[Finding]:
    """Yield the best finding in a step's rows, if the whole table gives no reason to expect it."""
    if not local:
        return
    best = max(local, key=lambda each: each.weight)
    best = replace(best, step=step.number, within=step.view.filters)
    best = best.described(Scores(best.measure, among), subject)
    whole = Scores(best.measure)
    codes = best.partition.codes[whole.rows] + 1
    # What each group averages in the whole table, weighted as the groups are in these rows.
    means = np.bincount(codes, whole.values) / np.maximum(np.bincount(codes), 1)
    others = codes[among[whole.rows] & (codes != best.at + 1)]
    if (means[best.at + 1] - means[others].mean()) / (best.means[0] - best.means[1]) < 0.5:
        yield best


def _step_showing(finding: Finding, subject: Subject, steps: Sequence[Step]) -> int:
    """Return the first step that sets the finding's columns side by side in all rows, or else 0."""
    for step in steps:
        if step.view.keys and not step.view.filters and finding.test[0] in ("==", "in"):
            layout = Layout.of(step.view, subject)
            if finding.column in layout.keys and finding.measure.column in layout.columns:
                return step.number
    return 0
