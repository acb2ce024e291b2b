"""Find the notebooks that did to similar tables what is advised for this one."""

from collections.abc import Sequence
from dataclasses import dataclass

from .. import queries
from ..graph import View
from .advice import Advice
from .context import SimilarColumn, read_votes, with_votes
from .features import FeatureTable
from .operations import UNARY

_SHOWN = 3


@dataclass(frozen=True)
class Similar:
    name: str
    path: str
    score: float
    matches: Sequence[tuple[str, str]]  # our column, and theirs


def similar_columns(
    view: View, table: FeatureTable, similar: Sequence[Similar]
) -> list[SimilarColumn]:
    """Return the matched columns that notebooks have prepared, from the most similar table on."""
    ours, links = {column.name: column.iri for column in table.columns}, []
    for other in similar:
        rows = queries.run(view, "preparation/columns_at", path=other.path, name=other.name)
        theirs = {name: (column, of) for name, column, of in rows}
        pairs = ((own, name) for own, name, *_ in other.matches if own in ours and name in theirs)
        links += [(ours[own], *theirs[name]) for own, name in pairs]
    return with_votes(links, read_votes(view))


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
