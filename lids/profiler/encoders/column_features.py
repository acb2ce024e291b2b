"""Summarise a sample as the fixed-length input of its type's CoLR network.

Nearly every feature is a mean over the values, so it depends neither on their order nor on how
many there are.
"""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...tables.format import TEXT_TYPES
from ...tables.words import strip_accents
from .arrays import Floats, unit
from .word_vectors import WordVectors

Sample = NDArray[Any] | Sequence[str]
Doubles = NDArray[np.float64]

EMBEDDED_TYPES = ("int", "float", "date", *TEXT_TYPES)

_HOUR, _DAY, _YEAR = 3600.0, 86400.0, 365.2425 * 86400
# Slow waves tell tens from thousands; the fastest tell the year 1990 from 2010.
_POSITION_WAVES = np.geomspace(0.04, 120, 48, dtype=np.float32)
_SIZE_WAVES = np.geomspace(0.15, 3, 6, dtype=np.float32)
_LENGTH_WAVES = np.geomspace(0.5, 12, 12, dtype=np.float32)
_QUANTILES = np.linspace(0.02, 0.98, 15)
_NUMBER_STEPS = np.array([1000, 100, 10, 5, 2, 1, 0.5, 0.1, 0.01, 1e-3, 1e-4, 1e-6])
_TIME_STEPS = np.array([_DAY, _HOUR, 900, 60, 1])
_TIME_CYCLES = np.array([_DAY / 2, _DAY, 3.5 * _DAY, 7 * _DAY, _YEAR / 12, _YEAR / 2, _YEAR])
_LARGEST = 1e100

_CHARACTERS_PER_CELL, _MOST_WORDS = 64, 200
_TRIGRAM_BUCKETS, _SHAPE_BUCKETS = 384, 96
_WORD = re.compile(r"[a-z]{2,}")
_LOWER_CASE = np.frombuffer(bytes(range(256)).lower(), np.uint8).astype(np.uint32)
_SHAPE = np.arange(256, dtype=np.uint32)
for _first, _last in (b"az", b"AZ", b"09", b"\x80\xff"):
    _SHAPE[_first : _last + 1] = _first


def describe_sample(column_type: str, sample: Sample, words: WordVectors) -> Floats | None:
    """Return the features of a sample of one of `EMBEDDED_TYPES`, unless it is empty."""
    if column_type in TEXT_TYPES:
        parts = _text_features(list(sample), words) if len(sample) else None
    else:
        values = np.asarray(sample, np.float64)
        values = np.sort(values[np.isfinite(values)].clip(-_LARGEST, _LARGEST))
        describe = _date_features if column_type == "date" else _number_features
        parts = describe(values) if len(values) else None
    return None if parts is None else np.concatenate(parts, dtype=np.float32)


def _number_features(values: Doubles) -> list[Any]:
    return [
        _waves(np.arcsinh(values * 100), _POSITION_WAVES),
        _multiples(values, _NUMBER_STEPS),
        [np.count_nonzero(values == 0) / len(values), np.count_nonzero(values < 0) / len(values)],
        *_shape(values),
    ]


def _date_features(seconds: Doubles) -> list[Any]:
    phases = 2 * np.pi * (seconds / _TIME_CYCLES[:, None] % 1)
    return [
        _waves(seconds / (4 * _YEAR), _POSITION_WAVES),
        _multiples(seconds, _TIME_STEPS),
        np.cos(phases).mean(axis=1),
        np.sin(phases).mean(axis=1),
        *_shape(seconds / _DAY),
    ]


def _shape(ordered: Doubles) -> list[Any]:
    """Describe the spread, the skew and the ties, wherever the values lie."""
    deviations = ordered - ordered[len(ordered) // 2]
    spread = np.abs(deviations).mean() + 1e-9
    quantiles = deviations[(_QUANTILES * len(ordered)).astype(int)]
    starts = np.flatnonzero(np.concatenate([[True], ordered[1:] != ordered[:-1], [True]]))
    return [
        np.tanh(quantiles / (2 * spread)),
        _waves(np.log([spread]), _SIZE_WAVES),
        _ties(starts[1:] - starts[:-1]),
    ]


def _text_features(cells: list[str], words: WordVectors) -> list[Any]:
    text = "\n".join(["", *[cell[:_CHARACTERS_PER_CELL] for cell in cells], ""])
    codes = np.frombuffer(text.replace("\n", "\n\n").encode(errors="replace"), np.uint8)
    # Each part gets about the length that the features of numbers have together.
    return [
        3 * _trigram_shares(_LOWER_CASE.take(codes), _TRIGRAM_BUCKETS),
        2 * _trigram_shares(_SHAPE.take(codes), _SHAPE_BUCKETS),
        3 * _meaning(text, words),
        0.5 * _waves(np.log1p(list(map(len, cells))), _LENGTH_WAVES),
        _ties(np.array(list(Counter(cells).values()))),
    ]


def _meaning(text: str, words: WordVectors) -> Floats:
    """Return the direction of the known words. Unknown ones are left to the trigrams."""
    row_of = words.vocabulary.row_of
    counts = Counter(_WORD.findall(strip_accents(text).lower()))
    known = sorted([(-counts[word], row_of[word]) for word in row_of.keys() & counts])
    if not known:
        return np.zeros(words.dimensions, np.float32)
    negated_counts, rows = zip(*known[:_MOST_WORDS], strict=True)
    return unit(np.sqrt(-np.array(negated_counts, np.float32)) @ words.rows(rows))


def _trigram_shares(codes: NDArray[np.uint32], buckets: int) -> Doubles:
    trigrams = codes[:-2] << 16 | codes[1:-1] << 8 | codes[2:]
    hashed = (trigrams * np.uint32(2654435761) >> 16) * buckets >> 16
    roots = np.sqrt(np.bincount(hashed, minlength=buckets) / len(hashed))
    return roots - roots.mean()


def _waves(positions: Doubles, frequencies: Floats) -> Floats:
    """Return the sample's characteristic function: a histogram that has no bin edges."""
    phases = frequencies[:, None] * positions.clip(-1e4, 1e4).astype(np.float32)
    return np.concatenate([np.cos(phases).sum(axis=1), np.sin(phases).sum(axis=1)]) / len(positions)


def _multiples(values: Doubles, steps: Doubles) -> Doubles:
    """Return the share of the values that are whole multiples of each step."""
    ratios = values / steps[:, None]
    return (np.abs(ratios - np.rint(ratios)) < 1e-5).mean(axis=1)


def _ties(counts: NDArray[Any]) -> list[float]:
    """Describe the chance that two rows are equal, which needs no particular sample size."""
    rows = int(counts.sum())
    chance = float(counts @ (counts - 1)) / max(1, rows * (rows - 1))
    return [chance, chance**0.5, chance**0.25, int(counts.max()) / rows]
