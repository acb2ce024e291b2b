"""What can be found, and one field of it as an inverted index."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from ..links.postings import Positions, spans
from . import bm25
from .lexicon import Lexicon, Strengths

Scores = NDArray[np.float64]


class Label(NamedTuple):
    text: str
    kind: str  # such as "column" or "folder"
    place: str  # what `matches` calls it


@dataclass(frozen=True)
class Document:
    """A table, a notebook or a dataset."""

    iri: str
    name: str
    dataset: str | None
    path: str
    folder: str
    group: str  # documents of one group answer questions together, as a database's tables do
    title: Sequence[Label] = ()
    parts: Sequence[Label] = ()  # a table's columns, or what a notebook uses
    context: Sequence[Label] = ()  # folders, datasets, tags
    description: Sequence[Label] = ()


class Field:
    """Several short texts for each document."""

    def __init__(self, labels: Sequence[Sequence[Label]], lexicon: Lexicon) -> None:
        self._size = len(labels)
        texts = {text: n for n, text in enumerate(dict.fromkeys(e.text for e in chain(*labels)))}
        self._words = _count([lexicon.numbers[text] for text in texts], len(lexicon.words))
        self._texts = _count([[texts[each.text] for each in own] for own in labels], len(texts))
        self._text_lengths = np.maximum(self._words.sum(axis=1), 1)
        self.counts = (self._texts @ self._words).tocsc()  # documents by words
        self.half = bm25.half_points(self.counts.sum(axis=1))

    def best(self, strengths: Strengths) -> Scores:
        """Return for each document the strength of the strongest of these words in it."""
        return _strongest(self.counts, *_unzip(strengths))

    def count(self, strengths: Strengths) -> Scores:
        return _add_up(self.counts, *_unzip(strengths))

    def in_texts(self, strengths: Strengths) -> Scores:
        """As `best`, for each distinct text."""
        return _strongest(self._words, *_unzip(strengths))

    def covered(self, strengths: Strengths) -> Scores:
        """Return for each distinct text the share of its words that are among these."""
        return _add_up(self._words, *_unzip(strengths)) / self._text_lengths

    def of_documents(self, by_text: Scores) -> Scores:
        """Return for each document the highest score of its texts."""
        found = np.flatnonzero(by_text)
        return _strongest(self._texts, found, by_text[found])


def _unzip(strengths: Strengths) -> tuple[Positions, Scores]:
    return np.fromiter(strengths, np.int64), np.fromiter(strengths.values(), float)


def _entries(
    counts: sparse.csc_array, columns: Positions, weights: Scores
) -> tuple[Positions, Scores]:
    """Return the places of some columns' entries. Slicing the matrix takes ten times as long."""
    starts = counts.indptr[columns]
    lengths = counts.indptr[columns + 1] - starts
    return spans(starts, lengths), np.repeat(weights, lengths)


def _strongest(counts: sparse.csc_array, columns: Positions, weights: Scores) -> Scores:
    best = np.zeros(counts.shape[0])
    if len(columns):
        places, weights = _entries(counts, columns, weights)
        np.maximum.at(best, counts.indices[places], weights)
    return best


def _add_up(counts: sparse.csc_array, columns: Positions, weights: Scores) -> Scores:
    places, weights = _entries(counts, columns, weights)
    total = np.bincount(counts.indices[places], counts.data[places] * weights, counts.shape[0])
    return total.astype(float)


def _count(rows: Sequence[Sequence[int]], width: int) -> sparse.csc_array:
    owners = np.repeat(np.arange(len(rows)), np.array(list(map(len, rows)), int))
    places = owners, np.fromiter(chain(*rows), int)
    return sparse.csc_array((np.ones(len(owners), np.float32), places), (len(rows), width))
