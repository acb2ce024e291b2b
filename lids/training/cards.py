"""Finish a model's folder with its card and its version."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from lids.profiler.encoders.versions import write_version


@dataclass(frozen=True)
class Comparison:
    """Held-out scores, higher being better. Each row has the model first, then its ablations."""

    method: str
    contenders: tuple[str, ...]
    rows: Mapping[str, tuple[float, ...]]

    def to_markdown(self) -> str:
        if not self.rows:
            return "Not measured: too few tables were held out."
        lines = [self.method, "", f"| | {' | '.join(self.contenders)} |"]
        lines.append("|---" * (len(self.contenders) + 1) + "|")
        losses = []
        for task, (own, *others) in self.rows.items():
            lines.append(f"| {task} | {' | '.join(f'{s:.3f}' for s in (own, *others))} |")
            if round(own, 3) <= round(max(others), 3):
                losses.append(task)
        if losses:
            lines += ["", f"The model does not beat every ablation on: {'; '.join(losses)}."]
        return "\n".join(lines)


@dataclass(frozen=True)
class Card:
    title: str
    data: str
    method: str
    scores: Comparison
    limits: str


def publish(folder: Path, card: Card) -> None:
    """Write the card, and stamp the weights in `folder` with their version."""
    sections = {
        "Data": card.data,
        "Method": card.method,
        "Held-out scores": card.scores.to_markdown(),
        "Limits": card.limits,
    }
    body = "".join(f"\n## {heading}\n\n{text}\n" for heading, text in sections.items())
    (folder / "CARD.md").write_text(f"# {card.title}\n{body}", "utf-8")
    write_version(folder)
