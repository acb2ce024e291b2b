"""The nearest of many texts, by edit distance."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import OSA

from ...profiler.sketch import are_firsts
from ..arrays import Indices, find_all

FAR = 7  # any greater distance is given as this; two texts with three edits each stay nearer
_CELLS_AT_ONCE = 1 << 24  # of the distance matrix, which makes 16 MB
_FEWEST_AT_ONCE = 32  # texts, so that rapidfuzz can fill a vector register with them
_POOL_AT_ONCE = 1 << 16  # texts whose shortened forms are held in memory together


@dataclass(frozen=True)
class Nearest:
    """For each text that was looked for. Two swapped neighbours count as one edit."""

    place: Indices
    distance: Indices
    runner_up: Indices  # the distance of the next nearest


def find_nearest(texts: Sequence[str], pool: Sequence[str]) -> Nearest:
    """Compare each text with the whole pool, which must not be empty."""
    found = np.zeros((3, len(texts)), np.int64)
    step = max(_CELLS_AT_ONCE // len(pool), _FEWEST_AT_ONCE)
    for start in range(0, len(texts), step):
        some = texts[start : start + step]
        distances = process.cdist(
            some, pool, scorer=OSA.distance, score_cutoff=FAR - 1, dtype=np.uint8
        )
        cells = np.arange(len(some)), distances.argmin(axis=1)
        least = distances[cells]
        distances[cells] = FAR
        found[:, start : start + step] = cells[1], least, distances.min(axis=1)
    return Nearest(*found)


def search_nearest(texts: Sequence[str], pool: Sequence[str]) -> Nearest:
    """Like `find_nearest`, in linear time. It may overlook a text that is over one edit away."""
    from ..term_index import TermIndex, count_terms, trigrams, weigh

    vectors = weigh(count_terms(map(trigrams, [*texts, *pool]))[0])
    shortlists = TermIndex(vectors[len(texts) :]).shortlists(vectors[: len(texts)])
    pairs = chain(shortlists, _maybe_one_edit_apart(texts, pool))
    numbered = np.sort(np.concatenate([own * len(pool) + other for own, other in pairs]))
    asked, places = np.divmod(numbered[are_firsts(numbered)], len(pool))
    distances = process.cpdist(
        np.array(texts, object)[asked],
        np.array(pool, object)[places],
        scorer=OSA.distance,
        score_cutoff=FAR - 1,
    )
    order = np.lexsort((distances, asked))
    rank = np.arange(len(asked)) - asked.searchsorted(asked)
    best, second = order[rank == 0], order[rank == 1]
    found = Nearest(np.zeros(len(texts), int), *np.full((2, len(texts)), FAR))
    found.place[asked[best]], found.distance[asked[best]] = places[best], distances[best]
    found.runner_up[asked[second]] = distances[second]
    return found


def _maybe_one_edit_apart(
    texts: Sequence[str], pool: Sequence[str]
) -> Iterator[tuple[Indices, Indices]]:
    """Two texts that are one edit apart agree once at most one character is dropped from each."""
    keys, owners = _shortened(texts)
    order = np.argsort(keys)
    keys, owners = keys[order], owners[order]
    for start in range(0, len(pool), _POOL_AT_ONCE):
        pool_keys, pool_owners = _shortened(pool[start : start + _POOL_AT_ONCE])
        asked, places = find_all(keys, pool_keys)
        yield owners[places], pool_owners[asked] + start


def _shortened(texts: Sequence[str]) -> tuple[Indices, Indices]:
    """Hash each text, whole and without each of its characters, and say whose each hash is."""
    sizes = np.array([len(text) + 1 for text in texts], int)
    hashes = (hash(text[:at] + text[at + 1 :]) for text in texts for at in range(len(text) + 1))
    return np.fromiter(hashes, np.int64, sizes.sum()), np.repeat(np.arange(len(texts)), sizes)
