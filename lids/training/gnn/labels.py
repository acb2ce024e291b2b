"""Read the two kinds of label from the graph: the gains of trials, and the votes of notebooks."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Self

import numpy as np

from ... import queries
from ...gnn.context import Context, Votes, linked_columns, read_votes, with_votes
from ...gnn.features import FeatureTable
from ...gnn.inputs import Floats, Inputs, join_inputs, to_inputs
from ...gnn.operations import FAMILIES, KIND_OF, NO_UNARY, OPERATIONS, OUTPUTS, PLACES, UNARY
from ...graph import View
from .corpus import Corpus

DEFAULT = "Default"


@dataclass(frozen=True)
class Labels:
    """One row for each node."""

    gains: Floats  # [nodes, families, outputs]: points over the plain recipe
    weights: Floats  # [nodes, outputs]; 0 where there was no trial
    votes: Floats  # [nodes, outputs]: shares within each kind, or all 0


@dataclass(frozen=True)
class Evidence:
    gains: dict[str, dict[str, tuple[Floats, float]]]  # node, operation: gains and their weight
    votes: Votes
    targets: dict[str, str]  # table: the column that its trials predicted

    @classmethod
    def from_graph(cls, view: View) -> Self:
        trials, columns, targets = {}, defaultdict(list), {}
        for table, target, trial, operation, *scores, column in queries.run(
            view, "preparation/trials"
        ):
            trials[trial], targets[table] = (table, operation, np.array(scores)), target
            columns[trial].append(column or table)
        defaults = {table: scores for table, name, scores in trials.values() if name == DEFAULT}
        gains: dict[str, dict[str, tuple[Floats, float]]] = defaultdict(dict)
        for trial, (table, operation, reached) in trials.items():
            gain = reached.clip(0) - defaults[table]  # R² has no floor
            for node in columns[trial] if operation in OUTPUTS else ():
                gains[node][operation] = gain, 1 / len(columns[trial])
                if KIND_OF.get(operation) == UNARY:
                    gains[node][NO_UNARY] = 0 * gain, 1 / len(columns[trial])
        return cls(dict(gains), read_votes(view), targets)

    def labelled(self, view: View, corpus: Corpus) -> tuple[list[FeatureTable], list[FeatureTable]]:
        """Return the tables with a label, to learn from and held out, each with its context.

        The votes on a near copy would be a table's own labels, so no copy counts as similar.
        """
        groups = {e.table.source.iri: corpus.groups[e.header] for e in corpus.entries}
        found: tuple[list[FeatureTable], list[FeatureTable]] = [], []
        for entry in corpus.entries:
            source, columns = entry.table.source, entry.table.columns
            nodes = (source.iri, *(column.iri for column in columns))
            if any(node in self.gains or node in self.votes for node in nodes):
                links = linked_columns(view, source)
                others = (link for link in links if groups.get(link[2]) != groups[source.iri])
                context = Context.from_graph(view, source).beside(with_votes(others, self.votes))
                targets = [c.name for c in columns if c.iri == self.targets.get(source.iri)]
                table = entry.table.without(targets).with_context(context)
                found[corpus.is_held_out(entry)].append(table)
        return found

    def examples(self, tables: Sequence[FeatureTable]) -> tuple[Inputs, Labels]:
        inputs = [to_inputs(table) for table in tables]
        sizes = (len(each.features) for each in inputs)
        parts = list(map(self._labels, tables, sizes))
        joined = (np.concatenate([getattr(p, f.name) for p in parts]) for f in fields(Labels))
        return join_inputs(inputs), Labels(*joined)

    def _labels(self, table: FeatureTable, size: int) -> Labels:
        gains = np.zeros((size, len(FAMILIES), len(OUTPUTS)), np.float32)
        weights, votes = np.zeros((2, size, len(OUTPUTS)), np.float32)
        for row, node in enumerate([table.source.iri, *(c.iri for c in table.features)]):
            for operation, (gain, weight) in self.gains.get(node, {}).items():
                at = OUTPUTS.index(operation)
                gains[row, :, at], weights[row, at] = gain, weight
            for operation, count in self.votes.get(node, Counter()).items():
                votes[row, OUTPUTS.index(operation)] = count
        for place in (PLACES[kind] for kind in OPERATIONS):
            votes[:, place] /= votes[:, place].sum(axis=1, keepdims=True).clip(1)
        return Labels(gains, weights, votes)
