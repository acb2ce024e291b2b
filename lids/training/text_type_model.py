"""Fit the linear models of a text column's type, and of the kind of its names."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression

from lids.profiler.encoders.entities import LABELS_OF_KIND
from lids.profiler.encoders.word_vectors import WordVectors

from ..profiler.encoders.text_types import KINDS_FILE, TYPES_FILE, describe_text, first_cells
from ..tables.format import NAMED_ENTITY, STRING

# Scaling features sets how freely each group is fitted; a column's name is the least reliable.
_CELL_SCALE, _NAME_SCALE, _SPELLING_SCALE = 1.0, 0.5, 0.5


@dataclass(frozen=True)
class LabelledColumn:
    name: str
    texts: Sequence[str]
    type: str
    kind: str | None

    @classmethod
    def from_label(cls, name: str, texts: Sequence[str], label: str) -> "LabelledColumn":
        """`label` is a text type, or a kind of entity."""
        if label in LABELS_OF_KIND:
            return cls(name, texts, NAMED_ENTITY, label)
        return cls(name, texts, label, None)


def fit_text_types(
    columns: Sequence[LabelledColumn], folder: Path, words: WordVectors, rng: random.Random
) -> None:
    examples = [
        (describe_text(words, name, cells), column.type, column.kind or "")
        for column in columns
        for name, values in _disguises(column, rng)
        if (cells := first_cells(values))
    ]
    features, types, kinds = map(np.array, zip(*examples, strict=True))
    sizes = [words.dimensions, words.dimensions, features.shape[1] - 2 * words.dimensions]
    scales = np.repeat([_CELL_SCALE, _NAME_SCALE, _SPELLING_SCALE], sizes)
    for file, rows, answers in ((TYPES_FILE, types != "", types), (KINDS_FILE, kinds != "", kinds)):
        model = LogisticRegression(C=4, max_iter=1000).fit(features[rows] * scales, answers[rows])
        weights = (model.coef_ * scales).astype(np.float32)
        np.savez(folder / file, classes=model.classes_, weights=weights, bias=model.intercept_)


def _disguises(column: LabelledColumn, rng: random.Random) -> Iterator[tuple[str, Sequence[str]]]:
    """A column must also be recognised when it is nameless, short or in another case."""
    yield f"column {rng.randint(1, 9)}", column.texts
    if column.name:
        yield column.name, column.texts
        yield column.name, rng.sample(column.texts, min(len(column.texts), rng.randint(2, 6)))
        restyle = (
            str.strip if column.type == STRING else rng.choice([str.upper, str.lower, str.title])
        )
        yield column.name, [restyle(text) for text in column.texts]
