"""Choose the primary and foreign keys of a database together."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np
from msgspec.structs import replace

from ...tables.roles import Role
from ..arrays import Features, Floats
from ..candidates.overlap import LEAST_CONTAINMENT
from ..contents import LEADING_ROWS, SEARCHED_ROWS
from ..evidence import Evidence
from ..findings import Key
from ..models import Models
from ..schema import Column
from .column_usage import ColumnUsage
from .composite import composite_options
from .context import describe_context
from .copies import find_copies
from .foreign import choose_foreign, without_copies
from .primary import PrimaryOptions, choose_primary, key_parts, primary_options
from .probabilities import foreign_probabilities
from .row_checks import RowChecks
from .siblings import doubt_siblings

# Set by hand on the relational databases.
_NEGLIGIBLE = 0.02  # a score too low to be chosen, or to be level with one that is
_MOST_MATCH = 0.5  # of the rows; whatever the names say, the values must agree
_IDENTIFIES = 0.9  # the share of rows that differ in a part which stands for a whole key
# On those and the development databases, 4 of 23 keys that scored from 0.5 to this were right.
_LEAST_LISTED = 0.6


class KeySearch:
    """`first_scores` rate each of the evidence's foreign options by its own two columns."""

    def __init__(self, evidence: Evidence, first_scores: Floats, *, verified: bool) -> None:
        self.evidence, self.first_scores = evidence, first_scores
        self._contents = evidence.contents if verified else None
        self._usage = ColumnUsage(evidence, first_scores)
        self.checks = RowChecks(evidence.foreign, first_scores, evidence.schema.columns)

    def needed_rows(self) -> Iterator[tuple[Column, int]]:
        """Yield the columns that will be needed row by row, and how far, for one pass to read."""
        for own in self.evidence.schema.columns_of.values():
            for part in key_parts(own, self._usage):
                # Free text is slow to hash, and is read again should it be part of a key after all.
                yield part, SEARCHED_ROWS if part.role == Role.TEXT else LEADING_ROWS
        yield from ((column, LEADING_ROWS) for column in self.checks.needed_columns())

    @cached_property
    def primary(self) -> PrimaryOptions:
        return primary_options(self.evidence.schema, self._usage, self._contents)

    @cached_property
    def row_features(self) -> Features:
        return self.checks.features(self._contents)

    def foreign_features(self, primary_scores: Floats) -> Features:
        options = self.evidence.foreign
        if not len(options):
            return {}
        parts = self.primary.by_column(primary_scores)
        context = describe_context(options, self.first_scores, parts)
        return options.features | self.row_features | context

    def find_keys(self, models: Models, exact: Floats) -> list[Key]:
        """`exact` is each candidate's share of matching rows."""
        evidence, contents = self.evidence, self._contents
        schema, options = evidence.schema, evidence.foreign
        rated = self.primary.normalised(models.primary.score(self.primary.features))
        primary = choose_primary(schema, self.primary, rated, contents)
        features = self.foreign_features(rated)
        scores = foreign_probabilities(
            models.foreign.score(features),
            features,
            options.dependent,
            evidence.is_joined[options.pairs],
        )
        foreign = self._single_keys(scores, exact[options.pairs])
        if contents:
            wide = composite_options(schema, evidence.candidates, primary, contents)
            rated = models.composite.score(wide.in_context(options, self.first_scores)).tolist()
            scored = [replace(k, score=score) for k, score in zip(wide.keys, rated, strict=True)]
            foreign += doubt_siblings(scored, wide.features, choose_foreign(foreign + scored))
        foreign = self._one_for_each_role(
            [*filter(self._is_listed, choose_foreign(foreign))], primary
        )
        return (_completed(primary, foreign, evidence) if contents else primary) + foreign

    def _is_listed(self, key: Key) -> bool:
        """A table that refers to itself has had to form a tree as well."""
        own, other = (self.evidence.schema.columns[n[0]] for n in (key.columns, key.referenced))
        return key.score >= _LEAST_LISTED or bool(key.alternatives) or own.table == other.table

    def _single_keys(self, scores: Floats, exact: Floats) -> list[Key]:
        options = self.evidence.foreign
        if not len(options):
            return []
        is_held = (exact > 0) & (options.features["containment"] >= LEAST_CONTAINMENT)
        kept = ((exact >= _MOST_MATCH) | is_held) & (scores >= _NEGLIGIBLE)
        facts = (
            each[kept].tolist() for each in (options.dependent, options.referenced, scores, exact)
        )
        return [Key((own,), (other,), *rest) for own, other, *rest in zip(*facts, strict=True)]

    def _one_for_each_role(self, foreign: list[Key], primary: list[Key]) -> list[Key]:
        """Of a parent's id, code and name, prefer its primary key, and then the most unique."""
        columns, ids = self.evidence.schema.columns, {key.columns for key in primary}
        foreign = find_copies(
            self.evidence, foreign, self.first_scores, verified=bool(self._contents)
        )
        foreign.sort(
            key=lambda key: (key.referenced not in ids, -columns[key.referenced[0]].uniqueness)
        )
        return without_copies(foreign)


def _completed(primary: Sequence[Key], foreign: Sequence[Key], evidence: Evidence) -> list[Key]:
    """A key that tells rows apart by their parent takes in the whole reference to it.

    A city's name may do so far, but the city is known by its province too.
    """
    columns, referenced = evidence.schema.columns, {frozenset(key.referenced) for key in foreign}
    leaving = defaultdict[str, list[Key]](list)
    for key in foreign:
        if not any(columns[number].missing for number in key.columns):
            leaving[columns[key.columns[0]].table.iri].append(key)

    def complete(key: Key) -> Key:
        own = set(key.columns)
        for other in leaving[columns[key.columns[0]].table.iri]:
            held = [columns[b] for a, b in other.pairs if a in key.columns]
            if 0 < len(held) < len(other.columns):
                rows = evidence.contents.rows(held)
                if len(np.unique(rows)) >= _IDENTIFIES * len(rows):
                    own.update(other.columns)
        return replace(key, columns=tuple(sorted(own)))

    return [key if frozenset(key.columns) in referenced else complete(key) for key in primary]
