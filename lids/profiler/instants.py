"""Hash instants by their ISO text, so that they join a date column that a typo made text."""

from functools import cache

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from .hashing import Hashes, hash_numbers, hash_texts, hash_words

MICROSECONDS_A_DAY = 86_400_000_000
_SECONDS_A_DAY = 86_400
_DAY_BYTES, _INSTANT_BYTES = len("2024-01-05"), len("2024-01-05 10:30:00")
_FEWEST_FOR_TABLES = 10_000


def hash_instants(microseconds: NDArray[np.int64]) -> Hashes:
    """A day is hashed without its time, and what has a fraction of a second as a number."""
    seconds = microseconds // 1_000_000
    is_whole = seconds * 1_000_000 == microseconds
    is_day = microseconds // MICROSECONDS_A_DAY * MICROSECONDS_A_DAY == microseconds
    hashes = np.empty(len(seconds), np.uint64)
    hashes[~is_whole] = hash_numbers(microseconds[~is_whole])
    hashes[is_day] = hash_texts(_as_texts(seconds[is_day], pa.date32()))
    hashes[is_whole & ~is_day] = _hash_seconds(seconds[is_whole & ~is_day])
    return hashes


def _hash_seconds(seconds: NDArray[np.int64]) -> Hashes:
    """Writing an instant is slow, so many are put together from their days and their times."""
    days = seconds // _SECONDS_A_DAY
    if len(days) > _FEWEST_FOR_TABLES and np.ptp(days) < len(days):
        every_day = np.arange(days.min(), days.max() + 1)
        dates = _as_texts(every_day * _SECONDS_A_DAY, pa.date32())
        if len(dates[0].as_py()) == len(dates[-1].as_py()) == _DAY_BYTES:
            words = _as_words(dates, 0, _DAY_BYTES).take(days - every_day[0], axis=0)
            words |= _times().take(seconds - days * _SECONDS_A_DAY, axis=0)
            return hash_words(words, np.full(len(words), _INSTANT_BYTES))
    return hash_texts(_as_texts(seconds, pa.timestamp("s")))


@cache
def _times() -> Hashes:
    first_day = _as_texts(np.arange(_SECONDS_A_DAY), pa.timestamp("s"))
    return _as_words(first_day, _DAY_BYTES, _INSTANT_BYTES)


def _as_texts(seconds: NDArray[np.int64], kind: pa.DataType) -> pa.Array:
    return pa.array(seconds, pa.timestamp("s")).cast(kind).cast(pa.string())


def _as_words(texts: pa.Array, start: int, stop: int) -> Hashes:
    """Return three words for each text of `stop` bytes, with zeros before `start`."""
    written = np.frombuffer(texts.buffers()[2], np.uint8, len(texts) * stop).reshape(-1, stop)
    padded = np.zeros((len(texts), 24), np.uint8)
    padded[:, start:stop] = written[:, start:]
    return padded.view("<u8")
