"""Train the word vectors: from nothing with a teacher, or by adding a lake's own words."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from lids.profiler.encoders.arrays import unit
from lids.profiler.encoders.vocabulary import Vocabulary, lookup_words
from lids.profiler.encoders.word_vectors import WordVectors, save_word_vectors

from .cards import Card, publish
from .columns import TrainingColumn, describe_split, split_columns
from .distillation import centre_and_reduce, fit_rows
from .open_data import OpenData
from .skipgram import train_skipgram
from .teacher import Embed
from .word_scores import score_words
from .word_texts import Lesson, build_lexicon, plan_lessons

_WORDS, _BUCKETS, _DIMENSIONS = 95_000, 40_000, 256
# The teacher sees a rare word only as pieces; the skip-gram model has read its definition.
_CONTEXT_SHARE = 0.5
_MOST_NEW_WORDS = 10_000
_FEWEST_USES = 5  # the graph keeps no rarer text either

_LIMITS = (
    "Word order is ignored, and a word has one vector whatever its sense. Opposites such as "
    "`min` and `max` lie close. Meaning is English: other languages and scripts match by "
    "spelling only."
)


def distil_words(
    columns: Sequence[TrainingColumn], folder: Path, data: OpenData, teacher: Embed, seed: int
) -> None:
    """Train a new model into `folder`. Only words of `data` enter its vocabulary."""
    training, held_out = split_columns(columns)
    lexicon = build_lexicon(data, _WORDS)
    words = lexicon.words
    lessons = [Lesson([word], lexicon.spell_out([word])) for word in words]
    lessons += plan_lessons(lexicon, data, training, seed)
    targets = centre_and_reduce(teacher([lesson.meaning for lesson in lessons]), _DIMENSIONS)

    sentences = map(lookup_words, (*data.dictionary, *data.prose))
    skipgram = train_skipgram(sentences, words, _BUCKETS, seed)
    full = [row for row, word in enumerate(words) if word not in lexicon.expansions]
    context = skipgram.mapped_onto(full, targets[full])
    targets[full] = unit(targets[full] + _CONTEXT_SHARE * context.words[full])

    lessons += [Lesson([word], word, spelled=0) for word in words]
    targets = np.concatenate([targets, targets[: len(words)]])
    start = np.concatenate([targets[: len(words)], 0.5 * unit(context.buckets)])
    matrix = fit_rows(start, Vocabulary(words, _BUCKETS), lessons, targets, seed)
    save_word_vectors(folder, words, [word in lexicon.common for word in words], matrix)
    card = Card(
        "Word vectors",
        f"The vocabulary of {len(words):,} words comes from {len(data.dictionary):,} dictionary "
        f"entries, {len(data.prose):,} lines of prose and {len(data.phrases):,} phrases of open "
        f"data. Names and cells of tables shape the weights, but add no words. "
        f"{describe_split(columns)}",
        f"fastText skip-gram with {_BUCKETS:,} buckets for 3- to 5-grams, mapped into "
        f"{_DIMENSIONS} centred dimensions of a sentence model. Word and subword rows are then "
        f"fitted to that teacher on {len(lessons):,} words, names, cells and definitions, also "
        f"misspelt and abbreviated. Numbers are stored in four bits. Seed {seed}.",
        score_words(WordVectors(folder), held_out, seed),
        _LIMITS,
    )
    publish(folder, card)


def extend_words(
    columns: Sequence[TrainingColumn], folder: Path, base: WordVectors, seed: int
) -> None:
    """Write `base` to `folder`, with the frequent words of `columns` that it lacks."""
    training, held_out = split_columns(columns)
    # A cell stands beside its column's name, so that the cells of one column come to lie close.
    sentences = [
        lookup_words(f"{column.name} {cell}")
        for column in training
        for cell in (column.sample if column.texts else [""])
    ]
    counts = Counter(word for sentence in sentences for word in sentence)
    frequent = [w for w, count in counts.most_common() if count >= _FEWEST_USES and w.isalpha()]
    old = base.vocabulary
    known = [word for word in frequent if word in old.row_of]
    new = [word for word in frequent if word not in old.row_of][:_MOST_NEW_WORDS] if known else []
    matrix = base.rows(range(len(old.words) + old.buckets))
    if new:
        skipgram = train_skipgram(sentences, known + new, old.buckets, seed)
        context = skipgram.mapped_onto(range(len(known)), base.embed_all(known))
        length = np.median(np.linalg.norm(matrix[: len(old.words)], axis=1))
        added = length * unit(base.embed_all(new) + context.words[len(known) :])
        matrix = np.insert(matrix, len(old.words), added, axis=0)
    save_word_vectors(folder, [*old.words, *new], [*base.is_common, *[False] * len(new)], matrix)
    card = Card(
        "Word vectors",
        f"The shipped model, and {len(new):,} new words that occur at least {_FEWEST_USES} times "
        f"in the tables. The vocabulary file lists them. {describe_split(columns)}",
        "fastText skip-gram on names and cells, mapped into the shipped space through the words "
        "that both know. A new word's vector is that of its context plus that of its spelling. "
        f"Shipped words keep their vectors. Seed {seed}.",
        score_words(WordVectors(folder), held_out, seed),
        _LIMITS,
    )
    publish(folder, card)
