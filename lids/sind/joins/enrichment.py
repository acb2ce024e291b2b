"""Join the referenced tables onto a table, and list the rows that match nothing."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np
import pandas as pd

from ...catalog.table import Column, Table
from ...errors import LidsError
from ...graph import View
from ...graph.ledger import Ledger
from ...tables.readers.base import unique_names
from ..arrays import Indices
from ..findings import Key
from ..schema import Schema
from .matching import AMBIGUOUS, MATCHES, MISSING, Matching, join_texts, match_rows
from .snapshot import Snapshot, WrittenColumn

# Keys that run in circles multiply the paths with each hop. Beyond the first, this many are joined.
MOST_FURTHER_JOINS = 200


@dataclass(frozen=True)
class Link:
    """A foreign key, and what the columns that it brings are called."""

    columns: tuple[Column, ...]
    referenced: tuple[Column, ...]
    prefix: str
    is_in_doubt: bool = False  # another parent is about as likely

    @property
    def parent(self) -> Table:
        return self.referenced[0].table

    def __str__(self) -> str:
        """As in `orders(customer) -> customers(id)`."""
        sides = self.columns, self.referenced
        return " -> ".join(f"{s[0].table.name}({', '.join(c.name for c in s)})" for s in sides)


class Joiner:
    """Reads each table once and matches each key once, however many paths lead to it."""

    def __init__(
        self, schema: Schema, view: View, keys: Sequence[Key], *, follow_typos: bool
    ) -> None:
        self._view, self._follow_typos = view, follow_typos
        self._records = Ledger.from_graph(view).files
        self._links = _links_by_table(schema, keys)
        self._snapshots: dict[Table, Snapshot] = {}
        self._matchings: dict[Link, Matching] = {}

    def enrich(self, table: Table, hops: int) -> pd.DataFrame:
        further = (path for path in self._paths(table, hops) if len(path) > 1)
        if next(islice(further, MOST_FURTHER_JOINS, None), None):
            raise LidsError(
                f"{hops} hops from {table.name} take over {MOST_FURTHER_JOINS} joins. Use fewer."
            )
        frames = [self._read(table).to_frame()]
        reached: dict[tuple[Link, ...], Indices] = {(): np.arange(len(frames[0]))}
        for path in self._paths(table, hops):
            matching = self._match(path[-1]).take(reached[path[:-1]])
            reached[path] = matching.rows
            labels = pd.Categorical.from_codes(matching.how, pd.Index(MATCHES))
            joined = (
                pd.DataFrame({"_match": labels}),
                self._read(path[-1].parent).to_frame(matching.rows),
            )
            prefix = "".join(f"{link.prefix}." for link in path)
            frames += [frame.add_prefix(prefix) for frame in joined]
        enriched = pd.concat(frames, axis=1)
        return enriched.set_axis(unique_names(enriched.columns)[0], axis=1)

    def list_unmatched(self, table: Table) -> pd.DataFrame:
        """Return a row once for each key that it fills and `enrich` cannot follow."""
        found: list[tuple[int, str, str, str]] = []
        for link in self._links[table]:
            how = self._match(link).how
            rows = np.flatnonzero(how > MISSING)
            values = join_texts(self._cells(link.columns), rows, ", ").to_pylist()
            pairs = zip(rows.tolist(), values, strict=True)
            found += [(row, str(link), MATCHES[how[row]], value) for row, value in pairs]
        reasons = pd.DataFrame(sorted(found), columns=["_row", "_key", "_match", "_value"])
        reasons = reasons.astype({"_row": int})
        listed = pd.concat(
            [reasons, self._read(table).to_frame(reasons["_row"].to_numpy())], axis=1
        )
        return listed.set_axis(unique_names(listed.columns)[0], axis=1)

    def _paths(self, table: Table, hops: int) -> Iterator[tuple[Link, ...]]:
        """Yield each chain of keys, followed by those that continue it."""
        pending: list[tuple[Link, ...]] = [(link,) for link in reversed(self._links[table])]
        while pending:
            yield (path := pending.pop())
            if len(path) < hops:
                pending += [(*path, link) for link in reversed(self._links[path[-1].parent])]

    def _read(self, table: Table) -> Snapshot:
        if table not in self._snapshots:
            record = self._records.get(table.graph)
            stamp = record.file_stamp if record else None
            self._snapshots[table] = Snapshot.read(table, self._view, stamp)
        return self._snapshots[table]

    def _cells(self, columns: Sequence[Column]) -> list[WrittenColumn]:
        return [self._read(column.table)[column.name] for column in columns]

    def _match(self, link: Link) -> Matching:
        if link not in self._matchings:
            sides = self._cells(link.columns), self._cells(link.referenced)
            matching = match_rows(*sides, follow_typos=self._follow_typos)
            if link.is_in_doubt:
                how = np.where(matching.rows >= 0, np.int8(AMBIGUOUS), matching.how)
                matching = Matching(np.full(len(how), -1), how)
            self._matchings[link] = matching
        return self._matchings[link]


def _links_by_table(schema: Schema, keys: Sequence[Key]) -> defaultdict[Table, list[Link]]:
    """Return each table's foreign keys, in the order of their columns."""
    foreign = sorted((key for key in keys if key.referenced), key=lambda key: key.columns)
    ends = [
        [tuple(schema.columns[number] for number in side) for side in (key.columns, key.referenced)]
        for key in foreign
    ]
    between = Counter((own[0].table, other[0].table) for own, other in ends)
    links = defaultdict(list)
    for key, (own, other) in zip(foreign, ends, strict=True):
        table, parent = own[0].table, other[0].table
        # Two keys to one table, as from and to are, go by their own names.
        is_plain = between[table, parent] == 1 and parent != table
        prefix = parent.name if is_plain else "+".join(column.name for column in own)
        links[table].append(Link(own, other, prefix, bool(key.alternatives)))
    return links
