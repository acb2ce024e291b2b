"""Score each column of one table against each column of another."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy import special

from ...catalog.settings import Settings
from ...catalog.table import Column
from ...profiler.encoders.word_vectors import WordVectors
from ..links.names import are_placeholders
from ..ranker import load_ranker
from ..sentences import as_sentence, load_sentence_model
from .cells import CellSummary, compare_cells
from .names import compare_names

# These say which of the other signals apply, and speak neither for a match nor against it.
UNSIGNED = ("named", "filled", "texts", "numbers")
_TEMPERATURE = 2  # keeps unlikely pairs apart when their scores are rounded
# A sentence model reads a name with a few cells. Its cosine counts about as much as all the
# signals of names together.
_CELLS_READ, _SENTENCE_WEIGHT, _USUAL_COSINE = 8, 6, 0.4


class Side(NamedTuple):
    names: list[str]
    cells: list[CellSummary]

    @classmethod
    def of(cls, columns: Sequence[Column]) -> Self:
        return cls([column.name for column in columns], list(map(CellSummary.of, columns)))

    def sentences(self) -> list[str]:
        columns = zip(self.names, are_placeholders(self.names), self.cells, strict=True)
        return [
            as_sentence("" if is_placeholder else name, cells.texts[:_CELLS_READ])
            for name, is_placeholder, cells in columns
        ]


def match(
    source: Side, target: Side, settings: Settings, sentences: str | None = None
) -> NDArray[np.float64]:
    """Return scores from 0 to 1, with a row for each source column."""
    signals = compare_pairs(source, target, settings.encoders().words)
    logits = load_ranker("matching_pairs", settings.models).logits(signals)
    if sentences:
        alike = load_sentence_model(sentences).compare(source.sentences(), target.sentences())
        logits = logits + _SENTENCE_WEIGHT * (alike - _USUAL_COSINE)
    logits = load_ranker("matching", settings.models).logits(compare_competitors(logits))
    return special.expit(logits.astype(np.float64) / _TEMPERATURE)


def compare_pairs(source: Side, target: Side, model: WordVectors) -> dict[str, NDArray[Any]]:
    cells = compare_cells(source.cells, target.cells, (source.names, target.names), model)
    return compare_names(source.names, target.names, model) | cells


def compare_competitors(logits: NDArray[Any]) -> dict[str, NDArray[Any]]:
    """Set each pair beside the others of its source and of its target, and beside no match."""

    def log_share(logits: NDArray[Any], axis: int) -> NDArray[Any]:
        return logits - np.logaddexp(0, special.logsumexp(logits, axis, keepdims=True))

    among_targets = log_share(logits, 1)
    claimed = np.exp(among_targets)
    return {
        "pair": logits,
        "among_targets": among_targets,
        "among_sources": log_share(logits, 0),
        "unclaimed": -(claimed.sum(axis=0) - claimed).clip(0, 1),
    }
