"""Find the referenced row for each row of a table, along one foreign key."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ...catalog.rows import read_batches
from ...profiler.hashing import Hashes
from ...tables.texts import as_texts
from ..arrays import Indices, find
from ..schema import Column
from ..typos.likelihood import Misses
from ..values import MISSING_HASH, NO_VALUES, Values, combine, hash_cells

MATCHES = ("exact", "typo", "missing", "ambiguous", "duplicated", "absent")
EXACT, TYPO, MISSING, AMBIGUOUS, DUPLICATED, ABSENT = range(len(MATCHES))
_BETWEEN_PARTS = "\x1f"


@dataclass(frozen=True)
class Matching:
    """For each row of the dependent table."""

    rows: Indices  # of the referenced table, or -1
    how: NDArray[np.int8]  # a place in MATCHES


def match_rows(
    dependent: Sequence[Column], referenced: Sequence[Column], *, follow_typos: bool = True
) -> Matching:
    (keys, own), (_, other) = _read_keys(dependent), _read_keys(referenced)
    places = find(other.hashes, own.hashes)
    how = np.where(places >= 0, EXACT, ABSENT).astype(np.int8)
    lacked = np.flatnonzero(places < 0)
    if follow_typos and len(lacked) and len(other.hashes) and any(c.is_text for c in dependent):
        misses = Misses(own, other, lacked)
        is_clear = misses.is_clear()
        how[lacked[misses.is_near() & misses.is_rare_enough()]] = AMBIGUOUS
        how[lacked[is_clear]] = TYPO
        places[lacked[is_clear]] = misses.nearest.place[is_clear]
    # The place -1 picks what is appended here.
    how[np.append(other.counts, 0)[places] > 1] = DUPLICATED
    rows = np.where(how <= TYPO, np.append(other.first_rows, -1)[places], -1)
    of_row = np.where(keys == MISSING_HASH, -1, find(own.hashes, keys))
    return Matching(np.append(rows, -1)[of_row], np.append(how, np.int8(MISSING))[of_row])


def _read_keys(columns: Sequence[Column]) -> tuple[Hashes, Values]:
    """Return the key of each row, and the distinct ones."""
    keys, parts, done = [NO_VALUES.hashes], [], 0
    for size, cells in read_batches(columns[0].table, columns):
        keys.append(combine(hash_cells(cells[column.name], column) for column in columns))
        texts = [as_texts(cells[column.name]) for column in columns]
        joined = pc.binary_join_element_wise(*texts, pa.scalar(_BETWEEN_PARTS, pa.large_string()))
        parts.append(Values.from_rows(keys[-1], joined, done))
        done += size
    return np.concatenate(keys), NO_VALUES.merged(parts)
