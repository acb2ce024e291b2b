"""How nearly some columns tell a table's rows apart, and how far typos explain the rest."""

import random
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa

from ...profiler.hashing import Hashes, hash_keys
from ...profiler.sketch import run_starts
from ..arrays import Indices, find
from ..contents import SEARCHED_ROWS, Contents
from ..schema import Column
from ..typos.injection import holds_digits, mistype
from ..values import MISSING_HASH, combine

Parts = tuple[Column, ...]

NEARLY_UNIQUE = 0.7  # typos in a run of ids make duplicates of some
# To see if one column follows from others: enough for a share to two points, and the least to tell.
_COMPARED_ROWS, _COMPARED_PAIRS, _FEWEST_PAIRS = 20_000, 2_000, 10
# Set by hand on the relational databases with typos.
_NUMBERS_COLLIDING, _TEXTS_COLLIDING = 0.7, 0.06  # the shares of typos that give another value
_MARGIN = 1.3  # times the duplicates expected, and their standard deviation
_LEAST_ROOM = 0.3  # a nearly constant column agrees anyway, and follows nothing


@dataclass(frozen=True)
class Uniqueness:
    share: float  # of the rows that differ
    by_typos: float = 0.0  # the share of rows that typos would make duplicates of
    rows: int = 1

    @classmethod
    def from_graph(cls, column: Column, rate: float) -> "Uniqueness":
        """A mistyped number often gives another, and a mistyped text seldom."""
        colliding = _NUMBERS_COLLIDING if column.is_number else _TEXTS_COLLIDING
        return cls(column.uniqueness, rate * colliding, max(column.total, 1))

    def unexplained(self, margin: float = _MARGIN) -> float:
        """Return the share of duplicate rows beyond what typos would make."""
        expected = margin * self.by_typos
        by_chance = margin * np.sqrt(expected / self.rows) + (expected > 0) / self.rows
        return float(max(1 - self.share - expected - by_chance, 0))


class KeyRows:
    """The leading rows of some columns of one table, with each column's share of typos."""

    def __init__(
        self, rates: Mapping[Column, float], contents: Contents, most: int = SEARCHED_ROWS
    ) -> None:
        contents.load_rows(rates, most)
        self._rates, self._contents = rates, contents
        self._rows = {column: contents.rows([column], most) for column in rates}
        self._mistyped: dict[Column, tuple[Indices, Hashes]] = {}
        self._alike: dict[Parts, tuple[Indices, Indices]] = {}  # pairs of rows

    def uniqueness(self, parts: Parts) -> Uniqueness:
        """To see how many duplicates the typos have made, make some more and count."""
        keys = self._sorted(parts)
        share = len(run_starts(keys)) / max(len(keys), 1)
        mistyped = [part for part in parts if self._rates[part] and NEARLY_UNIQUE <= share < 1]
        by_typos = 0.0
        for part in mistyped:
            rows, hashes = self._mistype(part)
            changed = combine(hashes if c is part else self._rows[c][rows] for c in parts)
            hits = np.count_nonzero(find(keys, changed) >= 0)
            by_typos += self._rates[part] * (hits + 1) / (len(rows) + 1)
        return Uniqueness(share, by_typos, max(len(keys), 1))

    def follows(self, column: Column, causes: Parts) -> float:
        """Up to 1: how far `causes` settle a column, as a town does its country.

        That is how much more often than by chance two rows that agree in them do so in it.
        """
        if causes not in self._alike:
            keys = combine(self._rows[cause][self._shuffled] for cause in causes)
            order = np.argsort(keys, kind="stable")
            alike = np.flatnonzero(keys[order[1:]] == keys[order[:-1]])[:_COMPARED_PAIRS]
            self._alike[causes] = self._shuffled[order[alike]], self._shuffled[order[alike + 1]]
        (these, those), rows = self._alike[causes], self._rows[column]
        if len(these) < _FEWEST_PAIRS:
            return 0.0
        intact, drawn = (1 - self._rates[column]) ** 2, rows[self._shuffled[:_COMPARED_PAIRS]]
        chance = (drawn[1:] == drawn[:-1]).mean() / intact
        return float(
            ((rows[these] == rows[those]).mean() / intact - chance) / max(1 - chance, _LEAST_ROOM)
        )

    @cached_property
    def _shuffled(self) -> Indices:
        size = min(_COMPARED_ROWS, *map(len, self._rows.values()))
        return np.random.default_rng(0).permutation(size)

    def _sorted(self, parts: Parts) -> Hashes:
        keys = combine(self._rows[part] for part in parts)
        return np.sort(keys[keys != MISSING_HASH])

    def _mistype(self, column: Column) -> tuple[Indices, Hashes]:
        if column not in self._mistyped:
            (rows, texts), draw = self._contents.sample(column), random.Random(0)
            typos = [mistype(text or "0", draw, is_number=holds_digits(column)) for text in texts]
            hashes = hash_keys(pa.array(typos))
            is_changed = hashes != self._rows[column][rows]
            self._mistyped[column] = rows[is_changed], hashes[is_changed]
        return self._mistyped[column]
