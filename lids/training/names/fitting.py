"""Fit the boosted trees that score a candidate match, and measure a matcher on joins."""

from collections.abc import Iterable

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier

from ...profiler.encoders.word_vectors import WordVectors
from ...sind.arrays import concatenate
from ...sind.joins.fuzzy import MIN_SCORE, match_names
from ...sind.joins.name_features import Candidates
from ...sind.trees import Trees, to_matrix
from ..sind.fitting import from_boosting
from .examples import Join

# Holding these to their direction keeps the trees from learning the habits of the generator.
_FOR_A_MATCH = {
    *("similarity", "shared_weight", "rarest_shared", "rarest_shared_name", "shared_identify"),
    *("characters", "same_stem", "replaced_characters", "recurrence"),
}
_AGAINST_A_MATCH = {
    *("shared_on_left", "behind_other_left", "variant_is_word", "variant_start", "one_word"),
    *("stem_replaced", "replaced_weight", "added_weight", "dropped_weight", "added_tells_apart"),
    *("contradiction", "absent_share", "only_known_differ"),
}
_SHORT_JOIN = 50  # joins count the same, unless they have fewer true pairs than about this


def fit_matcher(joins: Iterable[Join], vectors: WordVectors, seed: int) -> Trees:
    parts, labels, weights = [], list[bool](), list[float]()
    for left, right, truth in joins:
        found = Candidates(left, right, vectors)
        pairs = zip(found.left_rows, found.right_rows, strict=True)
        parts.append(found.features)
        labels += [(left[ours], right[theirs]) in truth for ours, theirs in pairs]
        weights += [1 / (len(truth) + _SHORT_JOIN)] * len(found.left_rows)
    features = concatenate(parts)
    boosting = HistGradientBoostingClassifier(
        max_iter=250,
        max_depth=5,
        max_features=0.5,
        l2_regularization=3,
        monotonic_cst=[(name in _FOR_A_MATCH) - (name in _AGAINST_A_MATCH) for name in features],
        early_stopping=False,
        random_state=seed,
    )
    boosting.fit(to_matrix(features, list(features)), labels, np.array(weights) / np.mean(weights))
    return from_boosting(boosting, list(features))


def measure_matcher(
    model: Trees, joins: Iterable[Join], vectors: WordVectors
) -> tuple[float, float]:
    """Return the precision and the recall over all rows of the joins."""
    right_rows = joined = wanted = 0
    for left, right, truth in joins:
        places, scores = match_names(left, right, model, vectors)
        found = {(left[row], right[places[row]]) for row in np.flatnonzero(scores > MIN_SCORE)}
        right_rows += len(found & truth)
        joined, wanted = joined + len(found), wanted + len(truth)
    return right_rows / max(joined, 1), right_rows / max(wanted, 1)
