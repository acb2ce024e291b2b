"""One finished exploration: the steps that were kept, and what was found."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Self

from ..wording import counted, listed
from .agent.environment import Setup
from .agent.history import Step
from .agent.policy import Policy
from .agent.scouts import scout
from .agent.search import best_episode
from .agent.views import Filter
from .findings.finding import Finding
from .findings.search import Findings, find
from .findings.significance import RISK
from .report.layouts import Layout
from .sentences import name, share
from .subject import Subject


@dataclass(frozen=True)
class Exploration:
    subject: Subject
    steps: list[Step]
    findings: Findings
    rewards: dict[str, float]
    seed: int
    learning_curve: Sequence[tuple[Any, ...]] = ()  # steps of training, and the reward for one

    @classmethod
    def run(
        cls,
        subject: Subject,
        setup: Setup,
        policy: Policy,
        seed: int,
        learning_curve: Sequence[tuple[Any, ...]] = (),
    ) -> Self:
        episode = best_episode(subject, setup, policy, seed)
        findings = find(subject, partial(scout, policy, seed))
        return cls(subject, episode.steps, findings, episode.rewards, seed, learning_curve)

    @property
    def verdict(self) -> str:
        """Say what was searched, and how far the findings can be trusted."""
        evidence = self.findings.evidence
        if not evidence.tests and not self.findings.found:
            return "Nothing stands out: no subgroup has enough rows to be compared with the others."
        names = list(dict.fromkeys(each.column.name for each in evidence.measures))
        measured = listed(map(name, names)) if 0 < len(names) < 4 else counted(len(names), "column")
        if not self.findings.found:
            return (
                f"Nothing stands out. Nothing goes with {measured} by enough to matter, and by "
                "more than chance would give."
            )
        is_dependent = any(evidence.judge.dependences(each) for each in evidence.measures)
        allowed = ", and for rows that resemble each other" if is_dependent else ""
        return (
            f"These matter most, from a search of {measured}. Allowing for all that was "
            f"tried{allowed}, the tests aim at a risk of {share(RISK)} of any false finding. "
            "They show what goes together, not why."
        )

    def step_showing(self, finding: Finding) -> Step | None:
        """Return the first step that sets a finding's columns side by side in all rows."""
        wanted = {each.name for each in finding.variables}
        for step in (step for step in self.steps if step.move and not step.view.filters):
            if wanted == {each.name for each in Layout.of(step.view, self.subject).columns}:
                return step
        return None


def as_dict(step: Step, subject: Subject) -> dict[str, Any]:
    move, labels = step.move, subject.source.labels
    if move is None:
        return {"op": step.kind}
    column = subject.seen[move.column]
    common = {"op": step.kind, "column": labels[column.name]}
    if isinstance(move, Filter):
        return common | {"operator": move.operator, "value": move.term}
    of = None if move.of is None else labels[subject.seen[move.of].name]
    bins = {"bins": column.period or list(column.edges)} if column.is_binned else {}
    return common | {"aggregate": move.aggregate, "of": of} | bins
