"""Work out a column's statistics from its tally."""

from dataclasses import replace
from datetime import datetime, timedelta, tzinfo
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..tables.format import Format
from .instants import MICROSECONDS_A_DAY
from .moments import finite
from .profile import ColumnProfile
from .sketch import FLOAT_SKETCH, LARGEST_SKETCH, USUAL_SKETCH
from .tally import Tally

# A rarer value could identify someone, so it never leaves the profiler.
LEAST_FREQUENT = 5
_FREQUENT_VALUES = 10
_LONGEST_FREQUENT = 200
_BINS = 20
_SAMPLE, _DISTINCT_SAMPLE = 256, 512
_EPOCH = datetime(1970, 1, 1)


def describe(
    name: str, format: Format, rows: int, tally: Tally, zone: tzinfo | None
) -> ColumnProfile:
    present, distinct, keys = int(tally.weights.sum()), tally.distinct, tally.keys
    # A small column is found inside a large key only if the key's sketch is large.
    sketch_size = LARGEST_SKETCH if 2 * distinct > present else USUAL_SKETCH
    sketch_size = FLOAT_SKETCH if format.type == "float" else sketch_size
    is_unique = distinct == rows > 1 and tally.hash_limit is None
    profile = ColumnProfile(
        name,
        format,
        rows,
        rows - present,
        distinct,
        tally.infinite,
        flags=("constant",) * (distinct == 1) + ("unique",) * is_unique,
        estimated=("distinct",) * (tally.hash_limit is not None) + ("frequent",) * tally.thinned,
        stored_sketch=keys.smallest(sketch_size).to_bytes() if keys else None,
    )
    if tally.texts is not None:
        return _with_texts(profile, tally)
    return _with_numbers(profile, tally, zone)


def _commonest(tally: Tally) -> NDArray[np.intp]:
    common = np.flatnonzero(tally.counts >= LEAST_FREQUENT)
    return common[np.argsort(-tally.counts[common], kind="stable")[:_FREQUENT_VALUES]]


def _with_texts(profile: ColumnProfile, tally: Tally) -> ColumnProfile:
    assert tally.texts is not None
    top = _commonest(tally)
    frequent = zip(tally.texts.take(top).to_pylist(), tally.counts[top].tolist(), strict=True)
    return replace(
        profile,
        frequent=tuple(pair for pair in frequent if len(pair[0]) <= _LONGEST_FREQUENT),
        # Texts stand in the order of their hashes, which is random and yet always the same.
        sample=tuple(tally.texts.take(tally.spread(_SAMPLE)).to_pylist()),
        distinct_sample=tuple(tally.texts.slice(0, _DISTINCT_SAMPLE).to_pylist()),
    )


def _with_numbers(profile: ColumnProfile, tally: Tally, zone: tzinfo | None) -> ColumnProfile:
    if not (moments := tally.moments):
        return profile
    is_date = profile.type == "date"
    unit = MICROSECONDS_A_DAY if is_date else 1

    def value(number: Any) -> int | float | datetime:
        if is_date:
            return _to_datetime(number, zone)
        if profile.type == "float" or tally.fractional:
            return float(number)
        return int(number)

    numbers, weights = tally.values.astype(np.float64, copy=False), tally.weights
    sample = numbers[tally.spread(_SAMPLE)]
    if tally.infinite:
        is_finite = np.isfinite(numbers)
        numbers, weights = numbers[is_finite], weights[is_finite]
        sample = sample[np.isfinite(sample)]
    low, median, high = _quartiles(numbers, weights) if len(numbers) else [moments.mean] * 3
    top = _commonest(tally)
    top = top[np.isfinite(tally.values[top].astype(np.float64))]
    deviation = moments.deviation
    return replace(
        profile,
        minimum=value(moments.minimum),
        maximum=value(moments.maximum),
        mean=_to_datetime(moments.mean, zone) if is_date else finite(moments.mean),
        median=_to_datetime(median, zone) if is_date else finite(median),
        iqr=finite((high - low) / unit),
        deviation=None if deviation is None else deviation / unit,
        skew=moments.skew,
        true_ratio=moments.mean if profile.type == "boolean" else None,
        frequent=tuple(
            zip(map(value, tally.values[top].tolist()), tally.counts[top].tolist(), strict=True)
        ),
        histogram=_histogram(numbers, weights, float(moments.minimum), float(moments.maximum)),
        estimated=profile.estimated + ("median", "iqr", "histogram") * tally.thinned,
        sample=sample / 1e6 if is_date else sample,
    )


def _to_datetime(microseconds: float, zone: tzinfo | None) -> datetime:
    earliest, latest = datetime.min - _EPOCH, datetime.max - _EPOCH
    return _EPOCH.replace(tzinfo=zone) + min(
        max(timedelta(microseconds=microseconds), earliest), latest
    )


def _quartiles(ascending: NDArray[np.float64], weights: NDArray[np.int64]) -> list[float]:
    """Interpolate linearly between neighbouring rows, as pandas does."""
    ends = np.cumsum(weights)
    ranks = np.array([0.25, 0.5, 0.75]) * (ends[-1] - 1)
    below = ascending[ends.searchsorted(np.floor(ranks), "right")]
    above = ascending[ends.searchsorted(np.ceil(ranks), "right")]
    share = ranks % 1
    return np.where(below == above, below, below * (1 - share) + above * share).tolist()


def _histogram(
    numbers: NDArray[np.float64], weights: NDArray[np.int64], low: float, high: float
) -> tuple[int, ...]:
    if low == high:
        return (int(weights.sum()),)
    shares = np.arange(1, _BINS) / _BINS
    starts = numbers.searchsorted(low * (1 - shares) + high * shares)
    before = np.concatenate([[0], np.cumsum(weights)])
    return tuple(np.diff(before[np.concatenate([[0], starts, [-1]])]).tolist())
