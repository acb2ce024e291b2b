"""Compare the names of two tables' columns."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from rapidfuzz.distance import Indel, Prefix
from rapidfuzz.process import cdist

from ...profiler.encoders.arrays import Floats
from ...profiler.encoders.word_vectors import WordVectors
from ...profiler.meaning import hash_words
from ..links.names import are_placeholders, name_words
from ..links.postings import Tokens, flatten
from ..vectors import Bags, cosines

_ABBREVIATION = 0.8  # what a word's beginning counts for


def compare_names(
    source: Sequence[str], target: Sequence[str], model: WordVectors
) -> dict[str, Floats]:
    """Names that only number their columns say nothing, unless they are the same."""
    ours, theirs = (["".join(name_words(name)) for name in side] for side in (source, target))
    spelling = cdist(ours, theirs, scorer=Indel.normalized_similarity)
    trigrams = Bags(*flatten(list(map(_trigrams, target))), len(target))
    asked = *flatten(list(map(_trigrams, source))), len(source)
    source_words, target_words = _align_words(source, target, model)
    signals = {
        "name_vectors": cosines(model.embed_all(source), model.embed_all(target)),
        "source_words": source_words,
        "target_words": target_words,
        "name_trigrams": trigrams.cosines(*asked),
        "name_trigrams_held": trigrams.containments(*asked),
        "name_spelling": spelling**2,
        "same_name": spelling == 1,
    }
    named = ~np.logical_or.outer(are_placeholders(source), are_placeholders(target))
    signals = {name: signal * named for name, signal in signals.items()}
    return signals | {"named": named, "same_placeholder": (spelling == 1) & ~named}


def _trigrams(name: str) -> Tokens:
    text = f" {' '.join(name_words(name))} "
    return hash_words(text[at : at + 3] for at in range(len(text) - 2))


def _align_words(
    source: Sequence[str], target: Sequence[str], model: WordVectors
) -> tuple[Floats, Floats]:
    """Give each word of a name its nearest word in the other name, and average both ways."""
    names = [[name_words(name) for name in side] for side in (source, target)]
    ours, theirs = (sorted({word for name in side for word in name}) for side in names)
    alike = cosines(model.embed_all(ours), model.embed_all(theirs))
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
