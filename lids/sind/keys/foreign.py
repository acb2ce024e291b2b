"""Put foreign keys together from candidates, and choose among them for the whole schema."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from ...profiler.sketch import run_starts
from ..arrays import Features, find, from_records
from ..candidates.features import Candidates
from ..contents import LEADING_ROWS, Contents
from ..findings import Key
from ..schema import Schema, Table
from ..values import MISSING_HASH

LEAST_SCORE = 0.33
_LEAST_SHARE = 0.35
_OPTIONS_A_PART, _OPTIONS_A_TABLE = 3, 12
_NAMING = ("named_after_table", "referenced_like_table", "table_within_table")


@dataclass
class CompositeOptions:
    keys: list[Key]
    features: Features


def composite_options(
    schema: Schema, candidates: Candidates, primary: Iterable[Key], contents: Contents
) -> CompositeOptions:
    """List the sets of columns whose rows lie within a primary key of several columns."""
    columns, each = schema.columns, candidates.features
    proposed = [
        (key, list(pairs), tuple(candidates.dependent[list(pairs)].tolist()))
        for key in primary
        if len(key.columns) > 1
        for pairs in _assignments(schema, candidates, key)
    ]
    contents.load(rows=[columns[n] for key, _, own in proposed for n in (*own, *key.columns)])
    parents = {
        key: np.sort(contents.rows([columns[number] for number in key.columns]))
        for key in {key for key, _, _ in proposed}
    }
    keys, records = [], []
    for key, pairs, own in proposed:
        rows = contents.rows([columns[number] for number in own])
        rows = np.sort(rows[rows != MISSING_HASH])
        places = find(parents[key], rows)
        matched = places[places >= 0]
        parent_rows = columns[key.columns[0]].total
        # Of a very long parent only the leading rows are known.
        share = len(matched) / max(len(rows), 1)
        share = min(share * max(parent_rows / LEADING_ROWS, 1), 1.0)
        if share < _LEAST_SHARE or len(run_starts(rows)) < 2:
            continue
        keys.append(Key(own, key.columns, share=share))
        intact = (1 - each["dependent_typo_rate"][pairs]) * (
            1 - each["referenced_typo_rate"][pairs]
        )
        intact = np.minimum(intact, each["row_containment"][pairs].clip(0.8))
        # The few typos of a short parent can take more than their share of the rows.
        expected = intact.prod() - 2 * np.sqrt((1 - intact.prod()) / len(run_starts(matched)))
        is_named = max(each[name][pairs].max() for name in _NAMING) > 0.7
        # Wholly within a much longer table, as returns are within sales.
        is_detail = share >= expected and columns[own[0]].total < parent_rows / 4
        records.append(
            {
                "share_over_expected": min(share / max(expected, 0.1), 1),
                "uniqueness": min(
                    len(run_starts(rows)) / len(rows), parent_rows / columns[own[0]].total
                ),
                "name_affinity": each["name_affinity"][pairs].mean(),
                "least_affinity": each["name_affinity"][pairs].min(),
                "named_after_table": each["named_after_table"][pairs].max(),
                "referenced_like_table": each["referenced_like_table"][pairs].max(),
                "owned_part": 1 - each["referenced_refers"][pairs].min(),
                # Two tables of facts about the same things, each with one row for each of those.
                "sibling": (not (is_named or is_detail))
                * (len(run_starts(matched)) / len(matched)) ** 2,
            }
        )
    for key, record in zip(keys, records, strict=True):
        rivals = [other.share or 0 for other in keys if set(other.columns) == set(key.columns)]
        record["behind_best_share"] = max(rivals) - (key.share or 0)
        record["dependents"] = sum(other.referenced == key.referenced for other in keys)
    return CompositeOptions(keys, from_records(records))


def _assignments(schema: Schema, candidates: Candidates, key: Key) -> Iterator[tuple[int, ...]]:
    """Yield the likelier ways to give each part of `key` a candidate from the same table."""
    if not len(candidates):
        return
    each = candidates.features
    is_text = each["dependent_kind"] >= 2
    promise = each["name_affinity"] + each["row_containment"] - each["name_distance"] / 2
    # Small numbers fit any part, so they need a name or a fair share of the part's values.
    is_plausible = is_text | (each["name_affinity"] > 0.6) | (each["topic_within"] > 0.9)
    is_plausible |= each["name_distance"] < 0.2
    is_plausible |= (each["dependent_keylike"] > 0) & (each["real_coverage"] > 0.5)
    options = defaultdict[Table, list[list[int]]](lambda: [[] for _ in key.columns])
    for part, number in enumerate(key.columns):
        pairs = np.flatnonzero((candidates.referenced == number) & is_plausible)
        for pair in pairs[np.argsort(-promise[pairs], kind="stable")].tolist():
            options[schema.columns[candidates.dependent[pair]].table][part].append(pair)
    for parts in options.values():
        ways = [
            pairs
            for pairs in product(*(some[:_OPTIONS_A_PART] for some in parts))
            if len(own := set(candidates.dependent[list(pairs)].tolist())) == len(pairs)
            and own != set(key.columns)
        ]
        yield from sorted(ways, key=lambda pairs: -promise[list(pairs)].sum())[:_OPTIONS_A_TABLE]


def choose_foreign(options: Sequence[Key]) -> list[Key]:
    """Take the best first.

    The same columns get one parent, no chain of keys is a circle, and no key is part of another.
    """
    chosen: list[Key] = []
    composite = [key for key in options if len(key.columns) > 1 and key.score >= LEAST_SCORE]
    parent_of: dict[frozenset[int], frozenset[int]] = {}
    for key in sorted(options, key=lambda key: (-key.score, key.columns, key.referenced)):
        own, ancestor = frozenset(key.columns), frozenset(key.referenced)
        if key.score < LEAST_SCORE or own in parent_of:
            continue
        while ancestor in parent_of:
            ancestor = parent_of[ancestor]
        is_part = any(set(key.pairs) < set(wide.pairs) for wide in composite)
        if ancestor != own and not is_part:
            parent_of[own] = frozenset(key.referenced)
            chosen.append(key)
    return chosen
