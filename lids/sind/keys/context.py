"""Set each possible foreign key beside the first scores of all the others.

A pair that looks likely alone may have a nearer or better named parent, be the wrong way round, or
be the only sign of a key among tables that have none.
"""

import numpy as np

from ..arrays import (
    Features,
    Floats,
    Indices,
    best_other,
    find,
    group_max,
    group_sum,
    max_by,
    number_groups,
)
from .foreign_features import ForeignOptions

LIKELY = 0.5  # likelier than not
_TINY = 1e-3  # keeps odds finite
# These shape features, whose weights are learnt. Set by hand on the relational databases.
_LEVEL = 0.7  # of a pair's score; a competitor above this is as good as level
_DEEPEST_KIN = 4  # tables that hand one id down, as from people to employees to managers
_TYPO_MARGIN = 1.5  # times the typo rates; a parent that lacks more than that lacks real values


def describe_context(options: ForeignOptions, scores: Floats, primary: Features) -> Features:
    """`scores` are the first model's, and `primary` has each column's part in a primary key."""
    features = {"first_score": scores}
    for name, values in primary.items():
        features[f"dependent_{name}"] = values[options.dependent]
        features[f"referenced_{name}"] = values[options.referenced]
    for describe in (_competitors, _chains, _tables, _datasets, _kin):
        features |= describe(options, scores)
    return features


def _competitors(options: ForeignOptions, scores: Floats) -> Features:
    """The other parents of the same column."""
    each, dependent = options.features, options.dependent
    best = group_max(scores, dependent)
    is_close = scores >= _LEVEL * best

    def behind_close(values: Floats) -> Floats:
        return group_max(np.where(is_close, values, -np.inf), dependent) - values

    nearer = np.zeros(len(scores))
    for distance in np.unique(each["distance"])[1:]:
        within = group_max(scores * (each["distance"] < distance), dependent)
        nearer = np.where(each["distance"] == distance, within, nearer)
    odds = scores / (1 - scores + _TINY)
    return {
        "best_competitor": best_other(scores, dependent),
        "lead": scores - best_other(scores, dependent),
        "share_of_odds": odds / (group_sum(odds, dependent) + _TINY),
        "nearer_competitor": nearer,
        "close_competitors": group_sum(is_close, dependent) - is_close,
        "behind_close_naming": behind_close(each["named_after_table"]),
        "behind_close_title": behind_close(-each["unsaid_words"]),
        "behind_close_coverage": behind_close(each["real_coverage"].clip(0, 1)),
        "behind_close_containment": behind_close(each["real_containment"]),
        "behind_close_meaning": behind_close(each["name_meaning"]),
        "behind_close_width": behind_close(np.log(each["referenced_width"])),
    }


def _chains(options: ForeignOptions, scores: Floats) -> Features:
    """What else leads to and from the two columns."""
    dependent, referenced, size = options.dependent, options.referenced, len(options.table_of)
    won = scores * (scores == group_max(scores, dependent))
    support = np.bincount(referenced, won, size)
    back = _score_of(dependent, referenced, scores, referenced, dependent)
    return {
        "reverse_score": back,
        "ahead_of_reverse": scores - back,
        "referenced_refers": max_by(scores, dependent, size)[referenced],
        "dependent_is_referenced": max_by(won, referenced, size)[dependent],
        "support": support[referenced] - won,
        "support_of_other_keys": best_other(support, options.table_of)[referenced],
    }


def _tables(options: ForeignOptions, scores: Floats) -> Features:
    """What else links the two tables, to each other and to any."""
    dependent, size = options.dependent, len(options.table_of)
    child, parent = options.table_of[dependent], options.table_of[options.referenced]
    won = scores * (scores == group_max(scores, dependent)) * (child != parent)
    outward, inward = max_by(won, child, size), max_by(won, parent, size)
    siblings = best_other(won, number_groups(child, parent), dependent)
    return {
        "sibling_score": siblings,
        "behind_sibling": siblings - scores,
        "tables_reversed": _score_of(child, parent, won, parent, child),
        "parent_is_referenced": best_other(won, parent, dependent),
        "parent_refers": outward[parent],
        "child_is_referenced": inward[child],
        "child_refers": best_other(won, child, dependent),
    }


def _datasets(options: ForeignOptions, scores: Floats) -> Features:
    """Whether the tables around hang together, and how their surest keys are named."""
    each, dependent = options.features, options.dependent
    dataset, size = options.dataset_of[dependent], len(options.table_of)
    won = scores * (scores == group_max(scores, dependent)) * (each["same_table"] == 0)
    at_home = won * (each["other_dataset"] == 0)
    child, parent = options.table_of[dependent], options.table_of[options.referenced]

    def of_others(values: Floats) -> Floats:
        return group_sum(values, dataset) - group_sum(values, dependent)

    is_sure = won >= LIKELY
    sure = of_others(is_sure * 1.0)
    return {
        "links_per_table": of_others(won) / each["dependent_dataset_tables"],
        "share_named": (of_others(is_sure * each["name_affinity"]) + LIKELY) / (sure + 1),
        "share_keylike": (of_others(is_sure * each["dependent_keylike"]) + LIKELY) / (sure + 1),
        "links_at_home": of_others(at_home) / each["dependent_dataset_tables"],
        "child_refers_at_home": best_other(at_home, child, dependent),
        "parent_referenced_at_home": max_by(at_home, parent, size)[parent] * each["other_dataset"],
        "datasets_linked": best_other(
            won, number_groups(dataset, options.dataset_of[options.referenced]), parent
        ),
    }


def _kin(options: ForeignOptions, scores: Floats) -> Features:
    """Keys that share their ids, as people, employees and managers do.

    The parent is as a rule the smallest that holds the dependent beyond chance, and else the root.
    """
    each, dependent, referenced = options.features, options.dependent, options.referenced
    back = _score_of(dependent, referenced, scores, referenced, dependent)
    is_link = (scores >= LIKELY) & (scores == group_max(scores, dependent)) & (scores > back)
    above = np.arange(len(options.table_of))
    above[dependent[is_link]] = referenced[is_link]
    root = referenced
    for _ in range(_DEEPEST_KIN):
        root = above[root]
    family, sizes = number_groups(dependent, root), each["key_values"]
    rates = each["dependent_typo_rate"] + each["referenced_typo_rate"]
    is_held = each["real_containment"] >= 1 - _TINY - _TYPO_MARGIN * rates
    is_held &= each["same_table"] == 0
    narrowed = np.log(group_max(sizes, family) / sizes)
    # The odds against drawing the dependent from the largest of them, and all within this one.
    drawn = np.minimum(each["dependent_real_distinct"], sizes)
    ways = _log_draws(group_max(sizes, family), drawn) - _log_draws(sizes, drawn)
    surprise = np.log1p(is_held * ways.clip(0))
    return {
        "kin_score": best_other(scores, family),
        "behind_kin_table": group_max(each["table_within_table"], family)
        - each["table_within_table"],
        "is_root": root == referenced,
        "kin_narrowed": narrowed,
        "kin_surprise": surprise,
        "behind_kin_surprise": best_other(surprise, family) - surprise,
    }


def _log_draws(pool: Floats, drawn: Floats) -> Floats:
    """The logarithm of the ways to draw some of a pool in turn, by Stirling's formula."""
    whole, rest = pool.astype(float) + 0.5, pool.astype(float) - drawn + 0.5
    return whole * np.log(whole) - rest * np.log(rest) - drawn


def _score_of(
    starts: Indices, ends: Indices, scores: Floats, asked_starts: Indices, asked_ends: Indices
) -> Floats:
    """Return the best score of the links between each pair that is asked for, or 0."""
    links, link_of = np.unique(starts.astype(np.int64) << 32 | ends, return_inverse=True)
    best = np.append(max_by(scores, link_of, len(links)), 0)
    return best[find(links, asked_starts.astype(np.int64) << 32 | asked_ends)]
