"""The plain methods that the rankers must beat."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.feature_extraction.text import TfidfVectorizer

from ...discovery.matching import Side
from ...tables.words import split_words


def unite_by_tf_idf(frames: Sequence[pd.DataFrame], queries: list[int]) -> NDArray[Any]:
    """The cosine of the words in the headers plus that of the words in the cells."""
    headers = [_spaced(" ".join(frame.columns)) for frame in frames]
    cells = [frame.to_csv(index=False, header=False) for frame in frames]
    scores = np.zeros((len(queries), len(frames)))
    for texts in (headers, cells):
        rows = TfidfVectorizer(sublinear_tf=True).fit_transform(texts)
        scores += (rows[queries] @ rows.T).toarray()
    scores[np.arange(len(queries)), queries] = -1
    return scores


def match_by_tf_idf(source: Side, target: Side) -> NDArray[Any]:
    """The cosine of the trigrams of the names, plus that of the names with the cells."""
    names = [_spaced(name) or "?" for name in (*source.names, *target.names)]
    columns = zip(names, (*source.cells, *target.cells), strict=True)
    scores = np.zeros((len(source.names), len(target.names)))
    for texts in (names, [f"{name}: {', '.join(cells.texts)}" for name, cells in columns]):
        model = TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 3), sublinear_tf=True)
        rows = model.fit_transform(texts)
        scores += (rows[: len(scores)] @ rows[len(scores) :].T).toarray()
    return scores


def _spaced(name: str) -> str:
    return " ".join(split_words(name))
