"""Within each group of rows that share a key, let the rows vote on another column's value."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np
from rapidfuzz.distance import OSA
from rapidfuzz.process import cpdist
from scipy.special import pdtrc

from ..arrays import Floats, Integers, Mask, sample, totals
from ..column import CheckedColumn
from ..issues import Rule
from ..writing import write_groups

_MOST_COLUMNS = 300  # the search takes time by their square
_PROBED_ROWS, _PROBED_PAIRS, _FEWEST_PAIRS = 50_000, 1500, 12
_MOST_OUTVOTED, _MOST_SWAPPED = 0.05, 0.02  # of the rows
_MOST_OF_CHANCE = 0.12  # of the rows that guessing the commonest value would get wrong
MOST_MISTYPED = 0.5  # of a text's characters
QUORUM, _PROOF = 3, 4  # rows that have to agree, to flag another and to correct it


def find_agreeing(
    columns: Sequence[CheckedColumn], least: float
) -> Iterator[tuple[CheckedColumn, CheckedColumn]]:
    """Yield each key and dependent where rows that share the one mostly share the other.

    Agreement is Cohen's kappa over sampled pairs of rows. Keys with more values come first.
    """
    columns = [
        column for column in columns if 1 < column.profile.distinct < 0.9 * len(column.codes)
    ]
    columns = sorted(columns[:_MOST_COLUMNS], key=lambda column: -column.profile.distinct)
    if len(columns) < 2:
        return
    shuffled = np.random.default_rng(0).permutation(
        sample(np.arange(len(columns[0].codes)), _PROBED_ROWS)
    )
    keys = np.stack([column.keys(shuffled) for column in columns], axis=1)
    shares = (totals(column.groups, column.live) for column in columns)
    chance = np.array([np.square(each / max(each.sum(), 1)).sum() for each in shares])
    for at, key in enumerate(columns):
        own = keys[:, at]
        order = np.argsort(own, kind="stable")
        is_pair = (own[order[1:]] == own[order[:-1]]) & (own[order[1:]] >= 0)
        pairs = sample(np.flatnonzero(is_pair), _PROBED_PAIRS)
        first, second = keys[order[pairs]], keys[order[pairs + 1]]
        are_filled = (first >= 0) & (second >= 0)
        compared = are_filled.sum(axis=0)
        agreement = ((first == second) & are_filled).sum(axis=0) / np.maximum(compared, 1)
        # Where one value fills most of a column, a few typos are enough to halve kappa.
        needed = np.where(chance > 0.7, least / 3, least)
        is_close = (agreement - chance >= needed * (1 - chance)) & (compared >= _FEWEST_PAIRS)
        yield from ((key, columns[n]) for n in np.flatnonzero(is_close & (chance < 1)) if n != at)


def _count(numbers: Integers) -> tuple[Integers, Integers]:
    """The distinct numbers and their counts; without sorting where they are small."""
    if numbers.max(initial=0) > 2 * len(numbers):
        return np.unique(numbers, return_counts=True)
    counts = np.bincount(numbers)
    return np.flatnonzero(counts), counts[counts > 0]


def _differ_in_digits(text: str, other: str) -> bool:
    return re.sub(r"\d+", "9", text) == re.sub(r"\d+", "9", other)


class Vote:
    """The commonest value of `dependent` for each value of `key`, and the rows that differ."""

    def __init__(self, key: CheckedColumn, dependent: CheckedColumn, is_held: bool = False) -> None:
        self.key, self.dependent, self.is_held = key, dependent, is_held
        names = (key.name, dependent.name)
        self.rule = Rule("dependency", names, text=f"{key.name} decides {dependent.name}")
        keys, values, width = key.keys(), dependent.keys(), len(dependent.counts)
        rows = np.flatnonzero((keys >= 0) & (values >= 0))
        pairs, counts = _count(keys[rows] * np.int64(width) + values[rows])
        order = np.argsort(counts, kind="stable")  # so that the commonest is written last
        self._keys, self._values = np.divmod(pairs[order], width)
        self._counts = counts[order]
        self.sizes = totals(self._keys, self._counts, len(key.counts))
        self.winners, self.votes = np.full(len(self.sizes), -1), np.zeros(len(self.sizes), int)
        self.winners[self._keys], self.votes[self._keys] = self._values, self._counts
        self.groups = int(np.count_nonzero(self.sizes))
        self.dissenting = rows[values[rows] != self.winners[keys[rows]]]

    def key_of(self, rows: Integers) -> Integers:
        return self.key.groups[self.key.codes[rows]]

    def value_of(self, rows: Integers) -> Integers:
        return self.dependent.groups[self.dependent.codes[rows]]

    def distances(self, rows: Integers) -> Floats:
        """The share of each row's text that differs from its group's usual one."""
        usual = write_groups(self.dependent, self.winners[self.key_of(rows)])
        own = self.dependent.written(rows).to_pylist()
        return cpdist(own, usual, scorer=OSA.normalized_distance, dtype=np.float64)

    def is_rule(self) -> bool:
        """Whether the exceptions are few and scattered, as errors are and real differences not."""
        is_large, shared = self.sizes >= QUORUM, self.sizes[self.sizes > 1].sum()
        rows, winners = self.sizes[is_large].sum(), self.winners[is_large]
        if len(winners) < 3 or rows < 20 or len(self.dissenting) > 2 * _MOST_OUTVOTED * shared:
            return False
        by_value = totals(self._values, self._counts * is_large[self._keys])
        wrong = self._losers[is_large].sum()
        if np.count_nonzero(winners != by_value.argmax()) < (2 if wrong else 1):
            return False
        if wrong > min(_MOST_OUTVOTED * rows, _MOST_OF_CHANCE * (rows - by_value.max())):
            return False
        # A value that is usual for another key is more often a real exception than a new one is.
        swapped = np.count_nonzero(~self.is_novel(self.dissenting))
        if swapped > max(_MOST_SWAPPED * shared, min(3, 0.03 * shared)):
            return False
        if swapped and by_value.max() > 0.9 * rows:
            return False
        if 0 < swapped < 3 and self.key.is_amount and self.groups > 2 * len(set(winners.tolist())):
            return False  # two things can have the same size and yet be of different kinds
        return self._losers[self._is_mixed].sum() <= 0.3 * wrong and not self._is_threshold()

    @cached_property
    def _losers(self) -> Integers:
        """For each group, its exceptions other than typos of its usual value."""
        rows, column = self.dissenting, self.dependent
        if column.is_text and len(novel := rows[self.is_novel(rows)]):
            own = column.written(novel).to_pylist()
            usual = write_groups(column, self.winners[self.key_of(novel)])
            # A typo is one of many different ones, and a rare category keeps coming back.
            values, counts = np.unique(
                self.value_of(novel), return_inverse=True, return_counts=True
            )[1:]
            is_varied = len(counts) > 1 and counts.max() <= 0.7 * counts.sum()
            is_typo = (self.distances(novel) <= MOST_MISTYPED) & (is_varied | (counts[values] == 1))
            is_typo &= [not _differ_in_digits(a, b or "") for a, b in zip(own, usual, strict=True)]
            rows = np.setdiff1d(rows, novel[is_typo])
        return np.bincount(self.key_of(rows), minlength=len(self.sizes))

    @cached_property
    def _is_mixed(self) -> Mask:
        """The groups with more exceptions than the overall rate of them explains."""
        losers = self._losers
        rate = losers.sum() / max(self.sizes[self.sizes > 1].sum(), 1)
        return (losers > 1) & (pdtrc(np.maximum(losers - 1, 0), rate * self.sizes) < 1e-3)

    def _is_threshold(self) -> bool:
        """Whether the exceptions lie where an amount passes from one class into the next."""
        rows = self.dissenting
        if not len(rows) or not (self.key.is_amount or self.key.is_date):
            return False
        present = np.flatnonzero(self.sizes)
        at, values = present.searchsorted(self.key_of(rows)), self.value_of(rows)
        near = (self.winners[present[np.clip(at + n, 0, len(present) - 1)]] for n in (-2, -1, 1, 2))
        is_adjacent = np.any([each == values for each in near], axis=0)
        classes = len(np.unique(self.winners[present]))
        return bool(is_adjacent.mean() > 0.7) and 2 * classes < len(present)

    @cached_property
    def outvoted(self) -> Integers:
        """The rows that differ from a clear majority of their group."""
        keys = self.key_of(self.dissenting)
        if self.is_held:
            return self.dissenting
        is_clear = (self.votes >= QUORUM) & (self.votes > 0.7 * self.sizes) & ~self._is_mixed
        return self.dissenting[is_clear[keys]]

    def is_novel(self, rows: Integers) -> Mask:
        """Whether each row's value is the usual one for no key."""
        return ~np.isin(self.value_of(rows), self.winners[self.votes > 0])

    def proven(self, rows: Integers) -> list[str | None]:
        """The value that each row's group agrees on, where enough of its rows do."""
        keys, column = self.key_of(rows), self.dependent
        is_proven = (self.votes[keys] >= _PROOF) & (self.votes[keys] >= 0.79 * self.sizes[keys])
        is_proven &= ~self.key.is_suspect[rows] & ~self.key.is_missing[self.key.codes[rows]]
        return write_groups(column, np.where(is_proven, self.winners[keys], -1))
