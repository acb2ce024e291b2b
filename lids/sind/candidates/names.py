"""What the names of two columns and of their tables say about a reference between them."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from typing import Any

import numpy as np
from rapidfuzz import fuzz, process
from rapidfuzz.distance import LCSseq, Levenshtein, Postfix

from ...profiler.encoders import load_encoders
from ...tables.words import split_words
from ..arrays import Features, Floats, Indices, number_groups
from ..keys.uniqueness import NEARLY_UNIQUE
from ..schema import Column
from .name_parts import (
    CACHED_NAMES,
    LEAST_LIKENESS,
    NAMES_A_TABLE,
    SHORTEST_STEM,
    Markers,
    is_plural,
    names_table,
    sounds_like_counter,
    sounds_like_quantity,
    squash,
    titles_of,
)

# Grades on the scale of `names_table`, of which only the order matters.
_AFTER_A_ROLE, _NAMESAKE, _REPEATED_ID = 0.75, 0.5, 0.3
_LEAST_SUBJECT_LIKENESS = 0.75  # subjects are short, so one letter in four may differ
_PAIRS_AT_ONCE = 4096  # their vectors then take a few megabytes


class Names:
    """Columns go by their place in `columns`."""

    def __init__(self, columns: Sequence[Column]) -> None:
        def each(describe: Callable[[Column], Any]) -> Any:
            return np.fromiter(map(describe, columns), object, len(columns))

        self._columns = columns
        titles = titles_of({column.table.stem for column in columns})
        markers = Markers(columns, titles)
        self._given, self._title = each(lambda c: c.name), each(lambda c: titles[c.table.stem])
        self._words = each(lambda column: tuple(markers.subject(column.name)))
        self._head = np.array([squash(words[-1:]) for words in self._words], object)
        self._subject = np.array([squash(words) for words in self._words], object)
        self._own = each(lambda column: squash(split_words(column.name)) or column.name)
        self._table = each(lambda column: squash(split_words(titles[column.table.stem])))
        self.is_keylike = np.array([markers.mark(column.name) for column in columns])
        self.is_quantity = np.array(list(map(sounds_like_quantity, self._given, self.is_keylike)))
        self.is_counter = np.array([sounds_like_counter(column.name) for column in columns])
        self.is_bare = self._subject == ""  # such as `id`, which says nothing without its table
        self._topic = np.where(self.is_bare, self._table, self._subject)
        self.like_table = np.array(list(map(names_table, self._topic, self._title)))
        # An `id` that repeats is no id of its own table.
        self._is_own_id = self.is_bare & np.array([c.uniqueness > NEARLY_UNIQUE for c in columns])
        self.like_table[self.is_bare & ~self._is_own_id] = _REPEATED_ID
        self.namesakes = number_groups(self._own)
        self.twins = number_groups(self._own, self._table)  # in tables of the same name too
        uses = Counter(self._own)
        self._uses = np.array([uses[name] for name in self._own])
        beginnings = [
            [name[:SHORTEST_STEM] for name in names] for names in (self._subject, self._table)
        ]
        endings = [squash(split_words(title)[-1:]) for title in self._title]
        forms = np.concatenate(
            [self._subject, self._head, self._table, self._topic, endings, *beginnings]
        )
        self._numbered = number_groups(forms).reshape(-1, len(columns))

    def rough_affinity(self, dependent: int, referenced: Indices) -> Floats:
        """From 0 to 1, by comparing numbers alone, for when there are very many to compare."""
        subject, head, _, _, _, beginning, _ = self._numbered[:, dependent]
        _, _, table, topic, table_head, _, table_beginning = self._numbered[:, referenced]
        is_namesake = self.namesakes[referenced] == self.namesakes[dependent]
        signs = [
            table == subject,
            topic == subject,
            table_head == head,
            table_beginning == beginning,
        ]
        return np.mean([*signs, is_namesake & ~self.is_bare[dependent]], axis=0)

    def affinity(self, dependent: Indices, referenced: Indices) -> Floats:
        """From 0 to 1: how plainly the dependent is named after the other column, or its table."""
        alike = _similar(self._subject[dependent], self._topic[referenced], fuzz.ratio)
        alike *= (alike > _LEAST_SUBJECT_LIKENESS) & ~self.is_bare[dependent]
        namesake = _NAMESAKE * (self.namesakes[dependent] == self.namesakes[referenced])
        return np.maximum.reduce([alike, self._after_table(dependent, referenced), namesake])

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
            "dependent_quantity": self.is_quantity[dependent],
            "dependent_bare": self._is_own_id[dependent],
            "dependent_name_uses": self._uses[dependent],
        }

    def compare_closely(self, dependent: Indices, referenced: Indices) -> Features:
        """Return what else bears on a foreign key."""
        subject, titles = self._subject[dependent], self._title[referenced]
        is_namesake = self.namesakes[dependent] == self.namesakes[referenced]
        tables = set(self._table)
        is_table = np.array([name in tables for name in self._subject])
        words = self._words[dependent], self._words[referenced], self._title[dependent], titles
        stray, unsaid = np.array(list(map(_leftover_words, *words))).reshape(-1, 2).T
        return {
            "same_name": is_namesake & ~self.is_bare[dependent] & ~self.is_counter[dependent],
            "same_subject": (subject == self._subject[referenced]) & ~self.is_bare[dependent],
            "abbreviates_table": np.fromiter(map(_abbreviates, subject, titles), bool),
            "referenced_abbreviates": np.fromiter(
                map(_abbreviates, self._subject[referenced], titles), bool
            ),
            "dependent_plural": np.array([is_plural(n.lower()) for n in self._given])[dependent],
            "stray_words": stray,
            "unsaid_words": unsaid,
            "names_another_table": is_table[dependent] & (subject != self._table[referenced]),
            "referenced_names_another": is_table[referenced]
            & (self._subject[referenced] != self._table[referenced]),
            "referenced_bare": self.is_bare[referenced],
            "same_title": self._table[dependent] == self._table[referenced],
            "table_likeness": self.table_likeness(dependent, referenced),
        }

    def _after_table(self, dependent: Indices, referenced: Indices) -> Floats:
        whole, head = (
            np.fromiter(map(names_table, each[dependent], self._title[referenced]), float)
            for each in (self._subject, self._head)
        )
        # A role may stand before the subject, as in `billing_addr_id`.
        after_a_role = _AFTER_A_ROLE * (head >= NAMES_A_TABLE) * self.is_keylike[dependent]
        return np.maximum(whole, after_a_role)

    def _meaning(self, dependent: Indices, referenced: Indices) -> Floats:
        """How near in meaning the dependent's subject is to the other table, as pilot to crew."""
        # The models were trained with the shipped word vectors, whichever built the graph.
        embed = load_encoders().embed_texts
        titles, title_of = np.unique(self._title, return_inverse=True)
        said = [
            " ".join(words) or name for words, name in zip(self._words, self._given, strict=True)
        ]
        cosines = row_products(embed(said), dependent, embed(titles.tolist()), title_of[referenced])
        return cosines * ~self.is_bare[dependent]

    def table_likeness(self, dependent: Indices, referenced: Indices) -> Floats:
        """The share of their columns' names that two tables have in common, as copies do."""
        headers = defaultdict[str, set[int]](set)
        for column, name in zip(self._columns, self.namesakes.tolist(), strict=True):
            headers[column.table.iri].add(name)

        @cache
        def likeness(this: str, that: str) -> float:
            return len(headers[this] & headers[that]) / len(headers[this] | headers[that])

        tables = np.array([column.table.iri for column in self._columns], object)
        return np.fromiter(map(likeness, tables[dependent], tables[referenced]), float)


def row_products(these: Floats, own: Indices, those: Floats, other: Indices) -> Floats:
    """Return the dot product of each pair of rows, without holding all the pairs at once."""
    chunks = np.array_split(np.arange(len(own)), 1 + len(own) // _PAIRS_AT_ONCE)
    return np.concatenate([np.einsum("ij,ij->i", these[own[c]], those[other[c]]) for c in chunks])


@lru_cache(CACHED_NAMES)
def _abbreviates(subject: str, title: str) -> bool:
    """As `dept`, `d` and `po` do `department` and `purchase order`."""
    whole = title.replace(" ", "")
    return subject[:1] == whole[:1] and LCSseq.similarity(subject, whole) == len(subject)


@lru_cache(CACHED_NAMES)
def _leftover_words(
    own: tuple[str, ...], other: tuple[str, ...], own_title: str, title: str
) -> tuple[float, float]:
    """Return the shares of a subject that nothing explains, and of a title that it leaves out."""

    def left(words: Sequence[str], known: Sequence[str]) -> float:
        asked, stems = ([squash([word]) for word in some] for some in (words, known))
        found = sum(any(s.startswith(w) or w.startswith(s) for s in stems) for w in asked)
        return 1 - found / max(len(asked), 1)

    return left(own, [*other, *title.split(), *own_title.split()]), left(
        title.split(), [*own, *own_title.split()] if own else own
    )


def _similar(these: Any, those: Any, scorer: Callable[..., float]) -> Floats:
    return process.cpdist(these, those, scorer=scorer) / 100


def _within(these: Any, those: Any) -> Floats:
    """How well the shorter of two names is found in the longer, if it is long enough to tell."""
    alike = _similar(these, those, fuzz.partial_ratio)
    sizes = (_lengths([name.encode() for name in names]) for names in (these, those))
    return alike * (alike > LEAST_LIKENESS) * (np.minimum(*sizes) >= SHORTEST_STEM)


def _lengths(names: Any) -> Indices:
    return np.fromiter(map(len, names), int, len(names)).clip(1)
