"""Of many true findings, keep those that add to each other, and put first what matters most."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass

from ..derived import is_calendar_part
from ..design import is_prose
from ..variables import Floats, Variable
from .concentration import Pareto
from .evidence import Evidence
from .finding import Finding, Statement
from .measures import Measure
from .season import Season
from .significance import FAMILIES, RISK
from .subgroup import Subgroup

_MOST_OF_FOCUS, _MOST_OF_OTHERS, _MOST_TESTED = 10, 5, 40  # findings about one measure
_LEAST_ADDED, _CLEARLY_ADDED = 0.005, 4.0  # a share of the variance; a z
_LARGE = 0.6  # standard deviations; a subgroup that differs so much matters, however small
_LEAST_LEFT = 0.15  # of what a finding explains alone
# What a reader makes of each kind, at equal strength.
_KINDS = {"subgroup": 1, "driver": 1, "trend": 1.2, "season": 1.2, "shift": 1.2}
_KINDS |= {"concentration": 0.55, "redundancy": 0.6, "reversal": 1.5, "leak": 0.6}
# Without a focus, a weight shrinks for each earlier finding of its measure, column or form.
_SAME_MEASURE, _SAME_COLUMN, _SAME_FORM = 0.88, 0.85, 0.8
# These describe columns, and not what goes with what. Each form of them is said so many times.
_ASIDES, _MOST_ASIDES, _SAME_ASIDE = ("concentration", "redundancy", "leak"), 3, 0.7
# Beyond the first, a tie gains no weight. Beyond the second it is hardly two facts, and loses some.
_AMPLE, _NEARLY_SAME = 0.55, 0.8
_LEAST_WEIGHT = 0.04
_AS_STRONG = 0.6  # of a tie; if it is weaker from its other end, that would be another finding


@dataclass(frozen=True, eq=False)
class Ranked:
    finding: Finding
    chance: float
    strength: float  # of what it adds to the findings before it


def confirmed(findings: Iterable[Finding], evidence: Evidence) -> Iterator[Ranked]:
    for each in findings:
        if (chance := FAMILIES * each.chance(evidence)) <= RISK:
            yield Ranked(each, chance, each.strength)


def explain(
    measure: Measure, candidates: Sequence[Finding], evidence: Evidence
) -> tuple[list[Ranked], list[Floats]]:
    """Forward selection: return the findings that each add most, and what each of them adds."""
    is_focus = measure.column.name in evidence.focus
    queue = [(-each.strength, at, 0) for at, each in enumerate(candidates)]
    heapq.heapify(queue)
    kept: list[Ranked] = []
    added: list[Floats] = []
    left, tested = measure.standard, 0
    while queue and len(kept) < (_MOST_OF_FOCUS if is_focus else _MOST_OF_OTHERS):
        priority, at, known = heapq.heappop(queue)
        each = candidates[at]
        if any(_repeats(each, other.finding, evidence) for other in kept):
            continue
        fitted = new = each.fitted()
        assert fitted is not None and new is not None
        for earlier in added:
            new = new - earlier * (earlier @ new) / (earlier @ earlier)
        shared, size = new @ left, new @ new
        if shared <= 0 or size <= 1e-6 * (fitted @ fitted):
            continue
        share = shared**2 / size / measure.size
        alone = (fitted @ measure.standard) ** 2 / (fitted @ fitted) / measure.size
        strength = each.strength * min(float(share / alone), 1) ** 0.5
        if kept and (share < _LEAST_LEFT * alone and share < 4 * _LEAST_ADDED):
            continue
        if kept and shared**2 / size < _CLEARLY_ADDED**2 * (left @ left) / measure.size:
            continue
        if strength**2 < _LEAST_ADDED and not _is_large(each):
            continue
        if known < len(kept) and strength < -priority:
            heapq.heappush(queue, (-strength, at, len(kept)))
        elif (tested := tested + 1) > _MOST_TESTED:
            break
        elif sure := next(confirmed([each], evidence), None):
            kept.append(Ranked(each, sure.chance, strength))
            added.append(new * shared / size)
            left = left - added[-1]
    return kept, added


def by_measure(findings: Iterable[Finding]) -> dict[Measure, list[Finding]]:
    grouped = defaultdict(list)
    for each in findings:
        if each.measure:
            grouped[each.measure].append(each)
    return grouped


def most_telling(
    ranked: Sequence[Ranked],
    candidates: Iterable[Finding],
    evidence: Evidence,
    most: int,
    state: Callable[[Ranked], Statement | None],
) -> list[Statement]:
    """Pick in turn by weight, which falls with each finding about the same things."""
    weights = {each: _weight(each, evidence) for each in ranked}
    if not evidence.subject.is_focus_given:
        _turn_round(weights, candidates, evidence)
    said: list[Statement] = []
    uses = Counter[Hashable]()

    def now(each: Ranked) -> float:
        finding, weight = each.finding, weights[each]
        if finding.kind in _ASIDES:
            # A caveat does not lead the story.
            is_early = finding.kind != "concentration" and not said
            return weight * _SAME_ASIDE ** uses[_form(finding)] * (1e-3 if is_early else 1)
        if evidence.subject.is_focus_given:
            return weight
        measured = uses["measure", finding.measure.column.name] if finding.measure else 0
        others = max(uses["column", column.name] for column in finding.by)
        weight *= _SAME_FORM ** uses[_form(finding)]
        return weight * _SAME_MEASURE**measured * _SAME_COLUMN**others

    while weights and len(said) < most:
        best = max(weights, key=now)
        finding, weight = best.finding, weights.pop(best)
        if weight < _LEAST_WEIGHT or any(_is_said(finding, s.finding, evidence) for s in said):
            continue
        if finding.kind in _ASIDES and uses[_form(finding)] >= (
            1 if isinstance(finding, Pareto) else _MOST_ASIDES
        ):
            continue
        if statement := state(best):
            said.append(statement)
            uses[_form(finding)] += 1
            if finding.kind not in _ASIDES:
                uses.update(("column", column.name) for column in finding.by)
                uses.update([("measure", finding.measure.column.name)] if finding.measure else [])
    return said


def _turn_round(
    weights: dict[Ranked, float], candidates: Iterable[Finding], evidence: Evidence
) -> None:
    """Tell each tie of two columns from its better end, if it holds from there too."""
    kept = {_ends(each.finding): each for each in sorted(weights, key=weights.__getitem__)}
    found = {_ends(each): each for each in sorted(candidates, key=lambda each: each.strength)}
    for each in list(weights):
        if not (ends := _ends(each.finding)) or not _is_backwards(evidence, *ends):
            continue
        other, reverse = kept.get(ends[::-1]), found.get(ends[::-1])
        is_alike = reverse and reverse.strength >= _AS_STRONG * each.finding.strength
        # The tie has passed the strict test, so its other end has only to be no fluke.
        if not other and reverse and is_alike and reverse.chance(evidence) < 1:
            other = Ranked(reverse, each.chance, each.strength)
        if other:
            kept[ends[::-1]], weights[other] = other, max(weights.get(other, 0), weights.pop(each))


def _ends(finding: Finding) -> tuple[Variable, ...]:
    """The measured column and the other one, of a finding that can be told from either."""
    is_tie = finding.measure and finding.kind in ("subgroup", "driver") and len(finding.by) == 1
    return tuple(finding.variables[::-1]) if is_tie else ()


def _is_backwards(evidence: Evidence, measured: Variable, by: Variable) -> bool:
    """The likely outcome is measured first, then amounts, then categories, then the calendar."""

    def standing(column: Variable) -> int:
        if column.name in evidence.focus and (column.is_quantity or column.yes_level is not None):
            return 2
        return -1 if is_calendar_part(column) else int(column.is_quantity)

    return standing(by) > standing(measured) and (
        standing(by) == 2 or measured.name not in evidence.focus
    )


def _form(finding: Finding) -> Hashable:
    """Findings of one form read alike."""
    is_mean = finding.measure and finding.measure.level is None
    if not is_mean and finding.kind in ("subgroup", "driver") and finding.measure:
        return "rate", len(finding.measure.column.levels) > 2
    return type(finding), is_mean, len(finding.by), any(c.is_binned for c in finding.by)


def _is_large(finding: Finding) -> bool:
    return (
        isinstance(finding, Subgroup) and abs(finding.difference) * finding.measure.scale >= _LARGE
    )


def _weight(ranked: Ranked, evidence: Evidence) -> float:
    finding, strength = ranked.finding, ranked.strength
    measure, is_static = finding.measure, finding.kind in ("subgroup", "driver")
    if isinstance(finding, Subgroup):
        # A small group that is far off explains little, and is worth knowing of.
        far = min(abs(finding.difference) * finding.measure.scale, 1.5) / 2
        strength *= max(far / finding.strength, 1) ** (
            0.4 if evidence.subject.is_focus_given else 0.75
        )
    if is_static and measure and not evidence.subject.is_focus_given:
        if measure.column.name not in evidence.focus:
            strength = min(strength, _AMPLE + (strength - _AMPLE) / 4)
        if finding.strength > _NEARLY_SAME and (
            measure.level is not None or finding.by[0].is_binned
        ):
            strength *= (
                0.9 if measure.column.name in evidence.focus and measure.level is None else 0.5
            )
        if measure.level is not None and len(measure.column.levels) > 2:
            strength *= 0.75  # of two ways to put a tie, the mean of a quantity reads better
    is_indirect = any(part.operator in ("contains", "missing") for part in finding.conditions)
    if is_indirect or any(map(is_prose, finding.by)):
        strength *= 0.6 if evidence.subject.is_focus_given else 0.45
    importance = evidence.importance(measure.column) if measure else 0.85
    return strength * importance * _KINDS[finding.kind]


def _repeats(one: Finding, other: Finding, evidence: Evidence) -> bool:
    """Whether two findings about one measure rest on columns that say the same."""
    pairs = (frozenset((a.name, b.name)) for a in one.by for b in other.by if a.name != b.name)
    if not evidence.copies.isdisjoint(pairs):
        return True
    # A driver has said all that there is to say of its column.
    return one.by == other.by and "driver" in (one.kind, other.kind) and one.by[0].is_ordered


def _is_said(one: Finding, other: Finding, evidence: Evidence) -> bool:
    """Whether a tie has been told from its other end, by another value, or of a near copy."""
    own, others = ([each.name for each in finding.variables] for finding in (one, other))
    if other.kind == "reversal" and {own[0], own[-1]} == {others[0], others[-1]}:
        # The tie in all rows would mislead, and other groups would only turn it round again.
        return one.kind == "reversal" or len(own) == 2
    if (one.kind in _ASIDES or other.kind in _ASIDES) and one.kind != other.kind:
        return False
    if one.measure and one.measure is other.measure and one.competes and not _has_word(one):
        return False  # it has been shown to add to that one
    if _cycle(one) != _cycle(other):
        return False
    if one.measure and evidence.is_ratio(one.measure.column):
        own[-1] = one.measure.column.parts[0]  # it has to say more than its numerator did
    if evidence.subject.is_focus_given and own == others and one.kind == "subgroup":
        return one.conditions == other.conditions  # each class of the focus may have its own

    def is_like(a: str, b: str) -> bool:
        return a == b or frozenset((a, b)) in evidence.copies

    return len(own) == len(others) and all(any(is_like(a, b) for b in others) for a in own)


def _has_word(finding: Finding) -> bool:
    return any(part.operator == "contains" for part in finding.conditions)


def _cycle(finding: Finding) -> str | None:
    return finding.cycle.noun if isinstance(finding, Season) else None
