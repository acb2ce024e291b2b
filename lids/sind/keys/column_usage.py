"""What each column is to its table and to the others: an id, a link, a measurement."""

from collections import defaultdict

import numpy as np

from ..candidates.features import Candidates, kind_of
from ..candidates.names import Names, sounds_like_ordinal, sounds_like_quantity, sounds_like_time
from ..schema import Column, Schema, Table
from ..typos.typo_rates import NOISY
from .uniqueness import NEARLY_UNIQUE


class Roles:
    """Arrays go by the numbers of columns."""

    def __init__(self, schema: Schema, candidates: Candidates) -> None:
        columns = schema.columns
        self.referenced, self.dependents, self.rate = np.zeros((3, len(columns)))
        self.is_link = np.zeros(len(columns), bool)
        self.rate[list(candidates.noises)] = [noise.rate for noise in candidates.noises.values()]
        self.distinct = np.ones(len(columns))  # without the typos
        for number, noise in candidates.noises.items():
            share = (noise.real > 0.5).sum() / max(len(noise.real), 1)
            self.distinct[number] = max(share * columns[number].distinct, 1)
        self.kind = np.array([kind_of(column) for column in columns])
        names = Names(columns)
        self.is_keylike, self.like_table = names.is_keylike, names.like_table
        self.is_owned = self.like_table > 0.7
        is_varied = np.array([column.uniqueness >= NEARLY_UNIQUE for column in columns])
        self.is_id = self.is_keylike & (self.like_table > 0.95) & is_varied
        self.is_measure = np.array([_is_measure(column) for column in columns]) & ~self.is_keylike
        self.echoed_in = defaultdict[int, set[Table]](set)  # tables with its name and its values
        if len(candidates):
            self._add_links(columns, candidates)

    def _add_links(self, columns: list[Column], candidates: Candidates) -> None:
        each = candidates.features
        dependent, referenced = candidates.dependent, candidates.referenced
        strength = each["reference"] * (each["same_table"] == 0)
        np.maximum.at(self.referenced, referenced, strength)
        np.add.at(self.dependents, referenced, strength * (strength > 0.5))
        self.is_link[dependent[strength > 0.5]] = True
        self.is_link &= ~self.is_id
        # Where only some columns have typos, those in a reference show as rows without a parent.
        if candidates.typo_rate < NOISY:
            is_best = (strength > 0.5) & (each["is_best"] > 0)
            np.maximum.at(self.rate, dependent[is_best], 1 - each["row_containment"][is_best])
        self.is_measure &= ~self.is_link & ((self.referenced < 0.7) | (self.kind == 1))
        self.is_owned |= self.referenced > 0.7
        is_echo = (each["name_affinity"] > 0.85) & (each["same_table"] == 0)
        is_echo &= each["containment"] > 0.75
        for pair in np.flatnonzero(is_echo):
            self.echoed_in[int(referenced[pair])].add(columns[dependent[pair]].table)


def _is_measure(column: Column) -> bool:
    """A number that neither counts the rows nor is named like a part of a key."""
    is_counter = column.uniqueness >= NEARLY_UNIQUE and (column.is_run or column.position == 0)
    is_named = sounds_like_time(column.name) or sounds_like_ordinal(column.name)
    is_counter &= not sounds_like_quantity(column.name)
    return kind_of(column) == 1 or (column.is_number and not is_counter and not is_named)
