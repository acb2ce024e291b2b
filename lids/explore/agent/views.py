"""The views that steps lead to, with their statistics. Each is computed once."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ..dependence import (
    CLASSES,
    association,
    cells_of,
    coarse,
    cross_count,
    divergence,
    entropy,
    is_restatement,
    totals,
)
from ..findings.measures import Measure
from ..subject import Subject
from ..variables import RARE, Floats, Ints, Mask
from .terms import passing, terms_of

COUNT = "count"
AGGREGATES = (COUNT, "sum", "mean", "median", "min", "max")
# A term is picked by its frequency: over 1/2 of the rows, 1/4 to 1/2, and so on down. Bin 0 holds
# the one term under which the focus differs most.
TERM_BINS = 8


class Filter(NamedTuple):
    column: int
    operator: str
    term: Any


class Group(NamedTuple):
    column: int
    aggregate: str = COUNT
    of: int | None = None


@dataclass(eq=False)
class Selection:
    """Some of the sampled rows. The arrays have one entry for each column."""

    rows: Ints
    counts: Floats  # [columns, levels]
    distinct: Ints
    entropy: Floats
    association: Floats  # with the focus
    shift: Floats  # from the whole table
    standout: Floats  # the z of the focus in the column's most unusual value or end; - for the low
    reach: float  # the largest z, against the whole table, that one more filter would give
    terms: dict[tuple[int, str], tuple[Ints, Floats, int]] = field(default_factory=dict)

    @cached_property
    def identity(self) -> tuple[int, float]:
        """Rows that look alike are the same to a reader, whichever they are."""
        return len(self.rows), round(float(self.entropy.sum()), 4)


@dataclass(eq=False)
class TableView:
    selection: Selection
    parent: "TableView | None" = None
    move: Filter | Group | None = None
    filters: tuple[Filter, ...] = ()
    groups: tuple[Group, ...] = ()
    sizes: Ints = field(default_factory=lambda: np.zeros(0, int))  # of its groups
    children: dict[Filter | Group, "TableView"] = field(default_factory=dict)

    @cached_property
    def keys(self) -> tuple[int, ...]:
        return tuple(group.column for group in self.groups)

    @cached_property
    def identity(self) -> tuple[object, ...]:
        return self.selection.identity, frozenset(self.keys)


class Views:
    def __init__(self, subject: Subject, *, follows_mean: bool = False) -> None:
        self.columns = subject.seen
        self.focus = len(subject.focus)
        self.size = len(self.columns[0].codes)
        self.scale = len(subject.source.frame) / self.size
        self._cells = cells_of(self.columns)
        self._classes = [coarse(column, CLASSES) for column in self.columns[: self.focus]]
        self._class_masks = np.eye(CLASSES, dtype=np.float32)[self._classes[0]]
        self._follows_mean = follows_mean
        first = self.columns[0]
        self._scores = Measure(first, None if first.is_ordered else first.notable_level).standard
        self._is_ordered = np.array([column.is_ordered for column in self.columns])
        self._terms: dict[tuple[int, str], tuple[list[Any], Mask]] = {}
        self.selections: dict[bytes, Selection] = {}
        self.likeness = self._find_likeness()
        self.root = TableView(self._select(np.arange(self.size, dtype=np.int32), None))

    def child(self, view: TableView, move: Filter | Group) -> TableView:
        if move not in view.children:
            selection, filters, groups = view.selection, view.filters, view.groups
            if isinstance(move, Group):
                groups = (*groups, move)
            else:
                terms, masks = self.terms(move.column, move.operator)
                kept = masks[terms.index(move.term)][selection.rows] ^ (move.operator == "!=")
                selection = self._select(selection.rows[kept], self.root.selection)
                filters = (*filters, move)
            sizes = self._group_sizes(selection.rows, groups)
            view.children[move] = TableView(selection, view, move, filters, groups, sizes)
        return view.children[move]

    def terms(self, column: int, operator: str) -> tuple[list[Any], Mask]:
        key = column, "==" if operator == "!=" else operator
        if key not in self._terms:
            terms = terms_of(self.columns[column], key[1])
            masks = [passing(self.columns[column], key[1], term) for term in terms]
            self._terms[key] = terms, np.array(masks, bool).reshape(len(terms), self.size)
        return self._terms[key]

    def draw_term(
        self, selection: Selection, column: int, operator: str, term_bin: int, chance: float
    ) -> Any:
        """Return a term from the nearest bin that has any, or None if no term divides the rows."""
        if (column, operator) not in selection.terms:
            selection.terms[column, operator] = self._bin_terms(selection, column, operator)
        bins, counts, standout = selection.terms[column, operator]
        if not counts.any():
            return None
        if term_bin:
            distances = np.where(counts > 0, np.abs(bins - term_bin), TERM_BINS)
            weights = np.cumsum(counts * (distances == distances.min()))
            standout = int(weights.searchsorted(chance * weights[-1], side="right"))
        return self.terms(column, operator)[0][standout]

    def _find_likeness(self) -> Floats:
        """Return how closely each pair of columns is tied. A tie to the focus is what is sought,
        so it counts only where a column merely restates it."""
        some = slice(None, None, self.size // 1024 + 1)
        likeness = np.eye(len(self.columns))
        for at, column in enumerate(self.columns):
            counts = cross_count(self._cells[some], coarse(column, CLASSES)[some])
            ties = association(counts) if at >= self.focus else 0.9 * is_restatement(counts)
            others = slice(max(at + 1, self.focus), None)
            likeness[at, others] = ties[others]
        return np.maximum(likeness, likeness.T)

    def _select(self, rows: Ints, whole: Selection | None) -> Selection:
        key = rows.tobytes()
        if key not in self.selections:
            cells, ties = self._cells[rows], np.zeros(len(self.columns), np.float32)
            for at, classes in enumerate(self._classes):
                crossed = cross_count(cells, classes[rows])
                with_this = association(crossed)
                with_this[at] = 0
                ties = np.maximum(ties, with_this)
            counts = crossed.sum(axis=0)
            self.selections[key] = Selection(
                np.frombuffer(key, np.int32),
                counts,
                (counts[:, 1:] > 0).sum(axis=1),
                entropy(counts[:, 1:]),
                ties,
                divergence(counts, whole.counts) if whole else np.zeros_like(ties),
                *self._standouts(cells, self._scores[rows], counts),
            )
        return self.selections[key]

    def _standouts(self, cells: Ints, scores: Floats, counts: Floats) -> tuple[Floats, float]:
        sums = totals(cells.ravel(), scores.repeat(cells.shape[1]), counts.size)
        sizes, sums = counts[:, 1:], sums.reshape(counts.shape)[:, 1:]
        # A filter keeps one value, or of an ordered column the lower or the upper end.
        kept = []
        for each in (sizes, sums):
            lower = np.where(self._is_ordered[:, None], each.cumsum(axis=1), each)
            upper = (each.sum(axis=1, keepdims=True) - lower) * self._is_ordered[:, None]
            kept.append(np.hstack([lower, upper]))
        sizes, sums = kept
        is_apt = (sizes >= RARE) & (sizes < len(scores))
        is_apt[0] = False
        far = np.abs(sums) / np.sqrt(np.maximum(sizes, 1)) * is_apt
        spread = np.sqrt(np.maximum(sizes * (1 - sizes / len(scores)), 1))
        apart = np.abs(sums - sizes * scores.mean()) / spread * is_apt
        is_low = self._is_ordered & (far.argmax(axis=1) < sizes.shape[1] // 2)
        return apart.max(axis=1) * np.where(is_low, -1, 1), float(far.max())

    def _group_sizes(self, rows: Ints, groups: tuple[Group, ...]) -> Ints:
        if not groups:
            return np.zeros(0, int)
        combined, is_filled = np.zeros(len(rows)), np.ones(len(rows), bool)
        for group in groups:
            column = self.columns[group.column]
            codes = column.codes[rows]
            combined, is_filled = combined * len(column.levels) + codes, is_filled & (codes >= 0)
        return np.unique(combined[is_filled], return_counts=True)[1]

    def _bin_terms(self, selection: Selection, column: int, name: str) -> tuple[Ints, Floats, int]:
        rows, classes = len(selection.rows), self._class_masks[selection.rows]
        masks = self.terms(column, name)[1][:, selection.rows].astype(np.float32)
        crossed = masks @ classes
        counts = crossed.sum(axis=1)
        kept = rows - counts if name == "!=" else counts
        counts = np.where((kept >= RARE) & (kept < rows) & (counts > 0), counts, 0)
        bins = np.minimum(1 + np.log2(rows / np.maximum(counts, 1)), TERM_BINS - 1).astype(int)
        expected = np.outer(counts, classes.sum(axis=0) / rows)
        surprise = ((crossed - expected) ** 2 / (expected + 1))[:, 1:].sum(axis=1)
        if self._follows_mean:
            surprise = (masks @ self._scores[selection.rows]) ** 2 / np.maximum(counts, 1)
        standout = np.where(counts > 0, surprise, -1).argmax() if len(counts) else 0
        return bins, counts, int(standout)
