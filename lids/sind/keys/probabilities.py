"""Give each possible foreign key its probability: the models', updated by evidence they lack."""

import numpy as np

from ..arrays import EPSILON, Features, Floats, Indices, Mask, group_max, group_sum
from .context import LIKELY

# The first model's part in the log-odds. Held-out samples fit best from 0.15 to 0.3.
_FIRST_MODEL_WEIGHT = 0.25
# Two signs are too rare in the training samples for a tree to learn. Their bounds were set by hand
# there, and then 34 of 34 and 8 of 9 options with them were keys. These are Laplace's estimates.
_IF_ROUND_TRIP, _IF_NARROWEST = 35 / 36, 9 / 11
_MOST_ROWS, _LEAST_CHILDREN = 0.8, 1.5  # that match and lead back; of each row
_LEAST_SURPRISE = 3  # on the scale of `kin_surprise`, odds of 200 million to one
_NEARLY_ALL, _SPARSE, _UNLIKE = 0.9, 0.7, 0.5  # of rows or letters; of a range; of two headers
# Code joins a key this many times as often as a pair that only fits by chance. A guess, since the
# training databases come without code.
_JOIN_RATIO = 200
_LEAST_IF_JOINED = 0.01  # the models are too sure of what they have never seen to be a key


def foreign_probabilities(
    scores: Floats, each: Features, dependent: Indices, is_joined: Mask
) -> Floats:
    """`scores` are the second model's, and `each` is what it was given."""
    if not len(scores):
        return scores
    # The first model cannot see that a table which refers to itself forms a tree.
    weight = _FIRST_MODEL_WEIGHT * (each["rooted"] < 1)
    odds = _odds(scores) ** (1 - weight) * _odds(each["first_score"]) ** weight
    scores = odds / (1 + odds)
    scores = _at_least(_IF_ROUND_TRIP, _leads_back(each), scores, dependent)
    # Whether the column refers to any of these tables at all is still for the models to say.
    is_narrowest = _is_narrowest(each) & (each["kin_score"] >= LIKELY)
    scores = _at_least(_IF_NARROWEST, is_narrowest, scores, dependent)
    # Code also joins two children of one parent, on a column that repeats or itself refers.
    is_parent = (each["referenced_duplicates"] <= 0) & (each["referenced_refers"] < LIKELY)
    return _weigh_joins(scores, dependent, is_joined & is_parent)


def _leads_back(each: Features) -> Mask:
    """A row singles out one of its own children by their primary key, as a club its captain."""
    return (
        (np.minimum(each["returns"], each["row_containment"]) > _MOST_ROWS)
        & (each["key_values"] >= _LEAST_CHILDREN * each["dependent_rows"])
        & (each["dependent_density"] < _NEARLY_ALL)
        & (each["referenced_is_primary"] > LIKELY)
        & (each["distance"] == 0)
    )


def _is_narrowest(each: Features) -> Mask:
    """Of tables that share their ids, a small one holds the column far beyond chance."""
    return (
        (each["kin_surprise"] > _LEAST_SURPRISE)
        & (each["behind_kin_surprise"] < 0)
        & (each["name_ending"] > _NEARLY_ALL)
        & (each["dependent_uniqueness"] < _NEARLY_ALL)
        & (each["range_density"] < _SPARSE)
        & (each["table_likeness"] < _UNLIKE)
        & (each["distance"] == 0)
    )


def _at_least(probability: float, is_shown: Mask, scores: Floats, dependent: Indices) -> Floats:
    """Raise the options that `is_shown` marks, and leave the rest to the column's other parents."""
    is_contested = group_max(is_shown, dependent) > 0
    raised = np.maximum(scores, probability)
    return np.where(is_shown, raised, np.where(is_contested, scores * (1 - probability), scores))


def _weigh_joins(scores: Floats, dependent: Indices, is_joined: Mask) -> Floats:
    """Bayes's rule, over each column's parents and its having none."""
    weighed = np.where(is_joined, _JOIN_RATIO * np.maximum(scores, _LEAST_IF_JOINED), scores)
    of_none = np.maximum(1 - group_sum(scores, dependent), 0)
    updated = weighed / np.maximum(group_sum(weighed, dependent) + of_none, 1)
    return np.where(group_max(is_joined, dependent) > 0, updated, scores)


def _odds(scores: Floats) -> Floats:
    return scores / (1 - scores + EPSILON)
