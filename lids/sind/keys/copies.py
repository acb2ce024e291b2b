"""Find the columns that a table repeats from its parent's row, such as a team's code and name."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace

from ..arrays import Floats
from ..candidates.name_parts import LEAST_LIKENESS
from ..candidates.overlap import MOST_ROWS
from ..contents import Contents
from ..evidence import Evidence
from ..findings import Key
from ..schema import Column
from .row_checks import agreement

Pair = tuple[int, int]

# Typos at 10% in each of the four columns leave about 0.8 of the rows agreeing.
_LEAST_AGREEMENT = 0.7
_SUSPECT = 0.1  # a first score at which a pair is checked, whatever its names


def find_copies(
    evidence: Evidence, keys: Sequence[Key], first_scores: Floats, *, verified: bool
) -> list[Key]:
    """Return the foreign keys, each with the other pairs of its two tables that go with it."""
    candidates, columns = evidence.candidates, evidence.schema.columns
    if not keys or not len(candidates):
        return list(keys)
    each, table_of = candidates.features, candidates.table_of
    is_suspect = (each["name_ending"] >= LEAST_LIKENESS) & (each["row_containment"] >= MOST_ROWS)
    is_suspect[evidence.foreign.pairs[first_scores >= _SUSPECT]] = True
    between = defaultdict[Pair, dict[Pair, None]](dict)
    suspects = (side[is_suspect].tolist() for side in (candidates.dependent, candidates.referenced))
    for own, other in (*zip(*suspects, strict=True), *(pair for key in keys for pair in key.pairs)):
        between[table_of[own], table_of[other]][own, other] = None
    asked = {
        key: [
            (own, other)
            for own, other in between[table_of[key.columns[0]], table_of[key.referenced[0]]]
            if own not in key.columns and other not in key.referenced
        ]
        for key in keys
        if len(key.columns) == 1
    }
    contents = evidence.contents if verified else None
    if contents:
        pairs = (pair for key, some in asked.items() if some for pair in (*key.pairs, *some))
        contents.load_rows(columns[number] for pair in pairs for number in pair)

    def is_copy(key: Key, pair: Pair) -> bool:
        ends, others = ((columns[own], columns[other]) for own, other in (key.pairs[0], pair))
        return _goes_with(contents, ends, others)

    return [
        replace(key, copies=tuple(pair for pair in asked.get(key, ()) if is_copy(key, pair)))
        for key in keys
    ]


def _goes_with(
    contents: Contents | None, key: tuple[Column, Column], other: tuple[Column, Column]
) -> bool:
    if contents:
        return agreement(contents, key, other)[0] >= _LEAST_AGREEMENT
    # By the graph alone: a copy of a unique column repeats its values exactly as the key does.
    return np.array_equal(np.sort(key[0].sketch.counts), np.sort(other[0].sketch.counts))
