"""List and describe the sets of columns whose rows lie within a primary key of several."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import product

import numpy as np

from ...profiler.hashing import Hashes
from ...profiler.sketch import run_starts
from ..arrays import (
    Features,
    Floats,
    Indices,
    best_other,
    find,
    from_records,
    group_sum,
    max_by,
    number_groups,
)
from ..candidates.features import Candidates
from ..candidates.kinds import Kind
from ..candidates.shortlist import LEAST_COVERAGE
from ..contents import LEADING_ROWS, Contents
from ..findings import Key
from ..schema import Schema
from ..values import MISSING_HASH
from .foreign_features import ForeignOptions, describe_places

# Set by hand, so that every composite key of the relational databases is an option at 10% typos.
_LEAST_SHARE = 0.35  # of the rows that match
_OPTIONS_A_PART, _OPTIONS_A_TABLE = 3, 12
_LEAST_AFFINITY, _LEAST_TOPIC, _MOST_NAME_DISTANCE = 0.6, 0.9, 0.2
_SAME_HEADER = 0.8  # as in a copy; narrow tables share less through the key alone
_MOST_LOST = 0.2  # of a part's rows, to typos


@dataclass
class CompositeOptions:
    keys: list[Key]
    features: Features

    def in_context(self, single: ForeignOptions, scores: Floats) -> Features:
        """Add where each part leads by itself, going by the `scores` of single columns."""
        if not self.keys:
            return {}
        best = max_by(scores, single.dependent, len(single.table_of))
        parent = np.full(len(best), -1)
        is_best = scores == best[single.dependent]
        parent[single.dependent[is_best]] = single.referenced[is_best]
        records = []
        for key in self.keys:
            own, other = list(key.columns), list(key.referenced)
            agrees = (parent[own] == parent[other]) | (parent[own] == other)
            records.append(
                {
                    "part_leads_elsewhere": (best[own] * ~agrees).max(),
                    "part_is_unexplained": (best[other] * (1 - best[own] * agrees)).max(),
                    "parent_is_junction": best[other].min(),
                    "parts_have_parents": best[own].min(),
                }
            )
        return self.features | from_records(records)


def composite_options(
    schema: Schema, candidates: Candidates, primary: Iterable[Key], contents: Contents
) -> CompositeOptions:
    columns = schema.columns
    proposed = list(_assignments(candidates, [key for key in primary if len(key.columns) > 1]))
    parts = (n for key, pairs in proposed for n in (*candidates.dependent[pairs], *key.columns))
    contents.load_rows(columns[number] for number in parts)
    parents = {
        key: np.sort(contents.rows([columns[number] for number in key.columns]))
        for key in {key for key, _ in proposed}
    }
    keys, records = [], []
    for key, pairs in proposed:
        own = tuple(candidates.dependent[pairs].tolist())
        rows = contents.rows([columns[number] for number in own])
        rows = np.sort(rows[rows != MISSING_HASH])
        matched = rows[find(parents[key], rows) >= 0]
        # Of a very long parent only the leading rows are known.
        known = min(LEADING_ROWS / columns[key.columns[0]].total, 1)
        share = min(len(matched) / max(len(rows), 1) / known, 1.0)
        if share >= _LEAST_SHARE and len(run_starts(rows)) > 1:
            keys.append(Key(own, key.columns, share=share))
            records.append(_describe(candidates.features, pairs, share, rows, matched))
    if not keys:
        return CompositeOptions([], {})
    features = from_records(records)
    own, other = np.array([(key.columns[0], key.referenced[0]) for key in keys]).T
    features["same_header"] = candidates.names.table_likeness(own, other) >= _SAME_HEADER
    features |= _among_competitors(keys, features, candidates.table_of[own])
    return CompositeOptions(keys, features | describe_places(candidates, own, other))


def _describe(
    each: Features, pairs: Indices, share: float, rows: Hashes, matched: Hashes
) -> dict[str, float]:
    intact = (1 - each["dependent_typo_rate"][pairs]) * (1 - each["referenced_typo_rate"][pairs])
    intact = np.minimum(intact, each["row_containment"][pairs].clip(1 - _MOST_LOST)).prod()
    found, parent_rows = len(run_starts(matched)), each["referenced_rows"][pairs[0]]
    # The few typos of a short parent can take more than their share of the rows.
    expected = max(intact - 2 * np.sqrt((1 - intact) / found), _LEAST_SHARE)
    # A parent that has nearly every combination of its parts holds any columns that hold those.
    luck = min(
        parent_rows / each["referenced_real_distinct"][pairs].clip(1).astype(float).prod(), 1
    )
    # The leading rows of a very long child repeat less than all do, which the parent's size shows.
    filled = len(rows) * max(each["dependent_rows"][pairs[0]] / LEADING_ROWS, 1)
    uniqueness = min(len(run_starts(rows)) / len(rows), parent_rows / filled + 1 - share)
    return {
        "share": share,
        "share_over_expected": min(share / expected, 1),
        "luck": luck,
        "surprise": np.log1p(found * np.log(max(share / luck, 1))),
        "uniqueness": uniqueness,
        "coverage": found / parent_rows,
        "row_ratio": each["dependent_rows"][pairs[0]] / parent_rows,
        "size": len(pairs),
        "same_table": each["same_table"][pairs[0]],
        "name_affinity": each["name_affinity"][pairs].mean(),
        "least_affinity": each["name_affinity"][pairs].min(),
        "least_ending": each["name_ending"][pairs].min(),
        "name_distance": each["name_distance"][pairs].max(),
        "named_after_table": each["named_after_table"][pairs].max(),
        "referenced_like_table": each["referenced_like_table"][pairs].max(),
        "table_within_table": each["table_within_table"][pairs[0]],
        "table_name_excess": each["table_name_excess"][pairs[0]],
        "width_ratio": each["dependent_width"][pairs[0]] / each["referenced_width"][pairs[0]],
    }


def _among_competitors(keys: list[Key], each: Features, tables: Indices) -> Features:
    own, other = (
        number_groups([str(sorted(side)) for side in sides])
        for sides in ([key.columns for key in keys], [key.referenced for key in keys])
    )
    naming = each["name_affinity"] - each["name_distance"] + 1
    return {
        "behind_best_share": best_other(each["share"], own) - each["share"],
        "behind_best_coverage": best_other(each["coverage"], own) - each["coverage"],
        "behind_best_naming": best_other(naming, number_groups(tables, other)) - naming,
        "dependents": group_sum(each["least_affinity"] * each["share_over_expected"], other),
    }


def _assignments(candidates: Candidates, keys: list[Key]) -> Iterator[tuple[Key, Indices]]:
    """Yield the likelier ways to give each part of a key a candidate from one same table."""
    if not len(candidates):
        return
    each, dependent = candidates.features, candidates.dependent
    promise = each["name_affinity"] + each["row_containment"] - each["name_distance"] / 2
    # Small numbers fit any part, so they need a name or a fair share of the part's values.
    is_plausible = (each["dependent_kind"] >= Kind.DATE) | (each["name_affinity"] > _LEAST_AFFINITY)
    is_plausible |= (each["topic_within"] > _LEAST_TOPIC) | (
        each["name_distance"] < _MOST_NAME_DISTANCE
    )
    is_plausible |= (each["dependent_keylike"] > 0) & (each["real_coverage"] > LEAST_COVERAGE)
    is_plausible &= np.isin(candidates.referenced, [n for key in keys for n in key.columns])
    within = defaultdict[int, defaultdict[int, list[int]]](lambda: defaultdict(list))
    pairs = np.flatnonzero(is_plausible)
    for pair in pairs[np.argsort(-promise[pairs], kind="stable")].tolist():
        within[candidates.referenced[pair]][candidates.table_of[dependent[pair]]].append(pair)
    for key in keys:
        for table in list(within[key.columns[0]]):
            parts = (within[number].get(table, [])[:_OPTIONS_A_PART] for number in key.columns)
            ways = [
                np.array(way)
                for way in product(*parts)
                if len(own := set(dependent[list(way)].tolist())) == len(way)
                and own != set(key.columns)
            ]
            ways.sort(key=lambda way: -promise[way].sum())
            yield from ((key, way) for way in ways[:_OPTIONS_A_TABLE])
