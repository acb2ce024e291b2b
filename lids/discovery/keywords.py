"""Find tables by words: in their names, columns and cells, and their datasets' titles and tags."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from rapidfuzz import process
from rapidfuzz.distance import OSA

from ..catalog.settings import Settings
from ..errors import LidsError
from ..ontology.triples import storable
from ..profiler.encoders.arrays import unit
from ..profiler.encoders.vocabulary import lookup_words
from ..profiler.hashing import PLAIN_NUMBER, hash_numbers, hash_texts
from ..profiler.meaning import cell_words, hash_word, hash_words
from .lake import Dataset
from .links.index import Index
from .links.postings import Positions
from .links.records import IN_CELLS, IN_NAME, word_tokens

Scores = NDArray[np.float64]

_TABLE, _DATASET, _COLUMN, _CELL = 1.0, 0.8, 0.8, 0.5
_TYPO, _SYNONYM, _SYNONYMS = 0.6, 0.7, 10
_SAME_MEANING, _SAME_SUBJECT = 0.6, 0.4  # least cosines
_ALL_PLACES = _TABLE + _DATASET + _COLUMN + _CELL


@dataclass(frozen=True)
class Hit:
    table: int
    score: float
    matches: list[str]


@dataclass(frozen=True)
class _Found:
    """Where a word stands: in the names of tables or datasets, or in columns."""

    place: str
    strength: float
    tables: Positions
    columns: Positions | None = None


class KeywordSearch:
    def __init__(
        self,
        index: Index,
        datasets: dict[str | None, Dataset],
        settings: Settings,
        *,
        cells: bool = True,
    ) -> None:
        """Without `cells` only names are searched, so no result confirms a guess at a cell."""
        self._has_cells = cells
        self._index = index
        self._named = {place: defaultdict[int, list[int]](list) for place in ("table", "dataset")}
        words = {word for name in set(self._index.names) for word in lookup_words(name)}
        texts = {place: defaultdict[str, list[int]](list) for place in self._named}
        for number, table in enumerate(self._index.tables):
            texts["table"][table.member or table.name].append(number)
            name, title, _, tags = datasets[table.dataset]
            for text in filter(None, [name, title, *tags]):
                texts["dataset"][text].append(number)
        for place, named in self._named.items():
            for text, tables in texts[place].items():
                words.update(found := lookup_words(text))
                for word in found:
                    named[hash_word(word)] += tables
        self._words = sorted(words)
        self._model = settings.encoders().words
        row_of = self._model.vocabulary.row_of
        self._known = [word for word in self._words if word in row_of]
        self._vectors = unit(self._model.rows([row_of[word] for word in self._known]))

    def rank(self, text: str, k: int) -> list[Hit]:
        """A table scores for each word by its best place, and a little for each further one."""
        size, everywhere = len(self._index.tables), []
        total, weights = np.zeros(size), 0.0
        terms = list(dict.fromkeys(text.split()))
        if not any(map(cell_words, terms)):
            raise LidsError("Give at least one word to search for.")
        for term in filter(cell_words, terms):
            scores, found = self._score_term(term, _SAME_MEANING)
            if not scores.any():  # no column is called weather, but one is called humidity
                scores, found = self._score_term(term, _SAME_SUBJECT)
            everywhere += found
            # A rare word says more, and one that stands nowhere costs all tables the same.
            weight = np.log(1 + size / np.count_nonzero(scores)) if scores.any() else 1
            total, weights = total + weight * scores, weights + weight
        total /= weights
        if len(terms) > 1 and self._has_cells:
            whole = self._in_values(" ".join(text.split()))
            total[whole.tables] += _CELL * (1 - total[whole.tables])
            everywhere.append(whole)
        best = np.argsort(-total, kind="stable")[: min(k, np.count_nonzero(total))].tolist()
        return [Hit(table, float(total[table]), self._explain(table, everywhere)) for table in best]

    def _score_term(self, term: str, least: float) -> tuple[Scores, list[_Found]]:
        """A term such as `zip_code` is found whole in cells, or by all its words in names."""
        words, cells = lookup_words(term), self._in_cells(term) if self._has_cells else []
        by_word, everywhere = [], [*cells]
        for word in words or [term]:
            everywhere += (found := [*self._in_names(word, least)])
            by_word.append(self._combine([*found, *cells]))
        return np.min(by_word, axis=0), everywhere

    def _combine(self, found: list[_Found]) -> Scores:
        places = defaultdict[str, Scores](lambda: np.zeros(len(self._index.tables)))
        for each in found:
            np.maximum.at(places[each.place], each.tables, each.strength)
        scores = np.array(list(places.values()))
        return 0.8 * scores.max(axis=0) + 0.2 * scores.sum(axis=0) / _ALL_PLACES

    def _in_names(self, word: str, least: float) -> Iterator[_Found]:
        for alike, strength in self._alike(word, least).items():
            for place, weight in (("table", _TABLE), ("dataset", _DATASET)):
                tables = np.array(self._named[place].get(hash_word(alike), []), np.int64)
                yield _Found(place, weight * strength, tables)
            _, columns = self._index.find("words", word_tokens(hash_words([alike]), IN_NAME))
            yield _Found("column", _COLUMN * strength, self._index.table_of[columns], columns)

    def _alike(self, word: str, least: float) -> dict[str, float]:
        """Return the word, and those in the graph that mean the same or that it misspells."""
        alike = {}
        if word in self._model.vocabulary.row_of:
            cosines = self._vectors @ self._model.embed(word)
            nearest = np.argsort(-cosines, kind="stable")[:_SYNONYMS]
            alike = {
                self._known[at]: _SYNONYM * cosines[at] for at in nearest if cosines[at] >= least
            }
        elif len(word) > 3 and word.isalpha():
            edits = 1 + (len(word) > 7)
            typos = process.extract(word, self._words, scorer=OSA.distance, score_cutoff=edits)
            alike = {typo: _TYPO for typo, _, _ in typos}
        return alike | {word: 1.0}

    def _in_cells(self, term: str) -> list[_Found]:
        hashes = hash_words(cell_words(term.lower()))
        _, columns = self._index.find("words", word_tokens(hashes, IN_CELLS))
        columns = np.flatnonzero(np.bincount(columns) >= len(hashes))
        return [
            _Found("cells", _CELL, self._index.table_of[columns], columns),
            self._in_values(term),
        ]

    def _in_values(self, text: str) -> _Found:
        """Find whole cells, of which the sketches hold many more than they do words."""
        # `pa.array` and `hash_keys` would import pandas, which takes longer than the search.
        cell = storable(text).lower().encode()
        buffers = [None, pa.py_buffer(np.array([0, len(cell)], np.int64)), pa.py_buffer(cell)]
        hashes = hash_texts(pa.Array.from_buffers(pa.large_string(), 1, buffers))
        if re.fullmatch(PLAIN_NUMBER, text) and "." not in text:
            hashes = hash_numbers(np.array([int(text)]))
        _, columns = self._index.find("values", (hashes >> 32).astype(np.uint32))
        return _Found("cells", _CELL, self._index.table_of[columns], columns)

    def _explain(self, table: int, everywhere: list[_Found]) -> list[str]:
        matches = []
        for found in sorted(everywhere, key=lambda found: -found.strength):
            if found.columns is not None:
                names = (
                    self._index.names[column] for column in found.columns[found.tables == table]
                )
                matches += [
                    name if found.place == "column" else f"cells of {name}" for name in names
                ]
            elif table in found.tables:
                matches.append(f"the {found.place}")
        return list(dict.fromkeys(matches))
