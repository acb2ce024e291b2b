"""The ways in which another publisher would name the same column, and write its cells."""

import random
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from ...profiler.encoders.arrays import unit
from ...profiler.encoders.vocabulary import lookup_words
from ...profiler.encoders.word_vectors import WordVectors
from ..noise import abbreviations_of, usual_abbreviations, with_typo

_EVERYDAY_WORDS, _NEIGHBOURS = 20_000, 12
_STYLES: list[Callable[[list[str]], str]] = [
    "_".join,
    " ".join,
    lambda words: "".join(map(str.title, words)),
    lambda words: "_".join(words).upper(),
    lambda words: " ".join(words).title(),
    "".join,
]
_PLACEHOLDERS = ["col{}", "column_{}", "{}", "Unnamed: {}", "V{}", "x{}", "field{}", "c{}", "_{}"]
_PADDING = ["name", "label", "value", "type", "total", "code", "info", "status", "of", "main"]
_DATE_FORMATS = ["%Y", "%Y", "%d %B %Y", "%b %Y", "%m/%d/%Y", "%Y-%m-%dT%H:%M:%S", "%B %d"]


class Rewriter:
    def __init__(self, model: WordVectors, seed: int) -> None:
        self.draw, self._model = random.Random(seed), model
        self.words = model.vocabulary.words[:_EVERYDAY_WORDS]
        self._vectors = unit(model.rows(range(len(self.words))))
        self._short = {full: short for short, full in usual_abbreviations().items()}
        self._neighbours = cache(self._find_neighbours)

    def _find_neighbours(self, word: str) -> list[str]:
        if len(word) < 3 or word not in self._model.vocabulary.row_of:
            return [word]
        nearest = np.argsort(-self._vectors @ self._model.embed(word))[: 3 * _NEIGHBOURS]
        others = [self.words[row] for row in nearest if self.words[row][:4] != word[:4]]
        return others[:_NEIGHBOURS] or [word]

    def synonym(self, word: str) -> str:
        return self.draw.choice(self._neighbours(word))

    def _shorten(self, word: str) -> str:
        return self._short.get(word) or self.draw.choice(abbreviations_of(word) or [word])

    def rename(self, names: Sequence[str], subject: str, share: float) -> list[str]:
        """Restyle all names, and reword this share of them."""
        style = self.draw.choice(_STYLES)
        spelt = (lookup_words(name) or ["value"] for name in names)
        return [style(self._reword(w, subject) if self.draw.random() < share else w) for w in spelt]

    def _reword(self, words: list[str], subject: str) -> list[str]:
        draw = self.draw
        at = draw.randrange(len(words))
        extra = draw.choice([*lookup_words(subject)[:1], *draw.sample(_PADDING, 2)])
        ways: list[Callable[[], list[str]]] = [
            lambda: [*words[:at], self.synonym(words[at]), *words[at + 1 :]],
            lambda: list(map(self.synonym, words)),
            lambda: list(map(self._shorten, words)),
            lambda: [*words[:at], *words[at + 1 :]] or [self.synonym(words[0])],
            lambda: draw.choice([[extra, *words], [*words, extra]]),
            lambda: [*words[::-1], self.synonym(extra)],
            lambda: [draw.choice([draw.choice(self.words), *draw.sample(_PADDING, 1)])],
        ]
        return draw.choice(ways)()

    def placeholders(self, count: int) -> list[str]:
        """The names that programs give the columns of a file without a header."""
        pattern, first = self.draw.choice(_PLACEHOLDERS), self.draw.randrange(2)
        return [pattern.format(first + number) for number in range(count)]

    def rewrite(self, cells: pd.Series) -> pd.Series:
        """Write one column's cells in one other way."""
        ways: list[Callable[[Any], Any]]
        if pd.api.types.is_datetime64_any_dtype(cells):
            return cells.dt.strftime(self.draw.choice(_DATE_FORMATS))
        if pd.api.types.is_bool_dtype(cells):
            ways = [["no", "yes"].__getitem__, int, ["absent", "present"].__getitem__]
        elif pd.api.types.is_numeric_dtype(cells):
            ways = self._number_ways(cells)
        else:
            cells, ways = cells.map(str, na_action="ignore"), self._text_ways(cells)
        way, values = self.draw.choice(ways), cells.dropna().unique().tolist()
        return cells.astype(object).map({value: str(way(value)) for value in values})

    def _number_ways(self, cells: pd.Series) -> list[Callable[[Any], Any]]:
        draw = self.draw
        factor, sign = draw.choice([1000, 0.01, 2.2, 60]), draw.choice(["kg", "m", "units", "km2"])
        if cells.dropna().between(1000, 2100).all():
            return [
                lambda year: f"{year:.0f}-{draw.randint(1, 12):02d}-{draw.randint(1, 28):02d}",
                lambda year: f"{year:.0f}-01-01T00:00:00",
                lambda year: f"({year:.0f})",
            ]
        return [
            lambda number: f"{number:,.0f}",
            lambda number: f"{number:g} {sign}",
            lambda number: f"{number * factor:g}",
            lambda number: f"{number * draw.uniform(0.9, 1.1):.3g}",
            lambda number: f"{number * draw.uniform(0.9, 1.1):.0f}",
            lambda number: f"{number:g}" + f"|{number * 1.1:.0f}" * (draw.random() < 0.3),
        ]

    def _text_ways(self, cells: pd.Series) -> list[Callable[[Any], Any]]:
        draw, others = self.draw, cells.dropna().tolist()
        word = draw.choice(self.words)
        return [
            str.upper,
            lambda text: f"{text} ({draw.choice([word, draw.choice(self.words)])})",
            lambda text: f"https://example.org/{word}/{text.replace(' ', '_')}",
            lambda text: f"{text}; {draw.choice(others)}",
            lambda text: draw.choice(text.split() or [text]),
            lambda text: ", ".join(text.split()[::-1]),
            lambda text: text[:3].upper(),
            lambda text: with_typo(text, draw),
            lambda text: " ".join(map(self.synonym, lookup_words(text)[:3])),
            lambda text: f"{text}, {word}",
            lambda text: f"{text} {' '.join(draw.sample(self.words, 12))}",
        ]
