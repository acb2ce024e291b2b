"""Typos: rare values beside a common one, and where no value repeats, words beside a known one."""

import re
from collections import Counter
from collections.abc import Iterator
from string import ascii_lowercase

import numpy as np
from rapidfuzz.distance import OSA
from rapidfuzz.process import cdist

from ...profiler.encoders import load_encoders
from ..column import CheckedColumn
from ..damage import is_known
from ..issues import Issue, Kind, cell_issue
from ..severity import ERROR, NOTE, WARNING
from ..table import CheckedTable

_WORD = re.compile(r"[^\W\d_]+")
_LETTER_AFTER_WORD = re.compile(r"(?<=[a-z])(?=[A-Z]\b)")  # as in drugA
_COMMON = 5  # rows, and times as many as a typo of it has
_MOST_COMMON, _MOST_RARE, _MOST_DISTINCT = 1000, 20_000, 50_000
_SHORTEST_WORD, _SHORTEST_LOOKED_UP = 4, 6  # shorter words lie one letter apart by chance
_MOST_LOOKED_UP = 1000
_OPEN = 0.02  # of the rows; with more values than this seen once, a new one is no surprise
# A third of proper names are one letter from a known word, so few may be unknown at all.
_PROPER_AMONG_NAMES = 0.04
_CLEARLY_NEARER = 0.2  # in cosine
_ADVICE = "Correct the spelling."


def check(table: CheckedTable) -> Iterator[Issue]:
    for column in table.columns:
        is_wordy = column.is_text and column.share(r"\pL{4}") > 0.2
        if is_wordy and len(column.counts) <= _MOST_DISTINCT:
            yield from _beside_common_values(column)
            if not column.profile.uniqueness < 0.2:
                yield from _beside_known_words(column)


def _beside_common_values(column: CheckedColumn) -> Iterator[Issue]:
    places, texts, listed = column.live_texts()
    counts = np.array(listed, int)
    order = np.argsort(-counts, kind="stable")
    common = order[counts[order] >= _COMMON][:_MOST_COMMON]
    rare = order[counts[order] * _COMMON <= counts.max(initial=0)][-_MOST_RARE:]
    if not len(common) or not len(rare):
        return
    lowered = np.array([text.lower() for text in texts], object)
    allowed = np.array([1 + min(len(text) // 7, 11) for text in lowered[common]], np.uint8)
    distances = cdist(
        lowered[rare], lowered[common], scorer=OSA.distance, score_cutoff=12, dtype=np.uint8
    )
    typos, words = dict[int, str | None](), dict[int, str | None]()
    near = (distances <= allowed) & (counts[common] >= _COMMON * counts[rare, None])
    near &= (distances == 1) | (counts[rare, None] < 2 * _COMMON)  # nobody repeats a double typo
    for at in np.flatnonzero(near.any(axis=1)):
        text, fitting = texts[rare[at]], np.flatnonzero(near[at])
        changes = {n: changed for n in fitting if (changed := _changed(text, texts[common[n]]))}
        if changes:
            best, *others = sorted(changes, key=lambda n: (distances[at, n], n))
            is_clear = not others or distances[at, others[0]] > distances[at, best]
            is_clear = is_clear or counts[common[best]] >= 10 * counts[common[others[0]]]
            found = words if all(map(is_known, changes[best])) else typos
            found[places[rare[at]]] = texts[common[best]] if is_clear else None
    proper = [at for at in rare if places[at] not in typos and places[at] not in words]
    if len(typos) < max(3, len(proper) / 5):
        # Another first letter is seldom a typo, and often what tells names apart.
        own = {at: lowered[n] for n in rare if (at := places[n]) in typos}
        typos = {
            at: meant
            for at, meant in typos.items()
            if meant and (meant[0].lower() == own[at][0] or meant[1:].lower() == own[at])
        }
    is_open = np.count_nonzero(counts[proper] == 1) > max(_OPEN * counts.sum(), 2)
    by_chance = _near_by_chance(lowered[proper].tolist()) * len(common)
    what = "Is one or two letters off a much commoner value"
    if len(typos) < 3 * by_chance or (is_open and len(typos) < 0.05 * len(proper)):
        advice = "They may be typos, or only similar names."
        yield cell_issue(column, typos, Kind.SPELLING, NOTE, "typos", what, advice)
        return
    if len(typos) >= 3 * max(len(words), 1):  # among so many typos, some spell another word
        typos |= {
            at: meant for at, meant in words.items() if column.counts[at] <= 2 and not is_open
        }
    severity = WARNING if is_open or len(typos) < max(3, len(proper)) else ERROR
    yield cell_issue(column, typos, Kind.SPELLING, severity, "typos", what, _ADVICE)


def _changed(text: str, common: str) -> list[str]:
    """The words in which `text` differs, if it can be a typo: not "Type B" beside "Type A"."""
    if re.findall(r"\d+", text) != re.findall(r"\d+", common):
        return []
    own, theirs = (
        _WORD.findall(_LETTER_AFTER_WORD.sub(" ", each).lower()) for each in (text, common)
    )
    if len(own) != len(theirs):
        is_slight = len(text) == len(common) or OSA.distance(text.lower(), common.lower()) == 1
        is_one_key = is_slight and min(map(len, own), default=0) > 1
        return [word for word in own if word not in theirs] if own and is_one_key else []
    pairs = [(a, b) for a, b in zip(own, theirs, strict=True) if a != b]
    is_near = all(OSA.distance(a, b) <= 1 + len(b) // 7 for a, b in pairs) or len(pairs) > 2
    # In a long value a short word will do, unless it is in capitals and so a code or a numeral.
    shortest = _SHORTEST_WORD - (len(common) >= 10)
    is_long = any(
        len(b) >= (_SHORTEST_WORD + 2 * (not is_known(b)) if b.upper() in common else shortest)
        for _, b in pairs
    )
    return [a for a, _ in pairs] if is_near and is_long else []


def _near_by_chance(texts: list[str]) -> float:
    """How many of the column's proper rare values look like a typo of any one other."""
    some = texts[:: len(texts) // 600 + 1]
    distances = cdist(some, some, scorer=OSA.distance, score_cutoff=2, dtype=np.uint8)
    allowed = np.array([1 + (len(text) >= 7) for text in some])
    pairs = np.argwhere((distances <= allowed) & (distances > 0))[:5000]
    changes = (_changed(some[a], some[b]) for a, b in pairs)
    alike = sum(not all(map(is_known, changed)) for changed in changes)
    return alike * len(texts) / max(len(some), 1) ** 2


def _beside_known_words(column: CheckedColumn) -> Iterator[Issue]:
    """Only a column whose unknown words are mostly near known ones is taken to hold typos."""
    places, texts, _ = column.live_texts()
    if column.share(r"^[^\[{].{0,100}$") < 0.9:
        return  # in prose, typos are expected and harmless; and a list is written by a program
    of_text = [_WORD.findall(text) for text in texts]
    uses = Counter(word.lower() for words in of_text for word in words)
    long = [word for word in uses if len(word) >= _SHORTEST_LOOKED_UP and word.isascii()]
    unknown = [word for word in long if uses[word] <= 2 and not is_known(word)]
    if not unknown or len(unknown) > _MOST_LOOKED_UP:
        return
    meant = {word: found for word in unknown if (found := _corrections(word, uses)) is not None}
    typos = {word: found for word, found in meant.items() if found}
    proper = len(meant) - len(typos)
    are_names = column.mostly(r"^\p{Lu}") and not column.mostly(r" \p{Ll}{4}")
    most_proper = (_PROPER_AMONG_NAMES if are_names else 3 * _PROPER_AMONG_NAMES) * len(long) - 1
    if len(typos) <= proper * (2 if are_names else 1) or proper > most_proper:
        # A word that the column itself often uses needs no such support.
        typos = {w: found for w, found in typos.items() if uses[found[0]] >= _COMMON}
        if len(typos) < proper / 2:
            return
    typos = {word: _most_fitting(found, uses) for word, found in typos.items()}
    cells: dict[int, str | None] = {}
    for at, text, words in zip(places, texts, of_text, strict=True):
        if wrong := [word for word in words if word.lower() in typos]:
            is_clear = all(len(typos[word.lower()]) == 1 for word in wrong)
            fixed = _WORD.sub(lambda word: _cased(word[0], typos), text)
            cells[at] = fixed if is_clear else None
    what = "Holds an unknown word that is one letter off a known one"
    yield cell_issue(column, cells, Kind.SPELLING, WARNING, "dictionary", what, _ADVICE)


def _corrections(word: str, uses: Counter[str]) -> list[str] | None:
    """The known words one edit away, those of the column first; None for a form of a known word."""
    stems = (word.removesuffix(end) for end in ("s", "es", "ed", "d", "ing", "ly", "er", "r", "y"))
    if any(map(is_known, stems)) or (word.endswith("in") and is_known(f"{word}g")):
        return None
    known = load_encoders().words.vocabulary.row_of
    splits = [(word[:at], word[at:]) for at in range(1, len(word) + 1)]
    edits = {a + b[1:] for a, b in splits} | {a + b[1:2] + b[:1] + b[2:] for a, b in splits}
    edits |= {a + c + b[n:] for a, b in splits for c in ascii_lowercase for n in (0, 1)}
    found = sorted(
        edit for edit in edits - {word, f"{word}s"} if edit in known or uses.get(edit, 0) >= _COMMON
    )
    used = sorted((each for each in found if uses[each] > uses[word]), key=lambda w: -uses[w])
    return used or found


def _most_fitting(words: list[str], uses: Counter[str]) -> list[str]:
    """Of several corrections keep one alone, if its meaning is clearly nearest the column's."""
    if len(words) == 1:
        return words
    vectors = load_encoders().words
    topic = vectors.embed(" ".join(word for word, _ in uses.most_common(40)))
    (best, word), (second, _), *_ = sorted(
        ((vectors.embed(w) @ topic, w) for w in words), reverse=True
    )
    return [word] if best - second > _CLEARLY_NEARER else words


def _cased(word: str, typos: dict[str, list[str]]) -> str:
    if word.lower() not in typos:
        return word
    meant = typos[word.lower()][0]
    return meant.upper() if word.isupper() else meant.title() if word[0].isupper() else meant
