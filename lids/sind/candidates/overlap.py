"""Find the pairs of columns that share values, and measure how, from their sketches."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ..arrays import EPSILON, SMOOTHING, Features, Floats, Indices, Mask, find, spans
from ..keys.uniqueness import NEARLY_UNIQUE
from ..schema import Column
from ..typos.integer_typos import sketch_hashes
from ..typos.typo_rates import Noise, sketch_of

# A dependent is judged by this many of its values, so the work does not grow with its table.
PROBES = 4096
# Values that very many columns hold, as small integers are, make the search stop sooner.
_MOST_HITS, _FEWEST_PROBES = 32_768, 32
_RANGE_PROBES, _RANGE_STEPS = 128, 1 << 14  # enough for a density to within a tenth
_ALWAYS_PROBED = 0.01  # a value that fills this share of the rows

# The rest were set by hand, so that no inclusion of the relational databases is lost at 10% typos.
LEAST_CONTAINMENT = 0.45  # of the real values
_LEAST_ROWS, _LEAST_WITH_THOSE = 0.6, 0.2  # or else of the rows, and then of the values
MOST_ROWS = 0.7  # enough for text within a key
_ROOM_FACTOR, _ROOM_MARGIN = 2, 3  # how many more values than its holder a column may have
_COMMON_ROWS, _PROMINENT = 4, 0.02  # more rows than typos give a value; the same, of the commonest
_MOST_ROWS_LOST = 9  # no value loses more rows than this to typos
_MAYBE_REAL, _LIKELY_REAL, _SURELY_REAL = 0.3, 0.9, 0.95


class SketchIndex:
    """From a hash to the columns that hold it. Columns go by their place in `columns`."""

    def __init__(self, columns: Sequence[Column], noises: Sequence[Noise]) -> None:
        self._columns, self._noises = columns, noises
        sketches = [sketch_of(column) for column in columns]
        hashes = np.concatenate([sketch.hashes for sketch in sketches]).astype(np.uint64)
        packed = np.sort(hashes << np.uint64(32) | np.arange(len(hashes), dtype=np.uint64))
        self._hashes = (packed >> np.uint64(32)).astype(np.uint32)
        sizes = [len(sketch.hashes) for sketch in sketches]
        owners = np.repeat(np.arange(len(columns), dtype=np.int32), sizes)
        self._owners = owners[packed.astype(np.uint32)]
        self._by_owner = owners.astype(np.uint64) << np.uint64(32) | hashes
        self._counts = np.concatenate([sketch.counts for sketch in sketches], dtype=np.float32)
        self._real = np.concatenate([noise.real for noise in noises], dtype=np.float32)
        self._limits = np.array([sketch.limit for sketch in sketches], np.uint32)
        self.real_distinct = np.array(
            [
                column.distinct * (noise.real.mean() if len(noise.real) else 1)
                for column, noise in zip(columns, noises, strict=True)
            ]
        )
        self._rates = np.array([noise.rate for noise in noises], np.float32)
        self._distinct = np.array([column.distinct for column in columns])
        self._is_key = np.array([column.uniqueness >= NEARLY_UNIQUE for column in columns])

    def containing(self, dependent: int) -> tuple[Floats, Mask, Mask]:
        """Return the share of a column's rows that each other holds, and which hold its values.

        Also return those that might, as where the sketches are too thin to show any.
        """
        hashes, counts, real = self._probes(dependent)
        starts = self._hashes.searchsorted(hashes)
        sizes = self._hashes.searchsorted(hashes, "right") - starts
        kept = max(np.count_nonzero(np.cumsum(sizes) <= _MOST_HITS), _FEWEST_PROBES)
        hashes, counts, real, sizes = (each[:kept] for each in (hashes, counts, real, sizes))
        owners = self._owners[spans(starts[:kept], sizes)].astype(np.intp)
        visible = hashes.searchsorted(self._limits, "right")

        def share(weights: Floats) -> Floats:
            held = np.bincount(owners, weights.astype(float).repeat(sizes), len(self._columns))
            return held / np.maximum(np.append([0], np.cumsum(weights))[visible], EPSILON)

        by_rows, by_values = share(counts), share(real)
        has_room = self.real_distinct[dependent] <= _ROOM_FACTOR * self._distinct + _ROOM_MARGIN
        has_room[dependent] = False
        # One typo in a key costs all the rows that refer to it, so either share will do.
        holds = (by_values >= LEAST_CONTAINMENT) | (
            (by_rows >= _LEAST_ROWS) & (by_values > _LEAST_WITH_THOSE)
        )
        # In a long column the typos outnumber the real values, but they fill few of its rows.
        is_parent = (by_rows >= MOST_ROWS) & self._is_key
        is_parent[dependent] = False
        is_found = (has_room & holds) | (is_parent & self._columns[dependent].is_text)
        is_unseen = has_room & (visible == 0)
        return np.where(is_unseen, 1, by_rows), is_found, (is_unseen | is_parent) & ~is_found

    def compare(self, dependent: int, referenced: Indices) -> Features:
        """Measure one column against several. Each matrix has a row for each of those."""
        hashes, counts, real = self._probes(dependent)
        there, real_there = self._gather(hashes, referenced)
        visible = hashes <= self._limits[referenced, None]
        held = there > 0
        visible |= held  # a common value is known beyond the limit
        lacked = visible & ~held

        def share(weights: Floats, part: Floats = held) -> Floats:
            weights = weights.astype(np.float32)
            whole = visible @ weights
            return np.where(whole > 0, (part @ weights) / np.maximum(whole, EPSILON), 1)

        rows = np.maximum(visible @ counts, 1)
        commonest = (lacked * counts).max(axis=1, initial=0)
        doubt = visible * real * (1 - real_there)
        # The typos in a column are spread like its rows, so a lacked value stands out by its count.
        stands_out = counts > 1 + _PROMINENT * counts.max(initial=0)
        real_held = share(real) * self.real_distinct[dependent]
        is_shared = self._noises[dependent].is_shared[self._chosen(dependent)]
        # A referenced value is lost when each of its few rows is mistyped.
        rates = self._rates[referenced, None]
        lost = (
            (held * real_there * rates ** np.clip(there, 1, _MOST_ROWS_LOST))
            @ real
            / (1 - rates[:, 0])
        )
        lacked_real, spread = lacked @ real, np.sqrt(lost + SMOOTHING)
        return {
            "row_containment": share(counts),
            "value_containment": share(np.ones(len(counts))),
            "real_containment": share(real),
            "real_in_real": share(real, real_there),
            "single_containment": share(counts == 1),
            "repeated_containment": share(counts > 1),
            "common_containment": share(counts > _COMMON_ROWS),
            "prominent_containment": share(stands_out),
            "held_once_share": share(real, there == 1),
            "compared_values": visible.sum(axis=1),
            "lacked_rows": lacked @ counts,
            "lacked_values": lacked.sum(axis=1),
            "lacked_repeated": (lacked & (counts > 1)).sum(axis=1),
            "lacked_real": lacked_real,
            "lacked_shared": (lacked & is_shared).sum(axis=1),
            "expected_lost": lost,
            "excess_values": (lacked_real - lost) / spread,
            "excess_doubt": (doubt.sum(axis=1) - lost) / spread,
            "excess_sure": ((lacked & (real > _LIKELY_REAL)).sum(axis=1) - lost) / spread,
            "doubt_by_rows": (doubt * counts).max(axis=1, initial=0),
            "lacked_surely_real": (lacked & (real > _SURELY_REAL)).sum(axis=1),
            "doubt_sum": doubt.sum(axis=1),
            "doubt_max": doubt.max(axis=1, initial=0),
            "commonest_lacked": commonest,
            "commonest_lacked_share": commonest / rows,
            "commonest_lacked_ratio": commonest / counts.max(initial=1),
            "coverage": share(np.ones(len(counts)))
            * self._distinct[dependent]
            / np.maximum(self._distinct[referenced], 1),
            "real_coverage": real_held / np.maximum(self.real_distinct[referenced], 1),
            "range_density": self._range_density(dependent, referenced),
        }

    def _range_density(self, dependent: int, referenced: Indices) -> Floats:
        """The share of all integers in the dependent's range that each other column holds."""
        if not (span := self._noises[dependent].span):
            return np.full(len(referenced), -1.0)
        integers = (
            np.linspace(*span, min(span[1] - span[0] + 1, _RANGE_STEPS)).round().astype(np.int64)
        )
        hashes = np.sort(sketch_hashes(integers))[:_RANGE_PROBES]
        _, real_there = self._gather(hashes, referenced)
        visible = hashes.searchsorted(self._limits[referenced], "right")
        return np.where(
            visible > 0, (real_there > _MAYBE_REAL).sum(axis=1) / np.maximum(visible, 1), 1
        )

    def _probes(self, column: int) -> tuple[NDArray[np.uint32], Floats, Floats]:
        """Return some of a column's hashes, with their rows and their chances of being real."""
        sketch, chosen = self._columns[column].sketch, self._chosen(column)
        counts, real = sketch.counts[chosen], self._noises[column].real[chosen]
        return sketch.hashes[chosen], counts.astype(np.float32), real.astype(np.float32)

    def _chosen(self, column: int) -> Indices:
        counts = self._columns[column].sketch.counts
        return np.flatnonzero(
            (np.arange(len(counts)) < PROBES) | (counts > _ALWAYS_PROBED * counts.sum())
        )

    def _gather(self, hashes: NDArray[np.uint32], columns: Indices) -> tuple[Floats, Floats]:
        """Return how often each column holds each hash, and how likely it is real there."""
        places = find(self._by_owner, columns.astype(np.uint64)[:, None] << np.uint64(32) | hashes)
        return self._counts[places] * (places >= 0), self._real[places] * (places >= 0)
