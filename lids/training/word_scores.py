"""Held-out scores of word vectors, beside those of character trigrams."""

import random
from collections import defaultdict
from collections.abc import Sequence

from sklearn.feature_extraction.text import TfidfVectorizer

from lids.profiler.encoders.vocabulary import lookup_words
from lids.profiler.encoders.word_vectors import WordVectors

from .cards import Comparison
from .columns import TrainingColumn
from .noise import abbreviations_of
from .retrieval import mean_reciprocal_rank

_FEWEST_PAIRS, _MOST_PAIRS = 10, 2_000


def score_words(vectors: WordVectors, held_out: Sequence[TrainingColumn], seed: int) -> Comparison:
    rng = random.Random(seed)
    cells = {_plain(c.name): _plain(" ".join(c.texts[:8])) for c in held_out if c.texts}
    names_by_table = defaultdict(list)
    for column in held_out:
        names_by_table[column.header].append(_plain(column.name))
    names = sorted({name for table in names_by_table.values() for name in table})
    tasks = {
        "A column's name finds its cells": list(cells.items()),
        "Half of a header finds the other half": [
            (" ".join(table[:12:2]), " ".join(table[1:12:2]))
            for table in names_by_table.values()
            if len(table) >= 4
        ],
        "An abbreviated name finds the full one": [
            (" ".join(rng.choice(abbreviations_of(w) or [w]) for w in name.split()), name)
            for name in names
        ],
    }
    rows = {}
    for task, all_pairs in tasks.items():
        pairs = [
            (query, answer) for query, answer in all_pairs if query and answer and query != answer
        ]
        if len(pairs) >= _FEWEST_PAIRS:
            pairs = rng.sample(pairs, min(len(pairs), _MOST_PAIRS))
            rows[f"{task} ({len(pairs):,} pairs)"] = compare_with_trigrams(vectors, pairs)
    return Comparison(
        "Mean reciprocal rank on tables whose header was held out. The ablation is the TF-IDF "
        "cosine of character trigrams.",
        ("Model", "Trigrams"),
        rows,
    )


def compare_with_trigrams(
    vectors: WordVectors, pairs: Sequence[tuple[str, str]]
) -> tuple[float, float]:
    """Return the mean reciprocal rank of each pair's second text: the model's, then trigrams'."""
    queries, answers = ([_plain(text) for text in side] for side in zip(*pairs, strict=True))
    trigrams = TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 3)).fit(queries + answers)
    return (
        mean_reciprocal_rank(vectors.embed_all(queries) @ vectors.embed_all(answers).T),
        mean_reciprocal_rank(
            (trigrams.transform(queries) @ trigrams.transform(answers).T).toarray()
        ),
    )


def _plain(text: str) -> str:
    return " ".join(lookup_words(text))
