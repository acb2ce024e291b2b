"""Score each column of one table against each column of another."""

from collections import Counter
from collections.abc import Callable

import numpy as np
from rapidfuzz.distance import Prefix
from rapidfuzz.process import cdist

from ..profiler.encoders import Encoders
from ..profiler.encoders.arrays import Floats
from ..profiler.meaning import hash_words
from .links.names import name_words
from .links.postings import Tokens, distinct, flatten
from .links.records import IN_CELLS, TYPES, WHOLE_NAME, Described, place_of, word_tokens
from .vectors import Bags, cosines

NAME_WEIGHTS = {"label": 1.0, "source_words": 1.0, "target_words": 0.5, "trigrams": 0.5}
CELL_WEIGHTS = {"cells": 0.5, "cells_held": 1.0, "all_held": 1.0, "values": 0.5, "content": 0.5}
_CLASH = 0.5  # numbers or dates against text
_ABBREVIATION = 0.8
_COMPETITORS, _COMPETITOR_WEIGHT = 10, 0.5
_QUANTITIES = [TYPES.index(name) for name in ("int", "float", "date")]


def match(source: Described, target: Described, encoders: Encoders) -> Floats:
    """Return scores from 0 to 1, with a row for each source column."""

    def compare(sets: Callable[[Described], list[Tokens]], *, held: bool = False) -> Floats:
        bags = Bags(*flatten(sets(target)), len(target.records))
        measure = bags.containments if held else bags.cosines
        return measure(*flatten(sets(source)), len(source.records))

    one, other = source.records, target.records
    is_same_type = one["type"][:, None] == other["type"]
    source_words, target_words = _align_words(source, target, encoders)
    signals = {
        "label": cosines(one["label"], other["label"]),
        "source_words": source_words,
        "target_words": target_words,
        "trigrams": compare(_trigrams),
        "cells": compare(_cell_words),
        "cells_held": compare(_cell_words, held=True),
        "all_held": compare(_all_words, held=True),
        "values": compare(Described.filed_values),
        "content": cosines(one["content"], other["content"]) * is_same_type,
    }
    weights = NAME_WEIGHTS | CELL_WEIGHTS
    total = sum(weight * signals[name] for name, weight in weights.items())
    are_filled = (one["distinct"][:, None] > 0) & (other["distinct"] > 0)
    differ = np.isin(one["type"], _QUANTITIES)[:, None] != np.isin(other["type"], _QUANTITIES)
    scores = np.maximum(total - _CLASH * (are_filled & differ), 0) / sum(weights.values())
    # A column that resembles many targets is less sure of each. Its order of them stays.
    competitors = (
        np.sort(scores)[:, -_COMPETITORS - 1 : -1].sum(axis=1, keepdims=True) / _COMPETITORS
    )
    return (scores / (1 + _COMPETITOR_WEIGHT * competitors / scores.max(initial=1e-9))).astype(
        np.float32
    )


def _cell_words(table: Described) -> list[Tokens]:
    return [words[place_of(words) == IN_CELLS] for words in table.words]


def _all_words(table: Described) -> list[Tokens]:
    """One table may say in a name what the other says in cells."""
    parts = (words[place_of(words) != WHOLE_NAME] for words in table.words)
    return [distinct(word_tokens(words << 2, IN_CELLS)) for words in parts]


def _trigrams(table: Described) -> list[Tokens]:
    texts = (f" {' '.join(name_words(name))} " for name in table.entry.columns)
    return [hash_words(text[at : at + 3] for at in range(len(text) - 2)) for text in texts]


def _align_words(source: Described, target: Described, encoders: Encoders) -> tuple[Floats, Floats]:
    """Give each word of a name its nearest word in the other name, and average both ways."""
    names = [[name_words(name) for name in table.entry.columns] for table in (source, target)]
    ours, theirs = (sorted({word for name in side for word in name}) for side in names)
    alike = cosines(encoders.embed_texts(ours), encoders.embed_texts(theirs))
    shorter = np.minimum.outer(list(map(len, ours)), list(map(len, theirs)))
    is_start = (cdist(ours, theirs, scorer=Prefix.similarity) == shorter) & (shorter > 2)
    alike = np.maximum(alike, _ABBREVIATION * is_start)
    uses = Counter(word for name in names[1] for word in set(name))
    members, weights = [], []
    for side, words in zip(names, (ours, theirs), strict=True):
        place = {word: at for at, word in enumerate(words)}
        rarity = np.log((len(names[1]) + 1) / np.array([uses[word] + 1 for word in words])) + 1
        members.append([[place[word] for word in name] for name in side])
        weight = np.zeros((len(side), len(words)), np.float32)
        for row, places in zip(weight, members[-1], strict=True):
            row[places] = rarity[places]
        weights.append(weight / weight.sum(axis=1, keepdims=True))
    in_targets = np.array([alike[:, places].max(axis=1) for places in members[1]])
    in_sources = np.array([alike[places].max(axis=0) for places in members[0]])
    return weights[0] @ in_targets.T, in_sources @ weights[1].T
