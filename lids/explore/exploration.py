"""One finished exploration: the steps that were kept, and what was found."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

from ..wording import counted, listed
from .agent.environment import Setup
from .agent.history import Step
from .agent.policy import Policy
from .agent.search import best_episode
from .agent.views import Filter
from .findings.subgroup_search import RISK, Findings, find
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
        findings = find(subject, episode.steps, episode.selections_tried)
        return cls(subject, episode.steps, findings, episode.rewards, seed, learning_curve)

    @property
    def verdict(self) -> str:
        """Say what was compared, and how far the findings can be trusted."""
        findings = self.findings
        if not findings.comparisons:
            return "Nothing stands out: no subgroup has enough rows to be compared with the others."
        measured = counted(len(findings.measured), "column")
        if len(findings.measured) < 4:
            measured = listed(name(column.name) for column in findings.measured)
        tried = counted(findings.comparisons, "comparison")
        if not findings.found:
            return (
                f"Nothing stands out. No subgroup differs in {measured} by enough to matter, and "
                f"by more than chance would give in {tried}."
            )
        return (
            f"These come from {tried} of {measured} between a subgroup and the other rows, on the "
            f"whole table. Allowing for all of them, the chance of any false finding is under "
            f"{share(RISK)} if the rows are independent. They show what goes together, not why."
        )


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
