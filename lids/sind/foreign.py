"""Put foreign keys together from candidates, and choose among them for the whole schema."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from .arrays import Features, find, from_records
from .candidates import Candidates
from .catalogue import Catalogue, Table
from .contents import LEADING_ROWS, Contents
from .findings import Key
from .values import GAP

LEAST_SCORE = 0.4
_LEAST_SHARE = 0.45
_OPTIONS_A_PART, _OPTIONS_A_TABLE = 3, 12
_PROBED_ROWS = 20_000
_AVERAGED = (
    *("name_affinity", "name_distance", "name_ending", "table_within_table", "table_name_excess"),
    *("row_ratio", "real_coverage", "typo_rate", "same_table", "row_containment"),
)


@dataclass
class CompositeOptions:
    keys: list[Key]
    features: Features


def composite_options(
    catalogue: Catalogue, candidates: Candidates, primary: Iterable[Key], contents: Contents
) -> CompositeOptions:
    """List the sets of columns whose rows lie within a primary key of several columns."""
    columns, each = catalogue.columns, candidates.features
    proposed = [
        (key, list(pairs), tuple(candidates.dependent[list(pairs)].tolist()))
        for key in primary
        if len(key.columns) > 1
        for pairs in _assignments(catalogue, candidates, key)
    ]
    contents.load(rows=[columns[n] for key, _, own in proposed for n in (*own, *key.columns)])
    parents = {
        key: np.unique(contents.rows([columns[number] for number in key.columns]))
        for key in {key for key, _, _ in proposed}
    }
    keys, records = [], []
    for key, pairs, own in proposed:
        rows = contents.rows([columns[number] for number in own])
        rows = rows[rows != GAP]
        filled, rows = len(rows), rows[:: 1 + len(rows) // _PROBED_ROWS]
        places = find(parents[key], rows)
        parent_rows = columns[key.columns[0]].total
        # Of a very long parent only the leading rows are known.
        share = min(float((places >= 0).sum()) / max(len(rows), 1), 1.0)
        share = min(share * max(parent_rows / LEADING_ROWS, 1), 1.0)
        if share < _LEAST_SHARE or len(np.unique(rows)) < 2:
            continue
        keys.append(Key(own, key.columns, share=share))
        rate = candidates.typo_rate
        records.append(
            {name: float(each[name][pairs].mean()) for name in _AVERAGED}
            | {
                "size": len(own),
                "share": share,
                "share_over_expected": share / (1 - rate) ** (2 * len(own)),
                "share_over_parts": share / max(each["row_containment"][pairs].prod(), 1e-3),
                "coverage": len(np.unique(places)) / len(parents[key]),
                "uniqueness": len(np.unique(rows)) / len(rows),
                "filled": filled,
                "least_affinity": each["name_affinity"][pairs].min(),
                "named_after_table": each["named_after_table"][pairs].max(),
                "referenced_like_table": each["referenced_like_table"][pairs].max(),
                "most_unique_part": each["referenced_uniqueness"][pairs].max(),
                "parent_width": len(catalogue.columns_of[columns[key.columns[0]].table]),
                "spread": max(own) - min(own) + 1 - len(own),
            }
        )
    for key, record in zip(keys, records, strict=True):
        rivals = [other.share or 0 for other in keys if set(other.columns) == set(key.columns)]
        record["behind_best_share"] = max(rivals) - record["share"]
        record["dependents"] = sum(other.referenced == key.referenced for other in keys)
    return CompositeOptions(keys, from_records(records))


def _assignments(
    catalogue: Catalogue, candidates: Candidates, key: Key
) -> Iterator[tuple[int, ...]]:
    """Yield the likelier ways to give each part of `key` a candidate from the same table."""
    if not len(candidates):
        return
    each = candidates.features
    is_text = each["dependent_kind"] >= 2
    promise = each["name_affinity"] + each["row_containment"] - each["name_distance"] / 2
    # Small numbers fit any part, so they need a name or a fair share of the part's values.
    is_plausible = is_text | (each["name_affinity"] > 0.6) | (each["topic_within"] > 0.9)
    is_plausible |= (each["dependent_keylike"] > 0) & (each["real_coverage"] > 0.5)
    options = defaultdict[Table, list[list[int]]](lambda: [[] for _ in key.columns])
    for part, number in enumerate(key.columns):
        pairs = np.flatnonzero((candidates.referenced == number) & is_plausible)
        for pair in pairs[np.argsort(-promise[pairs], kind="stable")].tolist():
            options[catalogue.columns[candidates.dependent[pair]].table][part].append(pair)
    for parts in options.values():
        ways = [
            pairs
            for pairs in product(*(some[:_OPTIONS_A_PART] for some in parts))
            if len(own := set(candidates.dependent[list(pairs)].tolist())) == len(pairs)
            and own != set(key.columns)
        ]
        yield from sorted(ways, key=lambda pairs: -promise[list(pairs)].sum())[:_OPTIONS_A_TABLE]


def choose_foreign(options: Sequence[Key]) -> list[Key]:
    """Take the best first. The same columns get one parent, and no chain of keys is a circle."""
    chosen: list[Key] = []
    parent_of: dict[frozenset[int], frozenset[int]] = {}
    for key in sorted(options, key=lambda key: (-key.score, key.columns, key.referenced)):
        own, ancestor = frozenset(key.columns), frozenset(key.referenced)
        if key.score < LEAST_SCORE or own in parent_of or (key.share or 0) < _LEAST_SHARE:
            continue
        while ancestor in parent_of:
            ancestor = parent_of[ancestor]
        if ancestor != own:
            parent_of[own] = frozenset(key.referenced)
            chosen.append(key)
    return chosen
