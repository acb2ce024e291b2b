"""Doubt a key of several columns that only leads to a sibling: a table with the same parents.

Two tables about the same things, such as players in seasons, hold each other's rows without either
referring to the other. The model sees one column's parent at a time, and misses most such pairs.
"""

from collections import defaultdict
from collections.abc import Sequence

from msgspec.structs import replace

from ..arrays import Features
from ..findings import Key

# Four development databases had such options, with odds of about 4, and in none was one a key.
# Laplace's rule makes that odds of a fifth.
_ODDS_RATIO = 0.05
# A real child repeats its parent's rows, and those are few of all the combinations of their parts.
_MOSTLY = 0.5


def doubt_siblings(options: Sequence[Key], each: Features, chosen: Sequence[Key]) -> list[Key]:
    """`each` describes the scored `options`, and `chosen` are the schema's keys so far."""
    leaving = defaultdict[int, list[tuple[int, Key]]](list)
    for key in chosen:
        for own, other in key.pairs:
            leaving[own].append((other, key))

    def parents(column: int, among: Sequence[int]) -> set[int]:
        """Return where a column leads, by the keys that are made of only some of `among`."""
        return {other for other, key in leaving[column] if set(key.columns) < set(among)}

    def weighed(at: int, key: Key) -> Key:
        is_peer = max(each["uniqueness"][at], each["luck"][at]) > _MOSTLY
        shared = (parents(a, key.columns) & parents(b, key.referenced) for a, b in key.pairs)
        if not (is_peer and all(shared)):
            return key
        odds = _ODDS_RATIO * key.score
        return replace(key, score=odds / (odds + 1 - key.score))

    return [weighed(at, key) for at, key in enumerate(options)]
