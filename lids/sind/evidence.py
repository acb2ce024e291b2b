"""All that is known of a database before any model has a say, gathered as it is asked for."""

from functools import cached_property

from .arrays import Features, Indices, from_records, take
from .candidates import Candidates, find_candidates
from .catalogue import Catalogue, Column
from .contents import LEADING_ROWS, Contents
from .primary import PrimaryOptions, key_parts, primary_options
from .verification import WHOLE, Check, verify


class Evidence:
    def __init__(self, catalogue: Catalogue) -> None:
        self.catalogue = catalogue
        self.candidates: Candidates = find_candidates(catalogue)
        self.contents = Contents()
        self.checks: dict[int, Check] = {}  # by candidate

    def ends(self, pair: int) -> tuple[Column, Column]:
        columns, candidates = self.catalogue.columns, self.candidates
        return columns[candidates.dependent[pair]], columns[candidates.referenced[pair]]

    def verify(self, pairs: Indices) -> Features:
        """Check these candidates against the values, and return all of their features."""
        candidates = self.candidates
        if len(pairs):
            self.checks |= dict.fromkeys(pairs[candidates.is_proven()[pairs]].tolist(), WHOLE)
        ends = {pair: self.ends(pair) for pair in pairs.tolist() if pair not in self.checks}
        ordered = [
            column for own in self.catalogue.columns_of.values() for column in key_parts(own)
        ]
        for pair in pairs[candidates.could_refer_to_itself()[pairs]].tolist():
            ordered += [column for column in self.ends(pair) if column.total <= LEADING_ROWS]
        self.contents.load(
            values=(column for both in ends.values() for column in both), rows=ordered
        )
        for pair, both in ends.items():
            self.checks[pair] = verify(*both, self.contents, candidates.noises)
        checked = from_records([self.checks[pair].features for pair in pairs.tolist()])
        return checked and take(candidates.features, pairs) | checked

    @cached_property
    def primary(self) -> PrimaryOptions:
        return primary_options(self.catalogue, self.candidates, self.contents)
