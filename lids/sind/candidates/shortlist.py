"""Choose for each column a bounded number of others that may hold its values."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from ..arrays import Floats, Indices
from ..keys.uniqueness import NEARLY_UNIQUE
from ..schema import Column, Schema
from .folders import Folders
from .names import Names
from .overlap import SketchIndex

# No column of the relational databases lies within more than 34 others, coincidences aside.
MOST_HOLDERS = 48
MOST_PARENTS = 16  # besides those: keys and namesakes, the best named and nearest first
# So many columns with the very same values are a scale, such as a survey's 1 to 7. In the
# relational databases the most are the 11 that hold the same years or teams.
LEAST_IN_A_DOMAIN = 16
FEW_VALUES = 4.2  # under five, with room for the estimate of how many are typos
LEAST_COVERAGE = 0.5  # of a run of integers; a smaller part of one is in it by chance
PLAINLY_NAMED = 0.7  # the affinity of any name that says what it refers to
_NEARLY_ALL = 0.95  # of a column's rows; a dropped holder of fewer is no loss to warn of


def find_domains(columns: Sequence[Column]) -> Indices:
    """Return for each column the first that has its very values, or -1 unless many do."""
    alike = defaultdict[bytes, list[int]](list)
    for place, column in enumerate(columns):
        if column.is_comparable and column.sketch.is_complete:
            alike[column.sketch.hashes.tobytes()].append(place)
    heads = np.full(len(columns), -1)
    for places in alike.values():
        if len(places) >= LEAST_IN_A_DOMAIN:
            heads[places] = places[0]
    return heads


class Shortlist:
    """Columns go by their numbers in the schema."""

    def __init__(self, schema: Schema, index: SketchIndex, names: Names, folders: Folders) -> None:
        columns, self._joined = schema.columns, defaultdict[int, list[int]](list)
        for this, that in schema.joins:
            self._joined[this].append(that)
        self._index, self._names, self._folders = index, names, folders
        self._is_key = np.array([column.uniqueness >= NEARLY_UNIQUE for column in columns])
        self._is_comparable = [column.is_comparable for column in columns]
        self._varies = np.array([column.distinct > 1 for column in columns])
        self.heads = find_domains(columns)
        self._speaks = (self.heads < 0) | (self.heads == np.arange(len(columns)))
        self.capped = 0  # the columns that lost a likely inclusion

    def of(self, place: int) -> Indices:
        if not self._is_comparable[place]:
            return np.zeros(0, int)
        contained, is_found, is_possible = self._index.containing(place)
        joined = [n for n in self._joined[place] if is_found[n] or is_possible[n]]
        # A single value is found in many columns, so it takes a key that it is named after.
        is_lone = ~(self._varies & self._varies[place])
        is_named_key = is_found & self._is_key & self._names.is_keylike[place]
        asked = self._parents(
            place, np.flatnonzero(np.where(is_lone, is_named_key, is_possible)), contained
        )
        is_found &= ~is_lone
        if len(asked):
            is_found[asked] = (
                self._names.affinity(np.full(len(asked), place), asked) > PLAINLY_NAMED
            )
        is_found[joined] = True
        found = np.flatnonzero(is_found)
        holders = self._holders(place, found[self._speaks[found]], contained)
        if len(holders) == len(found):
            return found
        is_parent = self._is_key[found] | (self._names.rough_affinity(place, found) > 0)
        parents = self._parents(place, found[is_parent], contained)
        return np.unique([*holders, *parents, *joined]).astype(int)

    def _holders(self, place: int, others: Indices, contained: Floats) -> Indices:
        """Keep those that hold the most of it, and the least besides."""
        if len(others) <= MOST_HOLDERS:
            return others
        sizes = self._index.real_distinct
        coverage = np.minimum(sizes[place] / np.maximum(sizes[others], 1), 1)
        is_likely = (coverage >= LEAST_COVERAGE) & (contained[others] >= _NEARLY_ALL)
        order = np.lexsort((-coverage * contained[others], ~is_likely))
        self.capped += bool(is_likely[order[MOST_HOLDERS]] and sizes[place] > FEW_VALUES)
        return others[order[:MOST_HOLDERS]]

    def _parents(self, place: int, others: Indices, contained: Floats) -> Indices:
        if len(others) <= MOST_PARENTS:
            return others
        affinity = self._names.rough_affinity(place, others)
        distance = self._folders.distance(np.full(len(others), place), others)
        sizes = self._index.real_distinct[others]
        order = np.lexsort(
            (
                sizes,
                -contained[others].round(1),
                -affinity,
                ~self._is_key[others],
                distance,
                affinity == 0,
            )
        )
        return others[order[:MOST_PARENTS]]
