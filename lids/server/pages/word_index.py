"""Find short texts by their words, whatever the accents and the case, and despite a typo."""

from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache

from rapidfuzz import process
from rapidfuzz.distance import OSA

from ...profiler.encoders.vocabulary import lookup_words

_SHORTEST_CORRECTED, _SHORTEST_WITH_TWO_TYPOS = 4, 9  # letters
_MOST_WORDS = 8


@lru_cache(maxsize=1 << 17)  # the next snapshot has mostly the same texts
def _words_of(text: str) -> tuple[str, ...]:
    return tuple(set(lookup_words(text)))


class WordIndex:
    """With `by_parts`, a word is also found inside longer ones."""

    def __init__(self, texts: Iterable[str], *, by_parts: bool) -> None:
        self._by_parts = by_parts
        self._texts = defaultdict[str, list[str]](list)
        for text in texts:
            for word in _words_of(text):
                self._texts[word].append(text)
        self._words = list(self._texts)

    def find(self, question: str) -> list[str]:
        """Return the texts that have all its words, the shortest first."""
        found: set[str] | None = None
        for word in lookup_words(question)[:_MOST_WORDS]:
            own = {text for each in self._spellings(word) for text in self._texts[each]}
            if not (found := own if found is None else found & own):
                break
        return sorted(found or (), key=lambda text: (len(text), text))

    def _spellings(self, word: str) -> list[str]:
        forms = (word, word.removesuffix("s"), f"{word}s")
        found = [form for form in forms if form in self._texts]
        if self._by_parts:
            found += [each for each in self._words if word in each]
        if found or len(word) < _SHORTEST_CORRECTED or not word.isalpha():
            return found
        typos = 1 + (len(word) >= _SHORTEST_WITH_TWO_TYPOS)
        near = [
            (distance, each)
            for form in {word, word.removesuffix("s")}
            for each, distance, _ in process.extract(
                form, self._words, scorer=OSA.distance, score_cutoff=typos
            )
        ]
        return [each for distance, each in near if distance == min(near)[0]]
