"""Read the two kinds of label from the graph: the gains of trials, and the votes of notebooks."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ... import queries
from ...gnn.features import FeatureTable
from ...gnn.inputs import Floats
from ...gnn.operations import FAMILIES, KIND_OF, NO_UNARY, OPERATIONS, UNARY
from ...graph import View
from ...ingest.links.votes import count_term
from .corpus import CorpusTable

DEFAULT = "Default"
_LARGEST_GAIN = 8


@dataclass(frozen=True)
class Labels:
    """One row for each node, in the order of `to_inputs`."""

    gains: Floats  # [nodes, families, operations]
    weights: Floats  # [nodes, operations]; 0 where there was no trial
    votes: Floats  # [nodes, operations]: shares, or all 0


@dataclass(frozen=True)
class Evidence:
    gains: dict[str, dict[str, tuple[Floats, float]]]  # node, operation: gains and their weight
    votes: dict[str, Counter[str]]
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
            gain = (reached - defaults[table]).clip(-_LARGEST_GAIN, _LARGEST_GAIN)
            for node in columns[trial]:
                gains[node][operation] = gain, 1 / len(columns[trial])
                if KIND_OF.get(operation) == UNARY:
                    gains[node][NO_UNARY] = 0 * gain, 1 / len(columns[trial])
        votes: dict[str, Counter[str]] = defaultdict(Counter)
        for operation in KIND_OF:
            for node, count in queries.run(view, "preparation/votes", count=count_term(operation)):
                votes[node][operation] = count
        return cls(dict(gains), dict(votes), targets)

    def labelled(self, kind: str, entries: Sequence[CorpusTable]) -> list[CorpusTable]:
        """Keep the tables with a label of this kind, and set aside what their trials predicted."""
        kept = []
        for entry in entries:
            target = self.targets.get(entry.table.source.iri)
            table = entry.table.without([c.name for c in entry.table.columns if c.iri == target])
            known = (
                known.get(node, ())
                for node in _nodes([table])
                for known in (self.gains, self.votes)
            )
            if any(KIND_OF.get(operation) == kind for some in known for operation in some):
                kept.append(replace(entry, table=table))
        return kept

    def labels(self, kind: str, tables: Sequence[FeatureTable]) -> Labels:
        nodes, operations = _nodes(tables), OPERATIONS[kind]
        gains = np.zeros((len(nodes), len(FAMILIES), len(operations)), np.float32)
        weights, votes = np.zeros((2, len(nodes), len(operations)), np.float32)
        for row, node in enumerate(nodes):
            for at, operation in enumerate(operations):
                gains[row, :, at], weights[row, at] = self.gains.get(node, {}).get(
                    operation, (0, 0)
                )
                votes[row, at] = self.votes.get(node, Counter())[operation]
        return Labels(gains, weights, votes / votes.sum(axis=1, keepdims=True).clip(1))


def _nodes(tables: Sequence[FeatureTable]) -> list[str]:
    return [table.source.iri for table in tables] + [
        c.iri for table in tables for c in table.features
    ]
