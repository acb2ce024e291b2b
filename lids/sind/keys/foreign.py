"""Choose among scored foreign keys for the whole schema."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from ..findings import Key
from .context import LIKELY

# Both are choices, not estimates.
# A competitor with this share of the best score is level with it, and is named beside it.
LEVEL = 0.5
# Level parents share their probability, so together they need more than one does alone.
_LIKELY_TOGETHER = 0.75


def level_with(best: Key, others: Iterable[Key]) -> list[Key]:
    return [key for key in others if LEVEL * best.score <= key.score <= best.score]


def choose_foreign(options: Iterable[Key]) -> list[Key]:
    """Take the best first.

    The same columns get one parent, no chain of keys is a circle, and no key is part of another.
    """
    ranked = defaultdict[frozenset[int], list[Key]](list)
    for key in sorted(options, key=lambda key: (-key.score, key.columns, key.referenced)):
        ranked[frozenset(key.columns)].append(key)
    parents = {columns: _normalised(keys) for columns, keys in ranked.items()}
    likely = list(filter(None, map(_best, parents.values())))
    within = defaultdict[tuple[int, int], list[Key]](list)
    for key in likely:
        for pair in key.pairs:
            within[pair].append(key)
    parent_of: dict[frozenset[int], frozenset[int]] = {}

    def root(columns: Iterable[int]) -> frozenset[int]:
        ancestor = frozenset(columns)
        while ancestor in parent_of:
            ancestor = parent_of[ancestor]
        return ancestor

    chosen = []
    for key in likely:
        is_part = any(set(key.pairs) < set(wide.pairs) for wide in within[key.pairs[0]])
        if root(key.referenced) != frozenset(key.columns) and not is_part:
            parent_of[frozenset(key.columns)] = frozenset(key.referenced)
            chosen.append(key)

    def settled(key: Key) -> Key:
        """Between parents that share their ids, as people and staff do, either is right."""
        kin = [each for each in key.alternatives if root(each) == root(key.referenced)]
        others = parents[frozenset(key.columns)]
        score = key.score + sum(other.score for other in others if other.referenced in kin)
        alternatives = tuple(each for each in key.alternatives if each not in kin)
        return replace(key, score=min(score, 1.0), alternatives=alternatives)

    return list(map(settled, chosen))


def _normalised(options: Sequence[Key]) -> list[Key]:
    """At most one parent of the same columns is right."""
    total = max(sum(key.score for key in options), 1)
    return [replace(key, score=key.score / total) for key in options]


def _best(options: Sequence[Key]) -> Key | None:
    best, level = options[0], level_with(options[0], options[1:])
    if best.score < LIKELY and sum(key.score for key in (best, *level)) < _LIKELY_TOGETHER:
        return None
    return replace(best, alternatives=tuple(key.referenced for key in level))


def without_copies(keys: Sequence[Key]) -> list[Key]:
    """Of keys that are copies of each other, keep the first. It takes the best of their scores."""
    scores = {key.pairs[0]: key.score for key in keys if len(key.columns) == 1}
    kept, copied = [], set[tuple[int, int]]()
    for key in keys:
        if len(key.columns) > 1 or key.pairs[0] not in copied:
            copied.update(key.copies)
            kept.append(
                replace(key, score=max([key.score, *(scores.get(p, 0) for p in key.copies)]))
            )
    return kept
