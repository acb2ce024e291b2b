"""Train fastText's skip-gram model, and carry its vectors over into another space."""

import random
import tempfile
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from lids.profiler.encoders.arrays import Floats, unit
from lids.profiler.encoders.vocabulary import LONGEST_SUBWORD, SHORTEST_SUBWORD

_DIMENSIONS = 64
_RIDGE = 1.0


@dataclass(frozen=True)
class SkipGram:
    words: Floats  # unit rows, one for each word that was asked for
    buckets: Floats

    def mapped_onto(self, rows: Sequence[int], targets: Floats) -> "SkipGram":
        """Apply the linear map that best takes the words at `rows` to their `targets`.

        The map shrinks what it cannot predict, so a poor fit gives short vectors.
        """
        centred = self.words - self.words.mean(axis=0)
        anchors = centred[rows]
        gram = anchors.T @ anchors + _RIDGE * np.eye(_DIMENSIONS, dtype=np.float32)
        mapping = np.linalg.solve(gram, anchors.T @ targets)
        return SkipGram(centred @ mapping, (self.buckets - self.buckets.mean(axis=0)) @ mapping)


def train_skipgram(
    sentences: Iterable[Sequence[str]], words: Sequence[str], buckets: int, seed: int
) -> SkipGram:
    import fasttext

    lines = [" ".join(sentence) + "\n" for sentence in sentences]
    random.Random(seed).shuffle(lines)  # fastText's Python binding takes no seed of its own
    with tempfile.TemporaryDirectory() as scratch:
        text = Path(scratch, "sentences.txt")
        text.write_text("".join(lines), "utf-8")
        model = fasttext.train_unsupervised(
            str(text),
            dim=_DIMENSIONS,
            minn=SHORTEST_SUBWORD,
            maxn=LONGEST_SUBWORD,
            bucket=buckets,
            minCount=2,
            epoch=5,
            thread=1,  # more would make the result depend on timing
            verbose=0,
        )
    vectors = np.array([model.get_word_vector(word) for word in words], np.float32)
    return SkipGram(unit(vectors), model.get_input_matrix()[-buckets:].copy())
