"""Find tables by patterns in the names of their columns, as KGLiDS does."""

import re
from collections import defaultdict
from collections.abc import Sequence

from ..errors import LidsError
from ..tables.words import split_words
from .links.index import Index

Conditions = str | Sequence[str | Sequence[str]]


class NameSearch:
    def __init__(self, index: Index) -> None:
        self._index = index
        self._columns = defaultdict[str, list[int]](list)
        for column, name in enumerate(index.names):
            self._columns[name].append(column)
        # Patterns may be written for a name or for its label.
        self._texts = [(name, name) for name in self._columns]
        self._texts += [(" ".join(split_words(name)), name) for name in self._columns]

    def find(self, conditions: Conditions) -> dict[int, list[str]]:
        """Return the tables that meet every condition, each with the columns that matched."""
        met = [self._meeting(_listed(condition)) for condition in _listed(conditions)]
        tables = set.intersection(*(set(self._index.table_of[each].tolist()) for each in met))
        found = defaultdict(list)
        for column in sorted(set().union(*met)):
            if (table := int(self._index.table_of[column])) in tables:
                found[table].append(self._index.names[column])
        return found

    def _meeting(self, patterns: Conditions) -> list[int]:
        searches = [_compile(pattern).search for pattern in patterns]
        names = {name for search in searches for text, name in self._texts if search(text)}
        names |= self._columns.keys() & set(patterns)
        return [column for name in names for column in self._columns[name]]


def _listed(conditions: Conditions) -> Sequence[str | Sequence[str]]:
    if not conditions or not isinstance(conditions, Sequence):
        raise LidsError("Give conditions such as ['age', ['wage', 'salary']]: and, then or.")
    return [conditions] if isinstance(conditions, str) else conditions


def _compile(pattern: object) -> re.Pattern[str]:
    if not isinstance(pattern, str):
        raise LidsError(f"A pattern is text, and {pattern!r} is not.")
    try:
        return re.compile(pattern, re.IGNORECASE)
    except re.error:  # a name such as `size (cm` is meant as it stands
        return re.compile(re.escape(pattern), re.IGNORECASE)
