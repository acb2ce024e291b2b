"""What a graph says around a table: dependences, the target, and similar columns with habits."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

from .. import queries
from ..catalog.table import Table
from ..graph import View
from .operations import KIND_OF

# The kinds of dependence: of two columns; of the target on a column, in all and beyond a straight
# line; and of the target on a formula of two columns.
CORRELATION, TARGET, CURVE, FORMULA = "correlation", "target", "curve", "formula"
_MOST_SIMILAR = 5  # for each column

Votes = Mapping[str, Counter[str]]  # by a table's or a column's IRI: notebooks by operation


class Dependence(NamedTuple):
    kind: str
    column: str  # an IRI, as is the next
    other: str | None
    strength: float


class SimilarColumn(NamedTuple):
    ours: str  # an IRI, as are the next two
    theirs: str
    table: str
    votes: Counter[str]  # on the column and on its table


@dataclass(frozen=True)
class Context:
    dependences: Sequence[Dependence] = ()
    similar: Sequence[SimilarColumn] = ()
    classes: int | None = None  # of the target; 0 for an amount, and None without one
    majority_share: float | None = None

    @classmethod
    def from_graph(cls, view: View, table: Table) -> Self:
        rows = queries.run(view, "preparation/dependences", table=table.node)
        classes, share = queries.run(view, "preparation/task", table=table.node).rows[0]
        return cls(sorted(map(Dependence._make, rows), key=str), (), classes, share)

    def beside(self, similar: Sequence[SimilarColumn]) -> Self:
        return replace(self, similar=similar)

    def without_target(self) -> Self:
        kept = [each for each in self.dependences if each.kind == CORRELATION]
        return replace(self, dependences=kept, classes=None, majority_share=None)


def read_votes(view: View) -> Votes:
    from ..ingest.links.votes import count_term  # it brings the abstractor along

    votes: dict[str, Counter[str]] = defaultdict(Counter)
    for operation in KIND_OF:
        for node, count in queries.run(view, "preparation/votes", count=count_term(operation)):
            votes[node][operation] = count
    return dict(votes)


def linked_columns(view: View, table: Table) -> Iterable[tuple[str, str, str]]:
    """Yield each column of a stored table with a similar one elsewhere, and that one's table."""
    return sorted(queries.run(view, "preparation/similar", table=table.node))


def with_votes(links: Iterable[tuple[str, str, str]], votes: Votes) -> list[SimilarColumn]:
    """Keep, for each column, the first few similar ones that notebooks have prepared."""
    found, counts = [], Counter[str]()
    for ours, theirs, table in links:
        cast = votes.get(theirs, Counter()) + votes.get(table, Counter())
        if cast and counts[ours] < _MOST_SIMILAR:
            counts[ours] += 1
            found.append(SimilarColumn(ours, theirs, table, cast))
    return found
