"""The words of all that can be found, and those among them that a term may stand for."""

from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache

import numpy as np
import snowballstemmer
from rapidfuzz import process
from rapidfuzz.distance import OSA

from ...profiler.encoders.arrays import Floats, unit
from ...profiler.encoders.vocabulary import lookup_words
from ...profiler.encoders.word_vectors import WordVectors
from ...profiler.meaning import hash_word

Strengths = dict[int, float]  # from 0 to 1, by a word's number

_SAME_STEM, _PART = 0.8, 0.6  # `enrolled` for `enrolment`; `cust` for `customer`
_SHORTEST_PART = 4
_SAME_MEANING, _SAME_SUBJECT = 0.5, 0.4  # least cosines
_SYNONYMS = 12
_CACHED_TEXTS = 1 << 17  # the next snapshot has mostly the same names
_EVERYDAY_WORDS = 20_000  # of the model's vocabulary; `horse` is no typo of `house`


class Lexicon:
    def __init__(self, texts: Iterable[str], model: WordVectors) -> None:
        self._model, self._row_of = model, model.vocabulary.row_of
        found = {text: _words_of(text, model) for text in set(texts)}
        self.words = sorted({word for words in found.values() for word in words})
        number_of = {word: number for number, word in enumerate(self.words)}
        self.numbers = {text: [number_of[word] for word in words] for text, words in found.items()}
        self._forms, self._stems = defaultdict(list), defaultdict(list)
        for number, stem in enumerate(_stems(self.words)):
            self._forms[hash_word(self.words[number])].append(number)
            self._stems[stem].append(number)
        known = [number for number, word in enumerate(self.words) if word in self._row_of]
        # A vector's length is its word's weight in a text.
        self.vectors = np.zeros((len(self.words), model.dimensions), np.float32)
        self.vectors[known] = model.rows([self._row_of[self.words[number]] for number in known])
        self._directions = unit(self.vectors)

    def parts(self, term: str) -> list[str]:
        """Return the known words that were run together in a term, if any."""
        return _split(term, self._model)[1:]

    def spellings(self, term: str) -> Strengths:
        """Return the term itself, its singular or plural, and the words of its stem."""
        kin = dict.fromkeys(self._stems.get(_stems([term])[0], ()), _SAME_STEM)
        return kin | dict.fromkeys(self._forms.get(hash_word(term), ()), 1.0)

    def relatives(self, term: str) -> Strengths:
        """Return the words that mean about the same, or begin alike. Failing all, its subject's."""
        found = {
            number: _PART
            for number, word in enumerate(self.words)
            if (term in word or word in term) and self._is_part(*sorted((term, word), key=len))
        }
        if term in self._row_of or (self.parts(term) and not self.spellings(term)):
            cosines = self._directions @ self._model.embed(term)
            is_found = found or self.spellings(term) or (cosines >= _SAME_MEANING).any()
            near = np.flatnonzero(cosines >= (_SAME_MEANING if is_found else _SAME_SUBJECT))
            for number in near[np.argsort(-cosines[near], kind="stable")[:_SYNONYMS]].tolist():
                found[number] = max(found.get(number, 0), min(float(cosines[number]), 1))
        return found

    def _is_part(self, part: str, word: str) -> bool:
        if not word.isascii() and word.upper() == word:  # such scripts may have no spaces
            return len(part) > 1
        is_start = len(part) >= _SHORTEST_PART and part.isalpha() and word.startswith(part)
        return is_start and not (self._is_everyday(part) and self._is_everyday(word))

    def _is_everyday(self, word: str) -> bool:
        row = self._row_of.get(word, _EVERYDAY_WORDS)
        return row < _EVERYDAY_WORDS and bool(self._model.is_common[row])

    def corrections(self, term: str) -> list[str]:
        """Return what a term may be a typo of: words here, and then any of the language."""
        if len(term) < _SHORTEST_PART or not term.isalpha() or self._is_everyday(term):
            return []
        edits = 1 + (len(term) > 7 and term not in self._row_of)
        vocabularies = [self.words, *[self._model.vocabulary.words] * (term not in self._row_of)]
        found = [
            each
            for words in vocabularies
            for each in process.extract(term, words, scorer=OSA.distance, score_cutoff=edits)
        ]
        return [word for word, *_ in sorted(found, key=lambda each: each[1])]

    def embed(self, terms: Iterable[str]) -> Floats:
        return self._model.embed_all(list(terms))


@lru_cache(maxsize=_CACHED_TEXTS)
def _words_of(text: str, model: WordVectors) -> list[str]:
    """Return each word, or the words that were run together in it."""
    words = (word for line in text.split() for word in lookup_words(line))
    return [part for word in words for part in _split(word, model)]


@lru_cache(maxsize=_CACHED_TEXTS)
def _split(word: str, model: WordVectors) -> list[str]:
    vocabulary = model.vocabulary
    rows = [] if word in vocabulary.row_of else vocabulary.split_compound(word)
    return [word, *(vocabulary.words[row] for row in rows)]


def _stems(words: list[str]) -> list[str]:
    return snowballstemmer.stemmer("english").stemWords(words)  # threads must not share one
