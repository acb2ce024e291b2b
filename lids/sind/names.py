"""What the names of two columns and of their tables say about a reference between them."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from rapidfuzz import fuzz, process
from rapidfuzz.distance import Levenshtein, Postfix

from ..profiler.encoders.splitting import split_words
from .arrays import Features, Floats, Indices
from .catalogue import Column

_KEY_WORDS = {"id", "key", "code", "no", "nr", "num", "number", "ref", "pk", "fk", "sk", "uuid"}
_PLURAL = re.compile(r"(?<=...)(ies|(?<=ss)es|(?<!s)s|y)$")


def squash(name: str) -> str:
    """Spell a name without case, separators or plurals, so `OrderItems` is `order_item`."""
    return "".join(_PLURAL.sub("", word) for word in split_words(name)) or name


def sounds_like_key(name: str) -> bool:
    words = [word for word in split_words(name) if not word.isdigit()] or [""]
    return bool({words[0], words[-1]} & _KEY_WORDS) or words[-1].endswith(("id", "key", "code"))


def _subject(name: str) -> str:
    """What a name is about: `customer` for both `c_customer_sk` and `CustomerID`."""
    words = [word for word in split_words(name) if not word.isdigit() and word not in _KEY_WORDS]
    if len(words) > 1 and len(words[0]) <= 2:
        words = words[1:]
    return re.sub(r"(?<=...)(id|key|code)$", "", squash(" ".join(words)))


class Names:
    """Columns go by their place in `columns`."""

    def __init__(self, columns: Sequence[Column]) -> None:
        def each(spell: Callable[[Column], str]) -> Any:
            return np.array([spell(column) for column in columns], object)

        self._given = each(lambda column: column.name)
        self._own = each(lambda column: squash(column.name))
        self._subject = each(lambda column: _subject(column.name))
        self._table = each(lambda column: squash(column.table.stem))
        self.is_keylike = np.array([sounds_like_key(column.name) for column in columns])
        is_bare = self._subject == ""  # such as `id`, which says nothing without its table
        self._topic = np.where(is_bare, self._table, self._subject)
        self.like_table = _similar(self._topic, self._table, fuzz.ratio)
        uses = Counter(self._own)
        self._uses = np.array([uses[name] for name in self._own])
        self._is_bare = is_bare

    def affinity(self, dependent: Indices, referenced: Indices) -> Floats:
        """From 0 to 1: how plainly the dependent is named after the other column, or its table."""
        topic = self._topic[dependent]
        return np.maximum(
            _similar(topic, self._topic[referenced], fuzz.ratio),
            _similar(topic, self._table[referenced], fuzz.ratio),
        )

    def compare(self, dependent: Indices, referenced: Indices) -> Features:
        own, other = self._own[dependent], self._own[referenced]
        topic, table = self._topic[dependent], self._table[referenced]
        given = self._given[dependent], self._given[referenced]
        shorter = np.minimum(_lengths(own), _lengths(other))
        return {
            "name_distance": process.cpdist(*given, scorer=Levenshtein.normalized_distance),
            "name_affinity": self.affinity(dependent, referenced),
            "name_ending": process.cpdist(own, other, scorer=Postfix.similarity) / shorter,
            "topic_within": _similar(topic, self._topic[referenced], fuzz.partial_ratio),
            "named_after_table": _similar(topic, table, fuzz.ratio),
            "table_within_name": _similar(topic, table, fuzz.partial_ratio),
            "table_within_table": _similar(self._table[dependent], table, fuzz.partial_ratio),
            "table_name_excess": _lengths(self._table[dependent]) - _lengths(table),
            "dependent_like_table": self.like_table[dependent],
            "referenced_like_table": self.like_table[referenced],
            "dependent_keylike": self.is_keylike[dependent],
            "dependent_bare": self._is_bare[dependent],
            "dependent_name_uses": self._uses[dependent],
        }


def _similar(these: Any, those: Any, scorer: Callable[..., float]) -> Floats:
    return process.cpdist(these, those, scorer=scorer) / 100


def _lengths(names: Any) -> Indices:
    return np.fromiter(map(len, names), int, len(names)).clip(1)
