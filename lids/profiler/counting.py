"""Count a column's texts before reading them, so that each distinct one is read once."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ..tables.missing import PLACEHOLDERS
from ..tables.texts import clean_texts, flatten
from ..tables.views import LENGTH, PREFIX, views_of
from .sketch import run_lengths, run_starts
from .tally import Counts

_PLACEHOLDERS = sorted(PLACEHOLDERS)
_LONGEST_PLACEHOLDER = max(len(text.encode()) for text in PLACEHOLDERS)
_PROBED = 4096
_MOST_DISTINCT = 0.7  # of the probed texts, for counting to pay


@dataclass(frozen=True, slots=True)
class CountedTexts:
    """Cells as they were written, or padded with NUL. Without `counts`, each stands once."""

    texts: pa.Array
    counts: Counts | None = None

    @classmethod
    def from_cells(cls, cells: pa.Array) -> Self:
        """Count string views without nulls. Up to eight bytes are sorted as one number."""
        views = views_of(cells)
        if (longest := views[:, LENGTH].max()) > 8:
            counted = cells.value_counts()
            return cls(flatten(counted.field(0)), counted.field(1).to_numpy())
        words: NDArray[Any] = views[:, PREFIX]
        if longest > 4:
            words = views[:, PREFIX : PREFIX + 2].view(np.uint64)[:, 0]
        ordered = np.sort(words)
        starts = run_starts(ordered)
        offsets = np.arange(0, (len(starts) + 1) * words.itemsize, words.itemsize, dtype=np.int32)
        buffers = [None, pa.py_buffer(offsets), pa.py_buffer(ordered[starts])]
        texts = pa.Array.from_buffers(pa.string(), len(starts), buffers)
        return cls(texts, run_lengths(starts, len(words)))

    @classmethod
    def merged(cls, pieces: Sequence[Self]) -> Self:
        if len(pieces) == 1:
            return pieces[0]
        coded = pa.concat_arrays([piece.texts for piece in pieces]).dictionary_encode()
        counts = np.concatenate([np.asarray(piece.counts) for piece in pieces])
        return cls(coded.dictionary, np.bincount(coded.indices.to_numpy(), counts).astype(np.int64))

    @property
    def nbytes(self) -> int:
        return self.texts.get_total_buffer_size() + 8 * len(self.texts)

    def without_placeholders(self) -> tuple[pa.Array, Counts | None, Counter[str]]:
        """Return the other texts, trimmed, with their counts, and how often each placeholder is."""
        texts, counts, placeholders = clean_texts(self.texts), self.counts, Counter[str]()
        is_missing = pc.binary_length(texts).to_numpy() <= _LONGEST_PLACEHOLDER
        short = texts if is_missing.all() else texts.filter(is_missing)
        found = pc.is_in(short, pa.array(_PLACEHOLDERS)).to_numpy(zero_copy_only=False)
        if not found.any():
            return texts, counts, placeholders
        is_missing[is_missing] = found
        times = np.ones(found.sum(), int) if counts is None else counts[is_missing]
        missing = short.filter(found).dictionary_encode()
        totals = np.bincount(missing.indices.to_numpy(), times).astype(int).tolist()
        placeholders.update(dict(zip(missing.dictionary.to_pylist(), totals, strict=True)))
        counts = None if counts is None else counts[~is_missing]
        return texts.filter(~is_missing), counts, placeholders


def are_repetitive(cells: pa.Array) -> bool:
    # A long column can afford a longer probe, and has more to gain.
    size = _PROBED if len(cells) > 16 * _PROBED else _PROBED // 8
    if len(cells) <= _PROBED or views_of(cells)[:size, LENGTH].max() <= 4:
        return True
    return len(cells.slice(0, size).unique()) < _MOST_DISTINCT * size
