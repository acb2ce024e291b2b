"""Search a table for every kind of finding, and say the few that matter."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from ..subject import Subject
from ..variables import Floats
from . import (
    combinations,
    concentration,
    driver,
    leak,
    over_time,
    redundancy,
    reversal,
    season,
    subgroup,
)
from .conditions import Condition
from .evidence import Evidence
from .finding import Finding, Statement
from .measures import Measure
from .ranking import Ranked, by_measure, confirmed, explain, most_telling

# These follow leaks and redundancy, which tell them what is no news.
KINDS = (subgroup, driver, combinations, over_time, season, reversal, concentration)
_MOST_FINDINGS = 15
_STRONG = 0.18  # a finding's strength, from which scouts look at what it leaves unexplained
_SCOUTED = 2  # measures of the focus

# Given a score for each row of a measure, it returns pairs of filters under which those stand out.
Scout = Callable[[Evidence, Measure, Floats], Iterable[Sequence[Condition]]]


@dataclass(frozen=True)
class Findings:
    found: list[Statement]
    evidence: Evidence


def find(subject: Subject, scout: Scout | None = None) -> Findings:
    evidence = Evidence(subject)
    ranked = _set_aside(evidence)
    candidates = [each for kind in KINDS for each in kind.find(evidence)]
    competing = by_measure(each for each in candidates if each.competes)
    ranked += confirmed((each for each in candidates if not each.competes), evidence)
    for at, measure in enumerate(evidence.measures):
        own = competing.get(measure, [])
        is_scouted = at < _SCOUTED and measure.column.name in evidence.focus
        if scout and is_scouted:
            own += _scouted(measure, own, evidence, scout)
        ranked += explain(measure, own, evidence)[0]
    if subject.is_focus_given:
        # Of columns that say the same, only those matter that the focus has to do with.
        told = {name for each in ranked if each.finding.measure for name in each.finding.columns}
        told.update(evidence.focus)
        ranked = [each for each in ranked if not told.isdisjoint(each.finding.columns)]

    def state(each: Ranked) -> Statement | None:
        return Statement.of(each.finding, each.chance, subject.source.frame)

    return Findings(most_telling(ranked, candidates, evidence, _MOST_FINDINGS, state), evidence)


def _set_aside(evidence: Evidence) -> list[Ranked]:
    """Find the leaks and the columns that say the same, and keep their ties out of all else."""
    ranked = list(confirmed(leak.find(evidence), evidence))
    leaked = {frozenset(each.finding.columns) for each in ranked}
    evidence.restated |= leaked
    for each in redundancy.find(evidence):
        pairs = {frozenset((one.name, other.name)) for one, other in each.pairs}
        sure = list(confirmed([each], evidence))
        if sure or not each.strength:
            evidence.restated |= pairs
            evidence.copies |= pairs if each.is_of_copies else set()
            twins = [column for column in each.members[1:] if column.parts]
            evidence.measures = [m for m in evidence.measures if m.column not in twins]
        if not pairs <= leaked and not any(column.parts for column in each.members):
            ranked += sure
    return ranked


def _scouted(
    measure: Measure, candidates: list[Finding], evidence: Evidence, scout: Scout
) -> Iterable[Finding]:
    scores = measure.standard
    for each, added in zip(*explain(measure, candidates, evidence), strict=True):
        if each.strength >= _STRONG and len(each.finding.by) == 1:
            scores = scores - added
    scores = scores / (scores[measure.known].std() or 1)
    return combinations.complete(evidence, measure, scores, scout(evidence, measure, scores))
