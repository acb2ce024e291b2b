"""The steps of all episodes, as triples. The agent and the rules know only what is written here."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from pyoxigraph import NamedNode, RdfFormat, serialize

from ... import queries
from ...graph import View
from ...ontology import iris
from ...ontology.terms import KGLIDS, PIPELINE
from ...ontology.triples import Triples
from ..subject import Subject
from .views import Filter, Group, Selection, TableView, Views

STEP_KINDS = FILTER, GROUP, BACK, VOID = "filter", "group", "back", "void"
OPEN = "open"

_CHANCES = (
    PIPELINE.hasGroupingChance,
    PIPELINE.hasFilteringChance,
    PIPELINE.hasPlottingChance,
    PIPELINE.hasPredictionChance,
)
_HISTORY = iris.aside(iris.KNOWLEDGE_GRAPH, "history")
_NEW = iris.aside(_HISTORY, "new")


@dataclass(frozen=True, eq=False)
class Step:
    """The end of an episode so far. Episodes that branch share their earlier steps."""

    kind: str
    view: TableView
    previous: "Step | None" = None
    number: int = 0
    shown: tuple[TableView, ...] = ()  # all views so far, the opening one first

    @property
    def move(self) -> Filter | Group | None:
        return self.view.move if self.kind in (FILTER, GROUP) else None

    @cached_property
    def path(self) -> list["Step"]:
        """The steps up to this one, without the opening."""
        return [*self.previous.path, self] if self.previous else []


def describe_step(
    triples: Triples, node: NamedNode, step: Step, columns: Sequence[NamedNode]
) -> None:
    """Add what a step does, apart from a filter's term."""
    triples.add(node, PIPELINE.hasStepKind, step.kind)
    triples.add(node, PIPELINE.hasStepNumber, step.number)
    if move := step.move:
        triples.add(node, PIPELINE.usesColumn, columns[move.column])
    if isinstance(move, Filter):
        triples.add(node, PIPELINE.hasOperator, move.operator)
    elif move:
        triples.add(node, PIPELINE.hasAggregate, move.aggregate)
        triples.add(node, PIPELINE.aggregatesColumn, None if move.of is None else columns[move.of])


class History:
    """A graph in memory, which starts with what the table's own graph says of the columns."""

    def __init__(self, subject: Subject, views: Views, steps: int) -> None:
        self._views, self._steps, self.focus = views, steps, views.focus
        self.columns: list[NamedNode] = []
        for column in subject.seen:
            node = NamedNode(column.profile.iri)
            # Two keys to one parent bring each of its columns twice.
            is_twice = node in self.columns
            self.columns.append(iris.aside(node, str(len(self.columns))) if is_twice else node)
        self._nodes: dict[Step | TableView | Selection, NamedNode] = {}
        self.latest: dict[str, int] = {}  # the new steps' places among the episodes
        triples = Triples(_HISTORY)
        triples.add(_HISTORY, PIPELINE.explores, subject.source.table.node)
        triples.add_all(_HISTORY, PIPELINE.focusesOn, self.columns[: views.focus])
        for node, column in zip(self.columns, subject.seen, strict=True):
            triples.add(node, PIPELINE.isExploredAs, column.kind)
            for term, chance in zip(_CHANCES, subject.uses[column.name], strict=True):
                triples.add(node, term, chance)
        self.graph = View.in_memory([triples])
        query = queries.text("explore/context", columns=self.columns)
        context = subject.source.graph.store.query(query, use_default_graph_as_union=True)
        text = serialize(context, format=RdfFormat.N_TRIPLES)  # type: ignore[arg-type]
        self.graph.store.load(text, RdfFormat.N_TRIPLES, to_graph=_HISTORY, lenient=True)

    def write(self, steps: Sequence[Step]) -> None:
        """Add these steps, and make them the new ones."""
        triples, marks = Triples(_HISTORY), Triples(_NEW)
        self.latest = {}
        for at, step in enumerate(steps):
            if step.view not in self._nodes:
                self._describe_view(triples, step.view)
            node = self._describe_step(triples, step)
            marks.add_type(node, KGLIDS.NewStep)
            self.latest[node.value] = at
        self.graph.store.clear_graph(_NEW)
        self.graph.store.load(bytes(triples) + bytes(marks), RdfFormat.N_QUADS, lenient=True)

    def ask(self, query: str) -> Iterator[tuple[int, list[object]]]:
        """Run a query whose first variable is a step; yield the rows about new steps."""
        for step, *values in self.graph.select(query):
            if step in self.latest:
                yield self.latest[step], values

    def _name(self, thing: Step | TableView | Selection) -> NamedNode:
        node = self._nodes[thing] = iris.aside(_HISTORY, str(len(self._nodes)))
        return node

    def _describe_step(self, triples: Triples, step: Step) -> NamedNode:
        node, left, move = self._name(step), self._steps - step.number, step.move
        describe_step(triples, node, step, self.columns)
        triples.add(node, PIPELINE.hasStepsLeft, left)
        triples.add(node, PIPELINE.showsView, self._nodes[step.view])
        if step.previous:
            triples.add(node, PIPELINE.followsStep, self._nodes[step.previous])
        if isinstance(move, Filter) and step.previous:
            share = len(step.view.selection.rows) / len(step.previous.view.selection.rows)
            triples.add(node, PIPELINE.hasTerm, str(move.term))
            triples.add(node, PIPELINE.keepsShare, share)
        if move:
            earlier = {view.keys[-1] for view in step.shown[:-1] if view.keys}
            triples.add_all(node, PIPELINE.comesAfterGroupingBy, (self.columns[k] for k in earlier))
        return node

    def _describe_view(self, triples: Triples, view: TableView) -> None:
        node, rows = self._name(view), round(len(view.selection.rows) * self._views.scale)
        triples.add(node, PIPELINE.hasViewRowCount, rows)
        triples.add(node, PIPELINE.hasGroupCount, len(view.sizes))
        triples.add(node, PIPELINE.hasKeyCount, len(view.keys))
        triples.add(node, PIPELINE.hasFilterCount, len(view.filters))
        triples.add_all(node, PIPELINE.isGroupedBy, (self.columns[key] for key in view.keys))
        triples.add_all(node, PIPELINE.isFilteredBy, (self.columns[f.column] for f in view.filters))
        measures = {self.columns[group.of] for group in view.groups if group.of is not None}
        triples.add_all(node, PIPELINE.hasMeasure, measures)
        triples.add(
            node,
            PIPELINE.hasGroupSpread,
            float(view.sizes.std() / len(view.selection.rows)) if len(view.sizes) else 0.0,
        )
        if view.selection not in self._nodes:
            self._describe_rows(triples, view.selection)
        triples.add(node, PIPELINE.showsRows, self._nodes[view.selection])

    def _describe_rows(self, triples: Triples, selection: Selection) -> None:
        """Views of the same rows share their columns' statistics."""
        node = self._name(selection)
        statistics = {
            PIPELINE.hasLevelCount: selection.distinct,
            PIPELINE.hasMissingShare: selection.counts[:, 0] / len(selection.rows),
            PIPELINE.hasEntropy: selection.entropy / np.log(2),
            PIPELINE.hasAssociation: selection.association,
            PIPELINE.hasDivergence: selection.shift,
            PIPELINE.hasStandout: selection.standout,
        }
        of_columns = [NamedNode(f"{node.value}-{at}") for at in range(len(self.columns))]
        triples.add_all(node, PIPELINE.hasColumnStatistics, of_columns)
        for own, column in zip(of_columns, self.columns, strict=True):
            triples.add(own, PIPELINE.describesColumn, column)
        for term, values in statistics.items():
            for own, value in zip(of_columns, values.tolist(), strict=True):
                triples.add(own, term, value)
