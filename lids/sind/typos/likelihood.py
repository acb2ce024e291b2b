"""The values that a referenced column lacks, and quick tests of whether they could be typos."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Indices, Mask, find
from ..values import Values
from .edit_distance import Nearest, find_nearest, search_nearest

MOST_EDITS = 3  # the greatest distance at which KGDataPrep injects typos
# In comparisons of two texts: what takes half a second, and what an index costs for each text that
# is sought, and for each that it holds.
_FEW_COMPARISONS, _SEARCH_COST, _INDEX_COST = 50_000_000, 8_000, 1_000
# These were set by hand, while looking at typos that were injected into the relational test set.
_CHARACTERS_AN_EDIT = 3
_TIMES_RARER = 2  # a typo has at most half the rows of the value that was meant
_TIMES_RARER_THAN_COMMONEST = 10  # the same where several values are equally near


@dataclass
class Misses:
    """Some values of the dependent that the referenced column lacks, with their nearest there."""

    dependent: Values
    referenced: Values
    places: Indices  # in `dependent`

    @cached_property
    def texts(self) -> list[str]:
        folded_texts = self.dependent.folded_texts
        return [folded_texts[place] for place in self.places.tolist()]

    @cached_property
    def nearest(self) -> Nearest:
        texts, pool = self.texts, self.referenced.folded_texts
        indexed = _SEARCH_COST * len(texts) + _INDEX_COST * len(pool)
        is_small = len(texts) * len(pool) <= max(indexed, _FEW_COMPARISONS)
        return (find_nearest if is_small else search_nearest)(texts, pool)

    @cached_property
    def matches(self) -> list[str]:
        folded_texts = self.referenced.folded_texts
        return [folded_texts[place] for place in self.nearest.place.tolist()]

    @property
    def counts(self) -> Indices:
        return self.dependent.counts[self.places]

    @cached_property
    def lengths(self) -> Indices:
        return np.array(list(map(max, map(len, self.texts), map(len, self.matches))), int)

    @cached_property
    def match_uses(self) -> Indices:
        """The rows of the dependent that have each nearest value exactly."""
        places = find(self.dependent.hashes, self.referenced.hashes[self.nearest.place])
        return np.where(places >= 0, self.dependent.counts[places], 0)

    def is_near(self) -> Mask:
        """A longer text can take more edits and still be recognised."""
        return self.nearest.distance <= np.clip(
            (self.lengths + 1) // _CHARACTERS_AN_EDIT, 1, MOST_EDITS
        )

    def is_rare_enough(self) -> Mask:
        """A typo is rarer than the right value, unless it is the referenced row that has it."""
        is_lone_orphan = (self.match_uses == 0) & (self.referenced.counts[self.nearest.place] == 1)
        is_one_of_many = self.nearest.runner_up == self.nearest.distance
        most = np.where(
            is_one_of_many,
            self.dependent.counts.max() / _TIMES_RARER_THAN_COMMONEST,
            self.match_uses / _TIMES_RARER,
        )
        return (self.counts <= np.maximum(most, 1)) | is_lone_orphan
