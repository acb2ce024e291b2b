"""What the names of two columns and of their tables say about a reference between them."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from rapidfuzz import fuzz, process
from rapidfuzz.distance import Levenshtein, Postfix

from ...profiler.encoders import load_encoders
from ...tables.roles import KEY_WORDS, NUMBER_WORDS, TIME_WORDS
from ...tables.words import split_words
from ..arrays import Features, Floats, Indices
from ..schema import Column

_TABLE_WORDS = {
    "dim",
    "fact",
    "fct",
    "tbl",
    "table",
    "df",
    "raw",
    "stg",
    "data",
    "dataset",
    "export",
}
_ORDINALS = {"seq", "sequence", "line", "position", "pos", "index", "idx", "ordinal", "step"}
_QUANTITIES = {
    *("count", "cnt", "qty", "quantity", "amount", "total", "sum", "price", "cost", "size"),
    *("level", "rank", "rating", "score", "age", "length", "width", "height", "weight", "depth"),
    *("duration", "rate", "value", "percent", "estimate"),
}
_KEY_ENDING = re.compile(r"(?<=...)(id|key|code|num)$")
_PLURAL = re.compile(r"(?<=...)(ies|(?<=ss)es|(?<!s)s|y)$")


def squash(words: Sequence[str]) -> str:
    """Join words without their plurals, so that `OrderItems` is spelled as `order_item` is."""
    return "".join(_PLURAL.sub("", word) for word in words)


def sounds_like_key(name: str) -> bool:
    words = [word for word in split_words(name) if not word.isdigit()] or [""]
    return bool({words[0], words[-1]} & KEY_WORDS or _KEY_ENDING.search(words[-1]))


def sounds_like_ordinal(name: str) -> bool:
    """As `line_no` does, which numbers the rows that belong to one parent."""
    words = split_words(name)
    return not _ORDINALS.isdisjoint(words) or (words or [""])[-1] in NUMBER_WORDS


def sounds_like_quantity(name: str) -> bool:
    words = split_words(name) or [""]
    return words[-1] in _QUANTITIES | _ORDINALS or (
        words[0] in _QUANTITIES and not sounds_like_key(name)
    )


def sounds_like_time(name: str) -> bool:
    return not TIME_WORDS.isdisjoint(split_words(name))


def subject_words(name: str) -> list[str]:
    """What a name is about: `customer` for `c_customer_sk`, `CustomerID` and `customerid`."""
    words = [word for word in split_words(name) if not word.isdigit()]
    if len(words) > 1 and len(words[0]) <= 2 and words[0] not in KEY_WORDS:
        words = words[1:] if set(words[1:]) - KEY_WORDS else words
    return [_KEY_ENDING.sub("", word) for word in words if word not in KEY_WORDS]


@lru_cache(1 << 16)
def names_table(subject: str, table: str) -> float:
    """From 0 to 1: whether a subject is what a table lists, as `cust` is for `customers`."""
    words = split_words(table) or [table]
    whole, head = squash(words), squash(words[-1:])
    if len(subject) < 3:
        return float(subject == whole)
    alike = fuzz.ratio(subject, whole) / 100
    return max(
        alike * (alike > 0.8),
        0.9 * (len(words) == 1 and whole.startswith(subject)),
        0.85 * (len(whole) >= 3 and subject.endswith(whole)),
        0.8 * (len(head) >= 3 and head.startswith(subject)),
        0.5 * (len(whole) >= 3 and whole in subject),
        0.3 * (subject in whole),
    )


class Names:
    """Columns go by their place in `columns`."""

    def __init__(self, columns: Sequence[Column]) -> None:
        def each(spell: Callable[[Column], str]) -> Any:
            return np.array([spell(column) for column in columns], object)

        titles = _titles({column.table.stem for column in columns})
        self._given, self._stem = each(lambda c: c.name), each(lambda c: titles[c.table.stem])
        self._head = each(lambda column: squash(subject_words(column.name)[-1:]))
        self._own = each(lambda column: squash(split_words(column.name)) or column.name)
        self._table = each(lambda column: squash(split_words(titles[column.table.stem])))
        self._subject = each(lambda column: squash(subject_words(column.name)))
        self.is_keylike = np.array([sounds_like_key(column.name) for column in columns])
        self._is_quantity = np.array([sounds_like_quantity(column.name) for column in columns])
        self._is_bare = self._subject == ""  # such as `id`, which says nothing without its table
        self._topic = np.where(self._is_bare, self._table, self._subject)
        self.like_table = np.array(list(map(names_table, self._topic, self._stem)))
        # An `id` that repeats is no id of its own table.
        self._is_own_id = self._is_bare & np.array([c.uniqueness > 0.7 for c in columns])
        self.like_table[self._is_bare & ~self._is_own_id] = 0.3
        uses = Counter(self._own)
        self._uses = np.array([uses[name] for name in self._own])

    def affinity(self, dependent: Indices, referenced: Indices) -> Floats:
        """From 0 to 1: how plainly the dependent is named after the other column, or its table."""
        alike = _similar(self._subject[dependent], self._topic[referenced], fuzz.ratio)
        alike *= (alike > 0.75) & ~self._is_bare[dependent]  # any two names share some letters
        is_namesake = self._own[dependent] == self._own[referenced]
        return np.maximum.reduce([alike, self._after_table(dependent, referenced), is_namesake / 2])

    def compare(self, dependent: Indices, referenced: Indices) -> Features:
        own, other = self._own[dependent], self._own[referenced]
        subject, table = self._subject[dependent], self._table[referenced]
        given = self._given[dependent], self._given[referenced]
        shorter = np.minimum(_lengths(own), _lengths(other))
        return {
            "name_distance": process.cpdist(*given, scorer=Levenshtein.normalized_distance),
            "name_affinity": self.affinity(dependent, referenced),
            "name_ending": process.cpdist(own, other, scorer=Postfix.similarity) / shorter,
            "name_meaning": self._meaning(dependent, referenced),
            "topic_within": _within(subject, self._topic[referenced]),
            "named_after_table": self._after_table(dependent, referenced),
            "table_within_name": _within(subject, table),
            "table_within_table": _within(self._table[dependent], table),
            "table_name_excess": _lengths(self._table[dependent]) - _lengths(table),
            "dependent_like_table": self.like_table[dependent],
            "referenced_like_table": self.like_table[referenced],
            "dependent_keylike": self.is_keylike[dependent],
            "referenced_keylike": self.is_keylike[referenced],
            "dependent_quantity": self._is_quantity[dependent],
            "dependent_bare": self._is_own_id[dependent],
            "dependent_name_uses": self._uses[dependent],
        }

    def _after_table(self, dependent: Indices, referenced: Indices) -> Floats:
        whole, head = (
            np.fromiter(map(names_table, each[dependent], self._stem[referenced]), float)
            for each in (self._subject, self._head)
        )
        # A role may stand before the subject, as in `billing_addr_id`.
        return np.maximum(whole, 0.75 * (head >= 0.8) * self.is_keylike[dependent])

    def _meaning(self, dependent: Indices, referenced: Indices) -> Floats:
        """How near in meaning the dependent's subject is to the other table, as pilot to crew."""
        # The models were trained with the shipped word vectors, whichever built the graph.
        embed = load_encoders().embed_texts
        stems, stem_of = np.unique(self._stem, return_inverse=True)
        subjects = embed([" ".join(subject_words(name)) or name for name in self._given])
        cosines = subjects @ embed(stems.tolist()).T
        return cosines[dependent, stem_of[referenced]] * ~self._is_bare[dependent]


def _titles(stems: set[str]) -> dict[str, str]:
    """Drop from the names of tables what says nothing of them, as `shop_dim_` before most."""
    words = {stem: split_words(stem) for stem in stems}
    uses = Counter(word for each in words.values() for word in set(each))
    idle = _TABLE_WORDS | {word for word, count in uses.items() if count > max(0.7 * len(stems), 2)}
    return {
        stem: " ".join(w for w in each if w not in idle) or stem for stem, each in words.items()
    }


def _similar(these: Any, those: Any, scorer: Callable[..., float]) -> Floats:
    return process.cpdist(these, those, scorer=scorer) / 100


def _within(these: Any, those: Any) -> Floats:
    """How well the shorter of two names is found in the longer, if it is long enough to tell."""
    alike = _similar(these, those, fuzz.partial_ratio)
    return alike * (alike > 0.8) * (np.minimum(_lengths(these), _lengths(those)) >= 3)


def _lengths(names: Any) -> Indices:
    return np.fromiter(map(len, names), int, len(names)).clip(1)
