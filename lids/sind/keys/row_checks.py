"""What only the rows show of a foreign key: a hierarchy, a round trip, or a copied column."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from ...profiler.hashing import Hashes
from ..arrays import Features, Floats, Indices, find
from ..candidates.kinds import Kind
from ..contents import LEADING_ROWS, Contents
from ..schema import Column
from ..values import MISSING_HASH
from .context import LIKELY
from .foreign_features import ForeignOptions
from .uniqueness import NEARLY_UNIQUE

UNKNOWN = 0.5  # the share of rows that lead to a root, when there is nothing to go by
_POSSIBLE = 0.01  # a first score that is worth reading rows for
_COMPARED_ROWS = 5_000  # give a share of agreement to within about 0.01
_FEWEST_TRIPS = 10  # a few rows can lead back by luck


class RowChecks:
    """The options that the rows can speak for or against."""

    def __init__(self, options: ForeignOptions, scores: Floats, columns: Sequence[Column]) -> None:
        self._options, self._columns = options, columns
        self._hierarchies: list[int] = []
        self._trips: list[tuple[int, int]] = []  # an option, and a likely one that leads back
        if not len(options):
            return
        each = options.features
        is_open = np.maximum(each["dependent_rows"], each["referenced_rows"]) <= LEADING_ROWS
        is_open &= (each["referenced_is_first"] > 0) | (scores >= _POSSIBLE)
        is_open &= each["dependent_kind"] != Kind.FRACTION
        self._hierarchies = np.flatnonzero(is_open & (each["same_table"] > 0)).tolist()
        child, parent = options.table_of[options.dependent], options.table_of[options.referenced]
        backs = defaultdict[tuple[int, int], list[int]](list)
        for back in np.flatnonzero((scores >= LIKELY) & (child != parent)).tolist():
            backs[parent[back], child[back]].append(back)
        self._trips = [
            (int(out), back)
            for out in np.flatnonzero(is_open & (each["dependent_uniqueness"] > NEARLY_UNIQUE))
            for back in backs.get((child[out], parent[out]), ())
            if options.referenced[out] != options.dependent[back]
            and options.referenced[back] != options.dependent[out]
        ]

    def needed_columns(self) -> Iterator[Column]:
        for option in (*self._hierarchies, *(each for trip in self._trips for each in trip)):
            yield from self._ends(option)

    def features(self, contents: Contents | None) -> Features:
        """Without `contents`, every check is undecided."""
        size = len(self._options)
        rooted, (roots, returned) = np.full(size, UNKNOWN), np.zeros((2, size))
        if contents:
            contents.load_rows(self.needed_columns())
            for option in self._hierarchies:
                parents, ids = (contents.rows([column]) for column in self._ends(option))
                rooted[option] = rooted_share(parents, ids)
                roots[option] = np.mean((parents == MISSING_HASH) | (parents == ids))
            for out, back in self._trips:
                (start, end), (owner, home) = self._ends(out), self._ends(back)
                share, rows = agreement(contents, (start, end), (home, owner))
                returned[out] = max(returned[out], share * min(rows / _FEWEST_TRIPS, 1))
        return {"rooted": rooted, "roots": roots, "returns": returned}

    def _ends(self, option: int) -> tuple[Column, Column]:
        options = self._options
        return self._columns[options.dependent[option]], self._columns[options.referenced[option]]


def agreement(
    contents: Contents, key: tuple[Column, Column], other: tuple[Column, Column]
) -> tuple[float, int]:
    """Join two tables by `key`, and return how often `other`'s two columns agree, in how many rows.

    They do for a copied column, and for a country's capital, which lies in that very country.
    The share is that beyond chance, so two constant columns never agree.
    """
    own, ids = (contents.rows([column]) for column in key)
    places = _places(own[:_COMPARED_ROWS], ids)
    joined = np.flatnonzero(places >= 0)
    these, those = contents.rows([other[0]])[joined], contents.rows([other[1]])[places[joined]]
    is_filled = (these != MISSING_HASH) & (those != MISSING_HASH)
    these, those = these[is_filled], those[is_filled]
    if not len(these):
        return 0.0, 0
    ordered = np.sort(those)
    equal = ordered.searchsorted(these, "right") - ordered.searchsorted(these)
    chance, share = equal.mean() / len(those), (these == those).mean()
    return float((share - chance) / (1 - chance)) if chance < 1 else 0.0, len(these)


def rooted_share(parents: Hashes, ids: Hashes) -> float:
    """Of the filled rows that lead to a root or into a circle, the share that lead to a root.

    A table that refers to itself forms a tree, while any other column whose values happen to be
    its ids soon runs in a circle. A row whose parent is absent, as after a typo, shows neither, and
    nor does the only one that is its own parent.
    """
    size, places = len(ids), _places(parents, ids)
    root, lost = size, size + 1
    above = np.where(parents == MISSING_HASH, root, np.where(places >= 0, places, lost))
    if len(loops := np.flatnonzero(parents == ids)) == 1:
        above[loops] = lost
    reached = np.append(above, [root, lost])
    for _ in range(size.bit_length()):  # each round doubles the steps taken
        reached = reached[reached]
    ends = reached[:size][parents != MISSING_HASH]
    ends = ends[ends != lost]
    return float((ends == root).mean()) if len(ends) else UNKNOWN


def _places(wanted: Hashes, ids: Hashes) -> Indices:
    """Return the row of `ids` that holds each wanted value, or -1."""
    order = np.argsort(ids, kind="stable")
    places = find(ids[order], wanted)
    return np.where((places >= 0) & (wanted != MISSING_HASH), order[places], -1)
