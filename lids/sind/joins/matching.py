"""Find the referenced row for each row of a table, along one foreign key."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ...profiler.encoders import load_encoders
from ...profiler.hashing import Hashes
from ...tables.texts import as_texts
from ..arrays import Indices, Mask, find
from ..typos.likelihood import Misses
from ..typos.posterior import LEAST_PROBABILITY, Parent, typo_probabilities
from ..values import MISSING_HASH, Values, combine
from .equality import hash_pair, is_case_sensitive
from .snapshot import WrittenColumn

MATCHES = ("exact", "typo", "missing", "ambiguous", "duplicated", "absent")
EXACT, TYPO, MISSING, AMBIGUOUS, DUPLICATED, ABSENT = range(len(MATCHES))
_BETWEEN_PARTS = "\x1f"


@dataclass(frozen=True)
class Matching:
    """For each row of the dependent table."""

    rows: Indices  # of the referenced table, or -1
    how: NDArray[np.int8]  # a place in MATCHES

    def take(self, rows: Indices) -> "Matching":
        """Return the matching of `rows`, in which -1 is a row whose key is missing."""
        return Matching(np.append(self.rows, -1)[rows], np.append(self.how, np.int8(MISSING))[rows])


def match_rows(
    dependent: Sequence[WrittenColumn],
    referenced: Sequence[WrittenColumn],
    *,
    follow_typos: bool = True,
) -> Matching:
    by_case = list(map(is_case_sensitive, referenced))
    parts = zip(dependent, referenced, by_case, strict=True)
    pairs = [hash_pair(own, parent, by_case=counts) for own, parent, counts in parts]
    keys, parent_keys = map(combine, zip(*pairs, strict=True))
    own, other = _distinct(keys, dependent), _distinct(parent_keys, referenced)
    places = find(other.hashes, own.hashes)
    how = np.where(places >= 0, EXACT, ABSENT).astype(np.int8)
    lacked = np.flatnonzero(places < 0)
    if follow_typos and len(lacked) and len(other.hashes) and _has_text(dependent):
        misses = Misses(own, other, lacked)
        how[lacked[misses.is_near() & misses.is_rare_enough()]] = AMBIGUOUS
        if not any(by_case):  # nobody types a generated id
            is_typo = _are_typos(misses)
            how[lacked[is_typo]] = TYPO
            places[lacked[is_typo]] = misses.nearest.place[is_typo]
    # The place -1 picks what is appended here.
    how[np.append(other.counts, 0)[places] > 1] = DUPLICATED
    rows = np.where(how <= TYPO, np.append(other.first_rows, -1)[places], -1)
    return Matching(rows, how).take(np.where(keys == MISSING_HASH, -1, find(own.hashes, keys)))


def join_texts(parts: Sequence[WrittenColumn], rows: Indices, separator: str) -> pa.Array:
    """Return the key of each of `rows` as it is written."""
    texts = [as_texts(part.cells.take(rows)) for part in parts]
    return pc.binary_join_element_wise(*texts, pa.scalar(separator, pa.large_string()))


def _distinct(keys: Hashes, parts: Sequence[WrittenColumn]) -> Values:
    values = Values.from_rows(keys, parts[0].cells)
    if len(parts) > 1:
        values.texts = join_texts(parts, values.first_rows, _BETWEEN_PARTS)
    return values


def _has_text(parts: Sequence[WrittenColumn]) -> bool:
    return any(part.column.is_text for part in parts)


def _are_typos(misses: Misses) -> Mask:
    parent = Parent(misses.referenced.folded_texts, load_encoders().words.vocabulary)
    probabilities = typo_probabilities(
        misses.texts, misses.counts, misses.nearest, misses.match_uses, parent
    )
    return probabilities >= LEAST_PROBABILITY
