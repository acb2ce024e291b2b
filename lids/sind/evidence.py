"""All that is known of a database before any model has a say, gathered as it is asked for."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from .arrays import Features, Indices, from_records, take
from .candidates.features import Candidates, find_candidates
from .candidates.verification import WHOLE, Check, count_misses, verify
from .contents import LEADING_ROWS, Contents
from .keys.column_usage import Roles
from .keys.primary import PrimaryOptions, key_parts, primary_options
from .schema import Column, Schema
from .typos.typo_rates import NOISY

_NONE = np.zeros(0, int)


class Evidence:
    def __init__(self, schema: Schema) -> None:
        self.schema = schema
        self.candidates: Candidates = find_candidates(schema)
        self.contents = Contents()
        self.checks: dict[int, Check] = {}  # by candidate

    def ends(self, pair: int) -> tuple[Column, Column]:
        columns, candidates = self.schema.columns, self.candidates
        return columns[candidates.dependent[pair]], columns[candidates.referenced[pair]]

    def verify(self, pairs: Indices, roughly: Indices = _NONE) -> Features:
        """Check candidates against the values, and return all features of `pairs`.

        The misses of those in `roughly` are counted, but not looked up.
        """
        candidates, contents = self.candidates, self.contents
        if not len(candidates):
            return {}
        self.checks |= dict.fromkeys(np.flatnonzero(candidates.is_proven()).tolist(), WHOLE)
        each = candidates.features
        # Numbers that show no miss and no typo in the sketches need only be counted.
        rate = np.maximum(each["dependent_typo_rate"], each["referenced_typo_rate"])
        is_doubtful = (each["lacked_values"] > 0) | (rate >= NOISY) | (each["dependent_kind"] == 3)
        closely = set(pairs[is_doubtful[pairs]].tolist())
        ends = {
            p: self.ends(p) for p in (*pairs.tolist(), *roughly.tolist()) if p not in self.checks
        }
        contents.load(
            tallies=(column for both in ends.values() for column in both),
            values=(column for pair in closely & ends.keys() for column in ends[pair]),
            rows=self._ordered_columns(),
        )
        for pair, both in ends.items():
            check = verify if pair in closely else count_misses
            self.checks[pair] = check(*both, contents, candidates.noises)
        checked = from_records([self.checks[pair].features for pair in pairs.tolist()])
        return checked and take(candidates.features, pairs) | checked

    def _ordered_columns(self) -> Iterator[Column]:
        """Yield the columns that the search for keys will need row by row."""
        for own in self.schema.columns_of.values():
            yield from key_parts(own, self.roles)
        for pair in np.flatnonzero(self.candidates.could_refer_to_itself()).tolist():
            yield from (column for column in self.ends(pair) if column.total <= LEADING_ROWS)

    @cached_property
    def roles(self) -> Roles:
        return Roles(self.schema, self.candidates)

    @cached_property
    def primary(self) -> PrimaryOptions:
        return primary_options(self.schema, self.roles, self.contents)
