"""Find the rows of the fastText matrix that stand for a word."""

from collections.abc import Sequence
from functools import lru_cache

from ...tables.words import split_words, strip_accents

SHORTEST_SUBWORD, LONGEST_SUBWORD = 3, 5
_LONGEST_WORD = 30
_LONGEST_TEXT = 400
_MOST_PARTS = 4
# Parts this short occur by chance inside any word, unless they are among the commonest words.
_RANK_LIMIT_BY_LENGTH = {2: 0, 3: 2_500, 4: 12_000}
_SHORT_PARTS = frozenset({"id", "of", "no"})


class Vocabulary:
    """Words, commonest first, followed by `buckets` rows for hashed character n-grams."""

    def __init__(self, words: Sequence[str], buckets: int) -> None:
        self.words = words
        self.buckets = buckets
        self.row_of = dict(zip(words, range(len(words)), strict=True))

    def weighted_rows(self, word: str) -> tuple[list[int], float]:
        """Return the rows that add up to `word`, and the weight of each."""
        if (row := self.row_of.get(word)) is not None:
            return [row], 1.0
        if parts := self.split_compound(word):
            return parts, 1.0
        return self.subword_rows(word)

    def subword_rows(self, word: str) -> tuple[list[int], float]:
        """Return the buckets of fastText's n-grams, weighted so that length adds no weight."""
        marked = f"<{word[:_LONGEST_WORD]}>"
        first = len(self.words)
        rows = [
            first + _fasttext_hash(marked[start : start + size]) % self.buckets
            for size in range(SHORTEST_SUBWORD, LONGEST_SUBWORD + 1)
            for start in range(len(marked) - size + 1)
        ]
        return rows, len(rows) ** -0.5

    def split_compound(self, word: str) -> list[int]:
        """Return the rows of the fewest known words that spell `word`, as in "zipcodeid"."""
        if not (5 <= len(word) <= _LONGEST_WORD and word.isalpha()):
            return []
        best: dict[int, list[int]] = {0: []}
        for start in range(len(word) - 1):
            if start not in best or len(best[start]) == _MOST_PARTS:
                continue
            for end in range(start + 2, len(word) + 1):
                part = word[start:end]
                row = self.row_of.get(part)
                if row is None:
                    continue
                if row < _RANK_LIMIT_BY_LENGTH.get(len(part), 40_000) or part in _SHORT_PARTS:
                    rows = [*best[start], row]
                    if end not in best or (len(rows), sum(rows)) < (len(best[end]), sum(best[end])):
                        best[end] = rows
        return best.get(len(word), [])


def lookup_words(text: str) -> list[str]:
    """Return the words of `text` as the vocabulary spells them."""
    return split_words(strip_accents(text[:_LONGEST_TEXT]))


@lru_cache(maxsize=1 << 16)
def _fasttext_hash(ngram: str) -> int:
    """FNV-1a as fastText computes it, on signed bytes."""
    code = 2166136261
    for byte in ngram.encode(errors="replace"):
        code = (code ^ (byte if byte < 128 else byte | 0xFFFFFF00)) * 16777619 & 0xFFFFFFFF
    return code
