"""Weigh whether a value that a parent lacks is a typo of one of its values, or another thing.

The odds of a typo are the product of three factors: how likely the difference is for a typo against
another thing, how the value recurs, and how many of the column's other misses look like typos.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cached_property

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import OSA

from ...profiler.encoders.vocabulary import Vocabulary
from ..arrays import Floats, Indices
from .difference import (
    describe_difference,
    differs_in_a_short_word,
    is_reformatted,
    list_labels,
    split_letters,
)
from .edit_distance import Nearest
from .likelihood import MOST_EDITS

# The log of the likelihood ratio, by logistic regression on injected typos against real names that
# were left out of their list. `python benchmarks/joins_fit.py CORPUS` prints these.
WEIGHTS = {
    "is_known": -0.2,
    "is_source_known": 0.89,
    "source_uses": 0.71,
    "word_length": 1.41,
    "is_swap": 1.51,
    "is_doubling": 0.61,
    "is_shorter": 1.82,
    "only_vowels": 0.45,
    "other_start": -0.85,
    "plausibility": -0.56,
    "source_plausibility": 0.14,
    "edits": -2.25,
    "other_words": 1.24,
    "words_changed": 2.48,
    "crowding": -0.75,
    "has_close_second": -1.93,
    "constant": 2.48,
}
# A wrong row is taken to cost as much as nineteen rows that are left unjoined.
LEAST_PROBABILITY = 0.95
# The bounds of the prior odds. A column that is full of typos may still lack a real value.
_PRIOR_ODDS = 0.1, 2.0
# Set by hand, as are the next three: a value as common as its source has a hundredth of the odds.
_RECURRENCE_PENALTY = 400
# Where no row has the parent's value, the typo may be the parent's, and recurrence says little.
_GREATEST_SHARE_OF_UNUSED = 0.1
# The fitting lists hold no two things that differ by spaces or accents alone.
_REFORMATTED_RATIO = 1000
_MOSTLY_KNOWN = 0.85  # lets one word in seven be unknown, as a short list with a typo needs
_PARENT_SAMPLE = 300  # values whose neighbours are looked up, which measures crowding to 3 points


class Parent:
    """The distinct values of a referenced column, in lower case and in random order."""

    def __init__(self, texts: Sequence[str], vocabulary: Vocabulary) -> None:
        self.texts, self.vocabulary = texts, vocabulary

    @cached_property
    def words(self) -> Counter[str]:
        return Counter(split_letters(" ".join(self.texts)))

    @cached_property
    def _spacing(self) -> Indices:
        """For a sample of the values, the edits to the nearest other with the same numbers."""
        groups = defaultdict[tuple[str, ...], list[str]](list)
        for text in self.texts:
            groups[tuple(list_labels(text))].append(text)
        nearest = (
            process.extract(text, groups[tuple(list_labels(text))], scorer=OSA.distance, limit=2)
            for text in self.texts[:_PARENT_SAMPLE]
        )
        return np.array([two[1][1] if len(two) > 1 else np.inf for two in nearest])

    def crowding(self, edits: int) -> float:
        """Return the share of the values that have another within `edits`, by Laplace's rule."""
        return (np.count_nonzero(self._spacing <= edits) + 1) / (len(self._spacing) + 2)

    def describe(self, text: str, source: str, lead: int) -> dict[str, float] | None:
        """`lead` is how many edits further away the second nearest value is."""
        return self._place(describe_difference(text, source, self.vocabulary, self.words), lead)

    def _place(self, features: dict[str, float] | None, lead: int) -> dict[str, float] | None:
        return features and features | {
            "crowding": self.crowding(int(features["edits"]) + 1) ** 0.5,
            "has_close_second": lead < 2,
            "constant": 1,
        }

    def likelihood_ratio(self, text: str, source: str, lead: int, *, is_used: bool) -> float:
        """Return how much likelier `text` is as a typo than as another thing."""
        if is_reformatted(text, source):
            return _REFORMATTED_RATIO
        if features := self.describe(text, source, lead):
            return _ratio(features)
        if is_used:
            return 0
        # The typo may be the parent's. An unknown word shows that only among known ones.
        features = self._place(describe_difference(source, text, self.vocabulary, Counter()), lead)
        return _ratio(features) if features and self._known_share >= _MOSTLY_KNOWN else 0

    @cached_property
    def _known_share(self) -> float:
        return sum(word in self.vocabulary.row_of for word in self.words) / len(self.words)


def typo_probabilities(
    texts: Sequence[str], counts: Indices, nearest: Nearest, uses: Indices, parent: Parent
) -> Floats:
    """Return the probability that each of a column's misses is a typo of its nearest value.

    `counts` are the rows of each miss, and `uses` the rows that have its nearest value exactly.
    """
    leads, ratios = nearest.runner_up - nearest.distance, np.zeros(len(texts))
    for at in np.flatnonzero((nearest.distance <= MOST_EDITS) & (leads > 0)).tolist():
        source = parent.texts[nearest.place[at]]
        ratios[at] = parent.likelihood_ratio(texts[at], source, leads[at], is_used=uses[at] > 0)
    repeats = (counts - 1) / (counts + uses)
    repeats[uses == 0] = repeats[uses == 0].clip(max=_GREATEST_SHARE_OF_UNUSED)
    ratios /= 1 + _RECURRENCE_PENALTY * repeats**2
    typos = np.count_nonzero(ratios > 1)
    odds = ratios * np.clip((typos + 1) / (len(texts) - typos + 1), *_PRIOR_ODDS)
    probabilities = odds / (1 + odds)
    return np.maximum(
        probabilities, _by_typo_rate(texts, counts, nearest, uses, parent, probabilities)
    )


def _by_typo_rate(
    texts: Sequence[str],
    counts: Indices,
    nearest: Nearest,
    uses: Indices,
    parent: Parent,
    probabilities: Floats,
) -> Floats:
    """Judge the misses that differ in a short word by what the column's other misses are.

    The plain typos give the column's typo rate. Short words are mistyped as often, while an absent
    value lies one edit from the parent's only as often as the parent's own do from each other.
    """
    is_typo = probabilities >= LEAST_PROBABILITY
    sources = np.unique(nearest.place, return_index=True)[1]
    rate = counts[is_typo].sum() / max(uses[sources].sum() + counts.sum(), 1)
    is_open = ~is_typo & (nearest.distance == 1) & (nearest.runner_up > 1) & (counts <= rate * uses)
    for at in np.flatnonzero(is_open).tolist():
        source = parent.texts[nearest.place[at]]
        is_open[at] = differs_in_a_short_word(texts[at], source, parent.vocabulary, parent.words)
    if not is_open.any():
        return np.zeros(len(texts))
    typos, crowding = min(is_open.sum(), is_typo.sum()), parent.crowding(1)
    absent = (np.count_nonzero(~is_typo & ~is_open) + 1) * crowding / (1 - crowding)
    return is_open * float(typos / (typos + absent))


def _ratio(features: dict[str, float]) -> float:
    return math.exp(sum(WEIGHTS[name] * value for name, value in features.items()))
