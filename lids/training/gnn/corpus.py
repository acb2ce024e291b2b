"""The tables of a graph, with copies recognised by their headers."""

import zlib
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from ... import queries
from ...catalog.table import load_tables
from ...gnn.features import FeatureTable
from ...graph import View
from ..columns import header_words

_WIDEST = 120
_HELD_OUT_ONE_IN, _GROUPS_TO_HOLD_OUT = 4, 40


@dataclass(frozen=True)
class CorpusTable:
    table: FeatureTable
    header: frozenset[str]


@dataclass(frozen=True)
class Corpus:
    entries: Sequence[CorpusTable]
    groups: Mapping[frozenset[str], str]  # headers that share most of their names have one group
    predicted: Mapping[frozenset[str], Counter[str]]  # the targets of notebooks, by header

    @classmethod
    def from_graph(cls, view: View) -> Self:
        entries, targets = [], dict(queries.run(view, "preparation/targets").rows)
        predicted: dict[frozenset[str], Counter[str]] = defaultdict(Counter)
        for stored in load_tables(view):
            table = FeatureTable.from_graph(view, stored)
            if 0 < len(table.columns) <= _WIDEST:
                header = header_words(column.name for column in table.columns)
                entries.append(CorpusTable(table, header))
                predicted[header] += Counter({c.name: targets.get(c.iri, 0) for c in table.columns})
        return cls(entries, _group(sorted(predicted, key=sorted)), predicted)

    def is_held_out(self, entry: CorpusTable) -> bool:
        """A small graph has no tables to spare."""
        is_drawn = zlib.crc32(self.groups[entry.header].encode()) % _HELD_OUT_ONE_IN == 0
        return is_drawn and len(set(self.groups.values())) >= _GROUPS_TO_HOLD_OUT


def _group(headers: Sequence[frozenset[str]]) -> dict[frozenset[str], str]:
    if not any(headers):
        return dict.fromkeys(headers, "")
    rows = [row for row, header in enumerate(headers) for _ in header]
    _, names = np.unique([name for header in headers for name in header], return_inverse=True)
    has = sparse.coo_array(
        (np.ones(len(rows)), (rows, names)), shape=(len(headers), names.max() + 1)
    ).tocsr()
    shared, sizes = (has @ has.T).tocoo(), has.sum(axis=1)
    shared.data = shared.data > 0.6 * np.maximum(sizes[shared.row], sizes[shared.col])
    shared.eliminate_zeros()
    _, numbers = sparse.csgraph.connected_components(shared)
    first: dict[int, str] = {}
    pairs = zip(headers, numbers, strict=True)
    return {header: first.setdefault(n, ",".join(sorted(header))) for header, n in pairs}
