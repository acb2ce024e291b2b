"""All that is known of a database before any model has a say, gathered as it is asked for."""

from collections.abc import Iterable

import numpy as np

from .arrays import Features, Indices, from_records, take
from .candidates.features import Candidates
from .candidates.kinds import Kind
from .candidates.proofs import is_within, shows_common_keys
from .candidates.verification import WHOLE, Check, count_misses, verify
from .contents import Contents
from .keys.foreign_features import ForeignOptions
from .schema import Column, Schema
from .typos.typo_rates import NOISY

_NONE = np.zeros(0, int)


class Evidence:
    def __init__(self, schema: Schema) -> None:
        self.schema = schema
        self.candidates = Candidates(schema)
        self.foreign = ForeignOptions.from_candidates(self.candidates, schema.columns)
        self.is_joined = self.candidates.among(schema.joins)  # by a notebook, a script or a view
        self.contents = Contents()
        self.checks: dict[int, Check] = {}  # by candidate

    def ends(self, pair: int) -> tuple[Column, Column]:
        columns, candidates = self.schema.columns, self.candidates
        return columns[candidates.dependent[pair]], columns[candidates.referenced[pair]]

    def verify(
        self, pairs: Indices, roughly: Indices = _NONE, rows: Iterable[tuple[Column, int]] = ()
    ) -> Features:
        """Check candidates against the values, and return all features of `pairs`.

        The misses of those in `roughly` are counted, but not looked up. The same pass over the
        tables keeps the leading `rows` of some columns.
        """
        candidates, contents = self.candidates, self.contents
        if not len(candidates):
            return {}
        ends = {p: self.ends(p) for p in (*pairs.tolist(), *roughly.tolist())}
        each = candidates.features
        self.checks |= {
            pair: WHOLE
            for pair, both in ends.items()
            if not each["lacked_values"][pair] and is_within(*both)
        }
        ends = {pair: both for pair, both in ends.items() if pair not in self.checks}
        # Numbers that show no miss and no typo in the sketches need only be counted.
        is_doubtful = (each["lacked_values"] > 0) | (candidates.typo_rates() >= NOISY)
        is_doubtful |= each["dependent_kind"] == Kind.TEXT
        closely = set(pairs[is_doubtful[pairs]].tolist())
        counted = (both[:1] if shows_common_keys(*both) else both for both in ends.values())
        contents.load(
            tallies=(column for some in counted for column in some),
            values=(column for pair in closely & ends.keys() for column in ends[pair]),
            rows=rows,
        )
        for pair, both in ends.items():
            check = verify if pair in closely else count_misses
            self.checks[pair] = check(*both, contents, candidates.noises)
        checked = from_records([self.checks[pair].features for pair in pairs.tolist()])
        return checked and take(candidates.features, pairs) | checked
