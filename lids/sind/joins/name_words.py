"""Cut names into comparable words, and find what two names share and what sets them apart."""

import re
import unicodedata
from dataclasses import dataclass
from itertools import product

from rapidfuzz.distance import Indel, LCSseq, Prefix

from ...tables.words import strip_accents
from ..typos.numerals import as_number

Words = tuple[str, ...]

# Two words are forms of one from this similarity on, which one changed letter leaves of five.
_LEAST_WORD_SIMILARITY = 0.76
_SHORTEST_STEM, _LONGEST_SUFFIX = 5, 3  # as in Belgian and Belgium
# Names are compared by their first characters, so that a stray essay costs no more than a name.
LONGEST_NAME = 300

_SILENT = re.compile(r"['’`´ʻʼ]|(?<=\b[^\W\d])\.(?=[^\W\d]\b)")  # as in O'Neil and B.C.
_ORDINAL = re.compile(r"(?<=\d)(?:st|nd|rd|th)\b")
_THOUSANDS = re.compile(r"(?<=\d),(?=\d{3}\b)")
# A number, a Chinese or Japanese character, the letters and vowel signs of a word, or the + of C++.
_WORD = re.compile(
    r"\d+(?:\.\d+)*|[\u3040-\u30ff\u3400-\u9fff]|(?:[^\W\d_\u3040-\u9fff]|[\u0900-\u0eff])+"
    r"|(?<=\w)[+#]+(?!\w)|(?<=\w)-$"
)

# Word vectors put opposites as close as synonyms, so the few that pair up names are listed.
_POLES = (
    "north northern n/south southern s/east eastern e/west western w",
    "men mens male boys/women womens female girls",
    "jr junior/sr senior",
    "upper/lower",
    "inner/outer",
    "left/right",
    "front/rear",
    "min minimum/max maximum",
    "small/medium/large",
)
_POLE_OF = {
    word: (axis, pole)
    for axis, poles in enumerate(_POLES)
    for pole in poles.split("/")
    for word in pole.split()
}


def are_opposites(a: str, b: str) -> bool:
    ours, theirs = _POLE_OF.get(a), _POLE_OF.get(b)
    return bool(ours and theirs and ours[0] == theirs[0] and ours != theirs)


def split_name(name: str) -> Words:
    """Return the words of a name, without letter case, accents and punctuation.

    >>> split_name("St. Mary's F.C. (Köln) & Co, 2nd XI")
    ('st', 'marys', 'fc', 'koln', 'and', 'co', '2', 'xi')
    """
    text = strip_accents(unicodedata.normalize("NFKC", _SILENT.sub("", name[:LONGEST_NAME])))
    text = _THOUSANDS.sub("", _ORDINAL.sub("", text.casefold().replace("&", " and ")))
    return tuple(_WORD.findall(text))


@dataclass
class Alignment:
    """The words of two names, paired off."""

    shared: list[str]
    variants: list[tuple[str, str, float]]  # two forms of one word, and their similarity
    only_left: list[str]
    only_right: list[str]


def align(left: Words, right: Words) -> Alignment:
    """Pair equal words, then compounds and acronyms, then typos and abbreviations.

    >>> align(("intl", "ballpark", "ny", "west"), ("international", "ball", "park", "new", "york"))
    ... # doctest: +ELLIPSIS
    Alignment(shared=['ball', 'park'], variants=[...], only_left=['west'], only_right=[])
    """
    found = Alignment([], [], [], list(right))
    for word in left:
        if word in found.only_right:
            found.only_right.remove(word)
            found.shared.append(word)
        else:
            found.only_left.append(word)
    ours, theirs = found.only_left, found.only_right
    if not ours or not theirs:
        return found
    for word, run in _take_runs(ours, theirs) + _take_runs(theirs, ours):
        if word == "".join(run):
            found.shared += run
        else:
            found.variants.append((word, run[0], _LEAST_WORD_SIMILARITY))
    pairs = [(-alike, a, b) for a, b in product(ours, theirs) if (alike := _similarity(a, b))]
    for negated, a, b in sorted(pairs):
        if a in ours and b in theirs:
            ours.remove(a)
            theirs.remove(b)
            found.variants.append((a, b, -negated))
    return found


def _take_runs(singles: list[str], parts: list[str]) -> list[tuple[str, list[str]]]:
    """Remove each of `singles` that joins or abbreviates a run of `parts`, with that run."""
    taken = []
    for word in singles[:] if len(parts) > 1 else ():
        starts = (at for at, part in enumerate(parts) if part[0] == word[0] and word.isalpha())
        for start, size in product(starts, range(2, len(word) + 1)):
            run = parts[start : start + size]
            if len(run) == size and word in ("".join(run), "".join(part[0] for part in run)):
                singles.remove(word)
                del parts[start : start + size]
                taken.append((word, run))
                break
    return taken


def _similarity(a: str, b: str) -> float:
    """Return 0 unless the words can be forms of one."""
    if number := as_number(a):
        return float(number == as_number(b))
    if as_number(b) or are_opposites(a, b):
        return 0.0
    if (alike := Indel.normalized_similarity(a, b)) >= _LEAST_WORD_SIMILARITY:
        return alike
    short, long = sorted((a, b), key=len)
    stem = Prefix.similarity(a, b)
    is_cut = stem == len(short) or stem >= max(_SHORTEST_STEM, len(short) - _LONGEST_SUFFIX)
    is_contracted = (
        short[0] == long[0]
        and not set(short[1:]) & set("aeiou")
        and LCSseq.similarity(short, long) == len(short)
    )
    return _LEAST_WORD_SIMILARITY if is_cut or is_contracted else 0.0
