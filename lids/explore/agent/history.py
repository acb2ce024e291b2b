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
from ..variables import Floats
from .views import COLUMN_STATISTICS, VIEW_STATISTICS, Filter, Group, TableView, Views

STEP_KINDS = FILTER, GROUP, BACK, VOID = "filter", "group", "back", "void"
OPEN = "open"
COLUMN_USES, PROGRESS = 3, 3 + len(STEP_KINDS)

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
        self._views, self._steps = views, steps
        self._columns = [NamedNode(column.profile.iri) for column in subject.seen]
        self._nodes: dict[Step | TableView, NamedNode] = {}
        self._latest: dict[str, int] = {}
        triples = Triples(_HISTORY)
        triples.add(_HISTORY, PIPELINE.explores, subject.source.table.node)
        triples.add_all(_HISTORY, PIPELINE.focusesOn, self._columns[: views.focus])
        for node, column in zip(self._columns, subject.seen, strict=True):
            triples.add(node, PIPELINE.isExploredAs, column.kind)
        self.graph = View.in_memory([triples])
        query = queries.text("explore/context", columns=self._columns)
        context = subject.source.graph.store.query(query, use_default_graph_as_union=True)
        text = serialize(context, format=RdfFormat.N_TRIPLES)  # type: ignore[arg-type]
        self.graph.store.load(text, RdfFormat.N_TRIPLES, to_graph=_HISTORY, lenient=True)

    def write(self, steps: Sequence[Step]) -> None:
        """Add these steps, and make them the new ones."""
        triples, marks = Triples(_HISTORY), Triples(_NEW)
        self._latest = {}
        for at, step in enumerate(steps):
            if step.view not in self._nodes:
                self._describe_view(triples, step.view)
            node = self._describe_step(triples, step)
            marks.add_type(node, KGLIDS.NewStep)
            self._latest[node.value] = at
        self.graph.store.clear_graph(_NEW)
        self.graph.store.load(bytes(triples) + bytes(marks), RdfFormat.N_QUADS, lenient=True)

    def ask(self, query: str) -> Iterator[tuple[int, list[object]]]:
        """Run a query whose first variable is a step; yield the rows about new steps."""
        for step, *values in self.graph.select(query):
            if step in self._latest:
                yield self._latest[step], values

    def observe(self) -> tuple[Floats, Floats]:
        """Return what is seen after each new step: [steps, columns, n] and [steps, n]."""
        width, steps = len(self._columns), len(self._latest)
        blank = bytes(4 * (width * COLUMN_STATISTICS + VIEW_STATISTICS))
        found = dict(self.ask(queries.text("explore/observation")))
        vectors = b"".join(each or blank for at in range(steps) for each in found[at])  # type: ignore[misc]
        flat = np.frombuffer(vectors, np.float32).reshape(steps, -1)
        sizes = [width * COLUMN_USES, PROGRESS, *[width * COLUMN_STATISTICS, VIEW_STATISTICS] * 3]
        parts = np.split(flat, np.cumsum(sizes)[:-1], axis=1)
        of_columns = [part.reshape(steps, width, -1) for part in parts[::2]]
        return np.concatenate(of_columns, axis=2), np.concatenate(parts[1::2], axis=1)

    def _name(self, thing: Step | TableView) -> NamedNode:
        node = self._nodes[thing] = iris.aside(_HISTORY, str(len(self._nodes)))
        return node

    def _describe_step(self, triples: Triples, step: Step) -> NamedNode:
        node, left, move = self._name(step), self._steps - step.number, step.move
        describe_step(triples, node, step, self._columns)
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
            triples.add_all(
                node, PIPELINE.comesAfterGroupingBy, (self._columns[k] for k in earlier)
            )
        # For each column: its filters, its groupings, and its likeness to the nearest key so far.
        vector = np.zeros(len(self._columns) * COLUMN_USES + PROGRESS, np.float32)
        for view in step.shown:
            if view.move:
                vector[COLUMN_USES * view.move.column + isinstance(view.move, Group)] += 1
        if grouped := [view.keys[-1] for view in step.shown if view.keys]:
            vector[2:-PROGRESS:COLUMN_USES] = self._views.likeness[grouped].max(axis=0)
        kinds = (step.kind == kind for kind in STEP_KINDS)
        vector[-PROGRESS:] = (
            step.number / self._steps,
            1 / (1 + step.number),
            2 / max(left, 1),
            *kinds,
        )
        triples.add(node, PIPELINE.hasStepVector, vector.tobytes())
        return node

    def _describe_view(self, triples: Triples, view: TableView) -> None:
        node, rows = self._name(view), round(len(view.selection.rows) * self._views.scale)
        triples.add(node, PIPELINE.hasViewRowCount, rows)
        triples.add(node, PIPELINE.hasGroupCount, len(view.sizes))
        triples.add(node, PIPELINE.hasKeyCount, len(view.keys))
        triples.add(node, PIPELINE.hasFilterCount, len(view.filters))
        triples.add_all(node, PIPELINE.isGroupedBy, (self._columns[key] for key in view.keys))
        triples.add_all(
            node, PIPELINE.isFilteredBy, (self._columns[f.column] for f in view.filters)
        )
        measures = {self._columns[group.of] for group in view.groups if group.of is not None}
        triples.add_all(node, PIPELINE.hasMeasure, measures)
        triples.add(node, PIPELINE.hasViewVector, self._views.statistics(view).tobytes())
