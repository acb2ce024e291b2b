"""Describe the candidate matches between two lists of names, for the model in `fuzzy.py`."""

import math
import re
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import repeat
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Indel

from ...profiler.encoders.word_vectors import WordVectors
from ..arrays import Features, Indices
from .contradictions import is_contradiction, is_dictionary_word
from .name_index import NameIndex
from .name_words import LONGEST_NAME, Alignment, Words, align, split_name

# A name's candidates are its nearest few, unless they fall below this share of the first.
_CANDIDATES, _SHARE_OF_BEST = 4, 0.6
# From this similarity on, with this lead, the nearest name is right often enough to learn from.
_SIMILAR, _CLEAR_LEAD = 0.5, 0.1
_USUALLY_KEPT = 0.7  # the share of such pairs that keep a word, until they show otherwise
_ONE_TO_ONE_POWER = 4  # with two forms of each name, a sixteenth of that evidence is left
_ABBREVIATING = 3  # a word that is this much shorter abbreviates another
_CACHED = 1 << 15  # results of each kind, which bounds their memory
_FEWEST_UNRELATED = 30  # decoys; fewer would give their share with an error of over a fifth
_PRIOR_COUNT = 0.5  # Jeffreys's, for a kind that no decoy shows
_DECOYS = 600  # enough to measure a share to two points
_QUALIFIER = re.compile(r"(?<=\w\w|.[.!?])(?: \(|, | - )")  # as in "Paris, Texas"


class Difference(NamedTuple):
    """The kind of difference between two names."""

    adds_left: bool
    adds_right: bool
    is_variant: bool = False
    is_far: bool = False


_REPLACED = Difference(adds_left=True, adds_right=True)
_UNRELATED = Difference(adds_left=True, adds_right=True, is_far=True)


class Candidates:
    """Pairs of `left_rows` and `right_rows`, in the order of the former, with their `features`."""

    def __init__(self, left: Sequence[str], right: Sequence[str], vectors: WordVectors) -> None:
        self.left, self.right = list(map(split_name, left)), list(map(split_name, right))
        self._vectors, self._index = vectors, NameIndex(self.left, self.right)
        self._greatest_idf = math.log(len(left) + len(right) + 1) + 1
        self._left_stems = list(map(_unqualified, left, self.left))
        self._right_stems = list(map(_unqualified, right, self.right))
        self._stem_uses = Counter(self._right_stems)
        self._rows_with = defaultdict[str, set[int]](set)
        for row, name in enumerate(self.right):
            for word in name:
                self._rows_with[word].add(row)
        self._is_identifying = lru_cache(_CACHED)(self._identifies_one_row)
        self._weigh_loss = lru_cache(_CACHED)(self._loss_of)
        self._embed = lru_cache(_CACHED)(vectors.embed)

        nearest, similarity = self._index.search(self._index.left, _CANDIDATES)
        is_kept = (nearest >= 0) & (similarity >= _SHARE_OF_BEST * similarity[:, :1])
        self.left_rows, ranks = np.nonzero(is_kept)
        self.right_rows: Indices = nearest[is_kept]
        is_similar = similarity[:, 0] > _SIMILAR
        is_clear = is_similar & (similarity[:, 0] - similarity[:, 1] > _CLEAR_LEAD)
        self._learn_words(zip(np.flatnonzero(is_clear), nearest[is_clear, 0], strict=True))

        described, kinds, changes = array("d"), [], []
        names: Iterable[str] = ()
        pairs = self.left_rows.tolist(), self.right_rows.tolist(), similarity[is_kept].tolist()
        is_learnt = (is_clear[self.left_rows] & (ranks == 0)).tolist()
        for ours, theirs, alike, was_learnt in zip(*pairs, is_learnt, strict=True):
            words = align(self.left[ours], self.right[theirs])
            names = record = self._describe(ours, theirs, words, was_learnt)
            described.extend(record.values())
            kinds.append(_kind(words, alike))
            changes.append((*words.only_left, "", *words.only_right))
        self.features: Features = {}
        if not kinds:
            return
        self.features |= zip(names, np.array(described).reshape(len(kinds), -1).T, strict=True)

        best = np.zeros(len(right))
        np.maximum.at(best, self.right_rows, similarity[is_kept])
        self.features["behind_other_left"] = best[self.right_rows] - similarity[is_kept]
        # Where the left has several forms of each name, it is no fault that a match is taken.
        claimed = nearest[is_similar, 0].tolist()
        one_to_one = ((len(set(claimed)) + 1) / (len(claimed) + 1)) ** _ONE_TO_ONE_POWER
        self.features["behind_other_left"] *= one_to_one
        self.features["shared_on_left"] *= one_to_one
        self.features["right_names"] = np.full(len(kinds), len(right))
        self.features["similarity"] = similarity[is_kept]
        self.features["recurrence"] = _count_recurrences(changes, ranks == 0)
        self.features |= self._compare_with_decoys(kinds, ranks == 0)

    def _learn_words(self, clear_pairs: Iterable[tuple[int, int]]) -> None:
        """Count which words clear pairs drop, and which alone tell two right names apart."""
        self._seen, self._dropped = Counter[str](), Counter[str]()
        for ours, theirs in clear_pairs:
            self._seen.update({*self.left[ours], *self.right[theirs]})
            self._dropped.update(set(self.left[ours]) ^ set(self.right[theirs]))
        names = set(map(frozenset, self.right))
        rests = [(word, hash(name - {word})) for name in names if len(name) > 1 for word in name]
        uses = Counter([*map(hash, names), *(rest for _, rest in rests)])
        self._tells_apart = Counter(word for word, rest in rests if uses[rest] > 1)
        self._usually_tells_apart = self._tells_apart.total() / max(sum(map(len, names)), 1)

    def _describe(
        self, ours: int, theirs: int, words: Alignment, was_learnt: bool
    ) -> dict[str, float]:
        index, only_left, only_right = self._index, words.only_left, words.only_right
        idf, greatest = index.idf, self._greatest_idf
        matched = [(word, idf[word]) for word in words.shared]
        matched += [(b, min(idf[a], idf[b]) * alike) for a, b, alike in words.variants]
        stem = self._right_stems[theirs]
        is_bare = self._left_stems[ours] == self.left[ours] and stem == self.right[theirs]
        stems = words if is_bare else align(self._left_stems[ours], stem)
        is_replaced = bool(only_left and only_right)
        known = self._vectors.vocabulary.row_of

        added, dropped = (
            sum(map(self._weigh_loss, lost, repeat(was_learnt))) / greatest
            for lost in (only_left, only_right)
        )
        return {
            "shared_weight": sum(weight for _, weight in matched) / greatest,
            "rarest_shared": max((weight for _, weight in matched), default=0) / greatest,
            "rarest_shared_name": max(
                (idf[word] for word in words.shared if not is_dictionary_word(word, self._vectors)),
                default=0,
            )
            / greatest,
            "shared_identify": self._is_identifying(tuple(word for word, _ in matched)),
            "shared_on_left": math.log(
                min((index.left_uses[w] for w in words.shared), default=1) or 1
            ),
            "characters": _alike(self.left[ours], self.right[theirs]),
            "variant_distance": sum(1 - alike for _, _, alike in words.variants),
            "variant_is_word": sum(
                a in known and b in known and alike < 1 and abs(len(a) - len(b)) < _ABBREVIATING
                for a, b, alike in words.variants
            ),
            "same_stem": not (stems.only_left or stems.only_right) and self._stem_uses[stem] == 1,
            "stem_replaced": bool(stems.only_left and stems.only_right),
            "replaced_weight": min(added, dropped),
            "replaced_characters": is_replaced and _alike(only_left, only_right),
            "added_weight": added,
            "dropped_weight": dropped,
            "variant_start": sum(a[0] != b[0] for a, b, alike in words.variants if alike < 1),
            "one_word": len(self.right[theirs]) == 1 < len(self.left[ours]),
            "added_new": sum(not index.right_uses[word] for word in only_left),
            "is_replaced": is_replaced,
            "unpaired_words": len(only_left) + len(only_right),
            "replaced_by_peer": is_replaced and self._compare_meanings(only_left, only_right),
            "only_known_differ": not words.shared and all(w in known for w in self.left[ours]),
            "contradiction": is_contradiction(words, self._vectors),
            "added_tells_apart": max(map(self._share_told_apart, only_left), default=0),
        }

    def _loss_of(self, word: str, was_learnt: bool) -> float:
        """A word that one name lacks counts as far as it is rare, and usually kept."""
        seen = self._seen[word]
        share = (seen - self._dropped[word] + _USUALLY_KEPT) / (seen - was_learnt + 1)
        return share * self._index.idf[word]

    def _share_told_apart(self, word: str) -> float:
        times = self._tells_apart.get(word, 0) + self._usually_tells_apart
        return times / (self._index.right_uses[word] + 1)

    def _identifies_one_row(self, words: Words) -> bool:
        rows = sorted((self._rows_with[word] for word in words if word in self._rows_with), key=len)
        return bool(rows) and len(rows[0].intersection(*rows[1:])) <= 1

    def _compare_meanings(self, ours: list[str], theirs: list[str]) -> float:
        """Known words with close vectors are mostly two of a kind, as north and south are."""
        if not all(word in self._vectors.vocabulary.row_of for word in (*ours, *theirs)):
            return 0
        return float(self._embed(" ".join(ours)) @ self._embed(" ".join(theirs)))

    def _compare_with_decoys(self, kinds: list[Difference], is_first: Indices) -> Features:
        """Match right names with each other, which shows what names without a match would find.

        This is the target-decoy estimate of false discoveries (Elias and Gygi, 2007).
        """
        rows = np.arange(0, len(self.right), max(len(self.right) // _DECOYS, 1))
        nearest, similarity = self._index.search(self._index.right[rows], 2)
        others = np.where(nearest[:, 0] == rows, nearest[:, 1], nearest[:, 0])
        decoys = Counter(
            _kind(align(self.right[row], self.right[other]), alike) if other >= 0 else _UNRELATED
            for row, other, alike in zip(rows, others, similarity[:, 1], strict=True)
        )
        found = Counter(kind for kind, first in zip(kinds, is_first, strict=True) if first)
        found[_UNRELATED] += len(self.left) - found.total()
        # In a dense list hardly a name is unrelated, so a replaced word must show a lack of match.
        is_dense = len(rows) >= _DECOYS and decoys[_UNRELATED] < _FEWEST_UNRELATED
        signs = [_UNRELATED, _REPLACED] if is_dense else [_UNRELATED]
        ours, theirs = (sum(counts[sign] for sign in signs) + 1 for counts in (found, decoys))
        absent = min(ours / len(self.left) * (len(rows) + 1) / theirs, 1)
        return {
            "absent_share": np.full(len(kinds), absent),
            "kind_among_decoys": np.log(
                [(decoys[kind] + _PRIOR_COUNT) / (len(rows) + 1) for kind in kinds]
            ),
        }


def _unqualified(name: str, words: Words) -> Words:
    found = _QUALIFIER.search(name[:LONGEST_NAME])
    return split_name(name[: found.start()]) if found else words


def _alike(ours: Sequence[str], theirs: Sequence[str]) -> float:
    return Indel.normalized_similarity(" ".join(ours), " ".join(theirs))


def _kind(words: Alignment, similarity: float) -> Difference:
    ours, theirs = bool(words.only_left), bool(words.only_right)
    is_variant = bool(words.variants) and not (ours or theirs)
    return Difference(ours, theirs, is_variant, ours and theirs and similarity <= _SIMILAR)


def _count_recurrences(changes: list[Words], is_first: Indices) -> Indices:
    """Return the log of how many best pairs differ by the same words, as by Ltd for Limited."""
    pairs = list(zip(changes, is_first.tolist(), strict=True))
    uses = Counter(change for change, first in pairs if first)
    return np.log([uses[change] + (not first) if len(change) > 1 else 1 for change, first in pairs])
