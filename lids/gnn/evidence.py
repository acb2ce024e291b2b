"""Find the notebooks that did to similar tables what is advised for this one."""

from collections.abc import Sequence
from dataclasses import dataclass

from .. import queries
from ..graph import View
from .advice import Advice
from .operations import UNARY

_SHOWN = 3


@dataclass(frozen=True)
class Similar:
    name: str
    path: str
    score: float
    matches: Sequence[tuple[str, str]]  # our column, and theirs


def find_evidence(
    view: View, similar: Sequence[Similar], advice: Sequence[Advice]
) -> list[list[str]]:
    """Return a few sentences for each piece of advice, the most similar table first."""
    found: list[dict[str, None]] = [{} for _ in advice]
    for table in similar:
        steps = queries.run(view, "preparation/evidence", path=table.path, name=table.name)
        ours = {theirs: own for own, theirs, *_ in table.matches}
        for operation, notebook, column in sorted(steps, key=str):
            for sentences, each in zip(found, advice, strict=True):
                is_unary = each.kind == UNARY
                if each.operation == operation and (
                    not is_unary or ours.get(column) in each.columns
                ):
                    place = f"{column} of {table.path}" if is_unary else table.path
                    sentences[f"{notebook} uses it on {place} (similarity {table.score:.2f})"] = (
                        None
                    )
    return [list(sentences)[:_SHOWN] for sentences in found]
