"""Tell a mistyped key from one that is really absent, and say when its match is beyond doubt."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Indices, Mask, find
from ..values import Values
from .edit_distance import Nearest, find_nearest, find_one_edit_away

MOST_EDITS = 3
_MOST_COMPARISONS = 2_000_000_000
_NOT_DIGITS = re.compile(r"\D+")


@dataclass
class Misses:
    """Some values of the dependent that the referenced column lacks, with their nearest there."""

    dependent: Values
    referenced: Values
    places: Indices  # in `dependent`

    @cached_property
    def texts(self) -> list[str]:
        spellings = self.dependent.spellings
        return [spellings[place] for place in self.places.tolist()]

    @cached_property
    def nearest(self) -> Nearest:
        pool = self.referenced.spellings
        is_small = len(self.places) * len(pool) <= _MOST_COMPARISONS
        return (find_nearest if is_small else find_one_edit_away)(self.texts, pool)

    @cached_property
    def matches(self) -> list[str]:
        spellings = self.referenced.spellings
        return [spellings[place] for place in self.nearest.place.tolist()]

    @property
    def counts(self) -> Indices:
        return self.dependent.counts[self.places]

    @cached_property
    def lengths(self) -> Indices:
        return np.array(list(map(max, map(len, self.texts), map(len, self.matches))), int)

    @cached_property
    def match_uses(self) -> Indices:
        """The rows of the dependent that spell each nearest value exactly."""
        places = find(self.dependent.hashes, self.referenced.hashes[self.nearest.place])
        return np.where(places >= 0, self.dependent.counts[places], 0)

    def is_near(self) -> Mask:
        """A longer text can take more slips and still be known: one in three characters."""
        return self.nearest.distance <= np.clip((self.lengths + 1) // 3, 1, MOST_EDITS)

    def is_rare_enough(self) -> Mask:
        """A typo is rarer than the right spelling, unless it is the referenced row that has it."""
        is_lone_orphan = (self.match_uses == 0) & (self.referenced.counts[self.nearest.place] == 1)
        is_one_of_many = self.nearest.runner_up == self.nearest.distance
        most = np.where(is_one_of_many, self.dependent.counts.max() / 10, self.match_uses / 2)
        return (self.counts <= np.maximum(most, 1)) | is_lone_orphan

    def is_clear(self) -> Mask:
        """Whether the nearest value is the only one that could have been meant."""
        nearest = self.nearest
        margin = nearest.runner_up - nearest.distance
        pairs = list(zip(self.texts, self.matches, strict=True))
        same_digits = np.array([_digits(a) == _digits(b) for a, b in pairs], bool)
        same_words = np.array([_words(a) == _words(b) for a, b in pairs], bool)
        # Where only the number differs, as in C017 and C018, it may well be the next id.
        # So may 22A beside a plain 22.
        is_plain_number = np.array([match.isdigit() for match in self.matches], bool)
        is_other_id = ((~same_digits & same_words) | is_plain_number) & (margin < 3)
        # A rival just one edit further off is a danger among codes, unless the digits settle it.
        holders = Counter(map(_digits, self.referenced.spellings) if (margin == 1).any() else ())
        digits = list(map(_digits, self.matches))
        is_numbered = np.array([len(each) > 1 and holders[each] == 1 for each in digits], bool)
        # In a text of mostly digits, such as a time, a second slip would spell a neighbour unseen.
        figures = np.array(list(map(len, digits)), int)
        is_wordy = self.lengths >= np.where(figures > 0, np.maximum(2 * figures, 12), 6)
        is_much_used = is_wordy & (self.match_uses >= 3 * self.counts)
        # That takes one pattern for all ids, as in CUST-017: otherwise the letters matter too.
        patterns = Counter(tuple(_words(text)) for text in self.referenced.spellings[:1000])
        has_no_rival = is_numbered & (2 * max(patterns.values()) > patterns.total())
        is_plain_slip = same_digits & (nearest.distance == 1) & (has_no_rival | is_much_used)
        stands_alone = (margin >= 2) | ((margin == 1) & is_plain_slip)
        return self.is_near() & self.is_rare_enough() & stands_alone & ~is_other_id


def _digits(text: str) -> str:
    return _NOT_DIGITS.sub("", text)


def _words(text: str) -> list[str]:
    return _NOT_DIGITS.findall(text)
