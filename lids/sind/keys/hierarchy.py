"""Recognise a key by which a table refers to itself: following it leads to a root.

Any other column whose values happen to be ids of its table soon runs in a circle.
"""

import numpy as np

from ...profiler.hashing import Hashes
from ...tables.words import split_words
from ..arrays import find
from ..candidates.names import sounds_like_key
from ..contents import LEADING_ROWS, Contents
from ..schema import Column
from ..values import MISSING_HASH

_SCORE = 0.6
# A random column has no circle about as often as it has a gap.
_MOST_GAPS, _MOST_GAPS_IN_A_KEY = 0.15, 0.35


def rescore_self_reference(
    score: float, dependent: Column, referenced: Column, contents: Contents
) -> float:
    if dependent.total > LEADING_ROWS:
        return score
    rooted = rooted_share(contents.rows([dependent]), contents.rows([referenced]))
    is_parent = "parent" in split_words(dependent.name)
    is_keylike = sounds_like_key(dependent.name)
    if (
        dependent.is_number
        and not is_parent
        and (rooted < 0.5 or (rooted == 0.5 and not is_keylike))
    ):
        return score / 3
    gaps = dependent.missing / dependent.total
    is_telling = 0 < gaps <= (_MOST_GAPS_IN_A_KEY if is_keylike else _MOST_GAPS)
    # Among many gaps most random paths end in one, so then a single circle gives it away.
    is_telling &= rooted == 1 or gaps * dependent.missing <= 1
    return max(score, _SCORE) if rooted > 0.5 and (is_telling or is_parent) else score


def rooted_share(parents: Hashes, ids: Hashes) -> float:
    """Of the filled rows that lead to a root or into a circle, the share that lead to a root.

    A row whose parent is absent, as after a typo, shows neither, and nor does the only one that is
    its own parent. With nothing to go by, the share is a half.
    """
    size, order = len(ids), np.argsort(ids)
    root, lost = size, size + 1
    places = find(ids[order], parents)
    above = np.where(parents == MISSING_HASH, root, np.where(places >= 0, order[places], lost))
    if len(loops := np.flatnonzero(parents == ids)) == 1:
        above[loops] = lost
    reached = np.append(above, [root, lost])
    for _ in range(size.bit_length()):  # each round doubles the steps taken
        reached = reached[reached]
    ends = reached[:size][parents != MISSING_HASH]
    ends = ends[ends != lost]
    return float((ends == root).mean()) if len(ends) else 0.5
