"""Make joins with known answers from lists of real names, by rewriting some and removing others."""

import random
import string
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import pandas as pd
from rapidfuzz import fuzz, process

from ...profiler.encoders.word_vectors import WordVectors
from ...sind.joins.name_words import split_name
from ..noise import abbreviations_of

Words = list[str]

ROWS_READ = 6000  # of each table
SHORTEST_LIST = 150
_LIST_SIZES = (3, 6, 12, 30, 100, 300, 1000, 3000, 3000)
_MOST_CONFUSED = 0.7  # the share of left names whose lookalike is put on the right
_MOST_LEFT_NAMES = 200
_ABSENT_SHARES = 0.05, 0.6
_KEYBOARD = ("qwertyuiop", "asdfghjkl", "zxcvbnm")


class Join(NamedTuple):
    left: list[str]
    right: list[str]
    truth: set[tuple[str, str]]


def as_names(cells: pd.Series) -> list[str]:
    """Return a column's distinct names, or none if it has few, or dates, codes or prose."""
    cells = cells.dropna().astype(str).str.strip().drop_duplicates()
    is_name = cells.str.match(r"[^\W\d_]") & ~cells.str.contains(r"[;|_/@]|\d.*\d.*\d.*\d.*\d")
    if is_name.mean() < 0.8 or not 6 < cells.str.len().mean() < 45:
        return []
    names = list({split_name(name): name for name in cells[is_name]}.values())
    words = {word for name in names for word in split_name(name)}
    return names if len(names) >= SHORTEST_LIST and len(words) > len(names) / 4 else []


def is_copy(names: list[str], lists: list[list[str]]) -> bool:
    """Whether a third of `names` are in one of `lists`."""
    own = set(names)
    return any(len(own.intersection(other)) >= len(own) / 3 for other in lists)


def inject_typo(text: str, draw: random.Random) -> str:
    """Drop, double, swap, add or change a letter, by a neighbouring key or by any."""
    at = draw.choice([at for at, char in enumerate(text) if char.isalpha()] or [0])
    old, following = text[at : at + 1], text[at + 1 : at + 2]
    row = next((row for row in _KEYBOARD if old.lower() in row), None)
    near = row[max(row.find(old.lower()) - 1, 0) :][:3] if row else string.ascii_lowercase
    new = draw.choice(draw.choice([near, string.ascii_lowercase]))
    new = new.upper() if old.isupper() else new
    if following.isalpha() and draw.random() < 0.2:
        return text[:at] + following + old + text[at + 2 :]
    typed = draw.choices(["", old + old, old + new, new], [3, 1, 2, 3])[0]
    return text[:at] + typed + text[at + 1 :]


class Rewriter:
    """Writes a list's names as another source might. Each source has habits of its own."""

    def __init__(
        self, names: list[str], qualifiers: list[str], vectors: WordVectors, draw: random.Random
    ) -> None:
        self.draw, self.qualifiers, self.vectors = draw, qualifiers, vectors
        self.uses = Counter(word for name in names for word in dict.fromkeys(name.split()))
        self.pool = [word for word, _ in self.uses.most_common(1500)]
        self.common = self.pool[:30]
        self.favourites = draw.choices(self.common, k=2) + draw.choices(qualifiers, k=2)
        self.embedded = vectors.embed_all(self.pool)
        usual_weights = {
            self.mistype: 2,
            self.drop_word: 2,
            self.add_word: 2,
            self.qualify: 2,
            self.use_synonym: 1.5,
            self.reorder: 0.7,
            self.abbreviate: 0.7,
            self.rename: 0.7,
            self.use_initials: 0.3,
            self.compound: 0.3,
        }
        self.ways = list(usual_weights)
        self.habits = [draw.gammavariate(weight / 2, 1) for weight in usual_weights.values()]

    def pair(self, name: str) -> list[str]:
        """Return two ways to write a name. Either may be the original."""
        both = [name.split(), name.split()]
        for way in self.draw.choices(self.ways, self.habits, k=self.draw.choice([1, 1, 1, 2, 2])):
            side = self.draw.random() < 0.35
            both[side] = way(both[side]) or both[side]
        return [" ".join(words) for words in both]

    def _replace(self, words: Words, change: Callable[[str], str]) -> Words:
        """Common words are changed most often, and numbers hardly ever."""
        if len(words) < 2:
            return words
        weights = [self.uses[word] ** 0.5 + 0.5 if word.isalpha() else 1e-6 for word in words]
        (at,) = self.draw.choices(range(len(words)), weights)
        return [*words[:at], *change(words[at]).split(), *words[at + 1 :]]

    def _extra(self) -> str:
        return self.draw.choice(self.draw.choice([self.favourites, self.common, self.qualifiers]))

    def mistype(self, words: Words) -> Words:
        return inject_typo(" ".join(words), self.draw).split()

    def drop_word(self, words: Words) -> Words:
        return self._replace(words, lambda word: "") if len(words) > 2 else self.add_word(words)

    def add_word(self, words: Words) -> Words:
        at = self.draw.choice([0, len(words), len(words), self.draw.randrange(len(words))])
        return [*words[:at], self._extra(), *words[at:]]

    def qualify(self, words: Words) -> Words:
        name = " ".join(words).split(" (")[0].split(", ")[0]
        return self.draw.choice(["{} ({})", "{}, {}"]).format(name, self._extra()).split()

    def reorder(self, words: Words) -> Words:
        return [words[-1] + self.draw.choice(["", ","]), *words[:-1]]

    def abbreviate(self, words: Words) -> Words:
        def shorten(word: str) -> str:
            return self.draw.choice([*abbreviations_of(word.lower()), word[0]]) + "."

        return self._replace(words, shorten)

    def use_initials(self, words: Words) -> Words:
        return ["".join(word[0] for word in words[:-1]), words[-1]] if len(words) > 2 else words

    def compound(self, words: Words) -> Words:
        return ["".join(words[:2]), *words[2:]]

    def use_synonym(self, words: Words) -> Words:
        row_of = self.vectors.vocabulary.row_of

        def find_similar(word: str) -> str:
            nearest = (self.embedded @ self.vectors.embed(word)).argsort()[-4:].tolist()
            is_generic = self.uses[word] > 3 and self.vectors.is_common[row_of.get(word.lower(), 0)]
            return self.pool[self.draw.choice(nearest)] if is_generic else word

        return self._replace(words, find_similar)

    def rename(self, words: Words) -> Words:
        return self._replace(words, lambda word: self._extra())


def make_joins(
    lists: Sequence[list[str]], count: int, vectors: WordVectors, seed: int
) -> Iterator[Join]:
    """Yield `count` joins, from each list in turn. Qualifiers are how other names begin."""
    draw = random.Random(seed)
    qualifiers = [" ".join(name.split()[:2]) for names in lists for name in names[:60]]
    for number in range(count):
        whole = lists[number % len(lists)]
        names = draw.sample(whole, min(len(whole), draw.choice(_LIST_SIZES)))
        size = min(len(names) // (2 if len(names) < SHORTEST_LIST else 3), _MOST_LEFT_NAMES)
        # A random sample of a list has lost the names that are easily confused.
        confused = names[: round(size * draw.random() * _MOST_CONFUSED)]
        names = list(dict.fromkeys([*names, *_find_lookalikes(confused, whole)]))
        yield _make_join(names, size, Rewriter(names, qualifiers, vectors, draw), draw)


def _find_lookalikes(names: list[str], whole: list[str]) -> list[str]:
    """Return the second most similar in `whole` to each name; the first is the name itself."""
    return [process.extract(name, whole, scorer=fuzz.ratio, limit=2)[1][0] for name in names]


def _make_join(names: list[str], size: int, rewriter: Rewriter, draw: random.Random) -> Join:
    absent, unchanged = draw.uniform(*_ABSENT_SHARES), draw.random() ** 2 / 2
    forms_of_each = draw.choice([1, 1, 3])  # on average
    left, right, truth = list[str](), names[size:], set[tuple[str, str]]()
    for name in names[: max(size // forms_of_each, 1)]:
        ours, theirs = (name, name) if draw.random() < unchanged else rewriter.pair(name)
        others = (rewriter.pair(name)[0] for _ in range(draw.randrange(2 * forms_of_each - 1)))
        left += (forms := [ours, *others])
        if draw.random() > absent:
            right.append(theirs)
            truth |= {(form, theirs) for form in forms}
    return Join(sorted(set(left)), sorted(set(right)), truth)
