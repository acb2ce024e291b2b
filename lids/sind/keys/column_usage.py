"""What each column is to its table and to the others: an id, a link, a measurement."""

from collections import defaultdict

import numpy as np

from ..arrays import Floats, Mask, group_max, max_by
from ..candidates.features import Candidates
from ..candidates.kinds import Kind
from ..candidates.name_parts import sounds_like_ordinal, sounds_like_time
from ..candidates.shortlist import PLAINLY_NAMED
from ..evidence import Evidence
from ..schema import Column
from ..typos.typo_rates import NOISY
from .context import LIKELY
from .foreign_features import ForeignOptions, describe_columns
from .uniqueness import NEARLY_UNIQUE

# Set by hand on the relational databases.
_ITS_VERY_NAME = 0.95  # on the scale of `names_table`
_ECHO_AFFINITY, _ECHO_CONTAINMENT = 0.85, 0.75


class ColumnUsage:
    """Arrays go by the numbers of columns. `scores` rate the evidence's foreign options."""

    def __init__(self, evidence: Evidence, scores: Floats) -> None:
        columns, candidates = evidence.schema.columns, evidence.candidates
        names, own = candidates.names, candidates.own
        self.kind, self.rate = own["kind"], own["typo_rate"].copy()
        real = [
            (noise.real > LIKELY).sum() / max(len(noise.real), 1) for noise in candidates.noises
        ]
        self.distinct = np.maximum(real * own["distinct"], 1)  # without the typos
        self.is_keylike, self.like_table, self.is_bare = (
            names.is_keylike,
            names.like_table,
            names.is_bare,
        )
        self.described = describe_columns(candidates, columns)
        self.referenced, self.dependents, self.refers = np.zeros((3, len(columns)))
        if len(evidence.foreign):
            self._add_links(evidence.foreign, scores, is_noisy=candidates.typo_rate >= NOISY)
        is_varied, is_referenced = own["uniqueness"] >= NEARLY_UNIQUE, self.referenced > LIKELY
        self.is_row_number = own["is_row_number"] & ~is_referenced
        self.is_id = self.is_keylike & (self.like_table > _ITS_VERY_NAME) & is_varied
        self.is_link = (self.refers > LIKELY) & ~self.is_id
        self.is_owned = (self.like_table > PLAINLY_NAMED) | is_referenced
        self.is_measure = (
            self._find_measures(columns, candidates) & ~self.is_keylike & ~self.is_link
        )
        self.is_measure &= ~is_referenced | (self.kind == Kind.FRACTION)
        self.echoed_in = _find_echoes(candidates)

    def _add_links(self, options: ForeignOptions, scores: Floats, *, is_noisy: bool) -> None:
        each, dependent, size = options.features, options.dependent, len(self.kind)
        won = scores * (scores == group_max(scores, dependent)) * (each["same_table"] == 0)
        self.referenced = max_by(won, options.referenced, size)
        np.add.at(self.dependents, options.referenced, won * (won > LIKELY))
        self.refers = max_by(won, dependent, size)
        # Where only some columns have typos, those in a reference show as rows without a parent.
        if not is_noisy:
            orphans = max_by((1 - each["row_containment"]) * (won > LIKELY), dependent, size)
            self.rate = np.maximum(self.rate, orphans)

    def _find_measures(self, columns: list[Column], candidates: Candidates) -> Mask:
        """Numbers that neither count the rows nor are named like a part of a key."""
        own = candidates.own
        is_counter = (own["uniqueness"] >= NEARLY_UNIQUE) & (own["is_run"] | own["is_first"])
        is_counter &= ~candidates.names.is_quantity
        is_plain = [
            c.is_number and not (sounds_like_time(c.name) or sounds_like_ordinal(c.name))
            for c in columns
        ]
        return (self.kind == Kind.FRACTION) | (is_plain & ~is_counter)


def _find_echoes(candidates: Candidates) -> defaultdict[int, set[int]]:
    """Return for each column the other tables that have its name and its values."""
    echoed_in, each = defaultdict[int, set[int]](set), candidates.features
    if len(candidates):
        is_echo = (each["name_affinity"] > _ECHO_AFFINITY) & (each["same_table"] == 0)
        for pair in np.flatnonzero(is_echo & (each["containment"] > _ECHO_CONTAINMENT)):
            echoed_in[candidates.referenced[pair]].add(
                candidates.table_of[candidates.dependent[pair]]
            )
    return echoed_in
