"""Choose the vocabulary, and the texts on which the word vectors imitate their teacher."""

import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from lids.profiler.encoders.vocabulary import lookup_words

from ..tables.words import strip_accents
from .columns import TrainingColumn
from .noise import abbreviations_of, usual_abbreviations, with_typo
from .open_data import OpenData

_ABBREVIATED_WORDS = 4_500
_CELLS_PER_COLUMN = 24
_OPEN_PHRASES, _OPEN_SENTENCES, _RECOMBINED_LABELS = 90_000, 25_000, 40_000


@dataclass(frozen=True)
class Lexicon:
    words: list[str]  # commonest first
    common: frozenset[str]
    expansions: dict[str, str]  # abbreviations among `words`

    def spell_out(self, words: Iterable[str]) -> str:
        return " ".join(self.expansions.get(word, word) for word in words)


@dataclass(frozen=True)
class Lesson:
    """The model reads `words`, and should arrive at the teacher's vector of `meaning`."""

    words: Sequence[str]
    meaning: str
    spelled: int = -1  # position of a word to read through its subwords, as if it were unknown


def build_lexicon(data: OpenData, size: int) -> Lexicon:
    """Take the vocabulary from `data` alone, so that no word of the tables is published."""
    counts: Counter[str] = Counter()
    for line in (*data.dictionary, *data.prose, *data.phrases):
        counts.update(dict.fromkeys(lookup_words(line), 1))
    casings = Counter(re.findall(r"[A-Za-z]+", strip_accents(" ".join(data.dictionary))))
    defined = {word.lower() for word in casings}
    common = frozenset(
        word
        for word in defined
        if casings[word] >= max(1, casings[word.title()], casings[word.upper()])
    )
    eligible = [word for word, count in counts.items() if count > 1 and _is_eligible(word)]
    # Among equally rare words, a dictionary's are likelier to be met again than a misspelling.
    ranked = sorted(eligible, key=lambda w: (-counts[w] - (w in defined), len(w), w))
    expansions = {
        short: full for short, full in usual_abbreviations().items() if short not in common
    }
    for word in ranked[:_ABBREVIATED_WORDS]:
        for short in abbreviations_of(word) if word in common else ():
            if counts[short] < 3 and short not in defined:
                expansions.setdefault(short, word)
    kept = ranked[: size - len(expansions)]
    return Lexicon(list(dict.fromkeys([*kept, *expansions])), common, expansions)


def plan_lessons(
    lexicon: Lexicon, data: OpenData, columns: Sequence[TrainingColumn], seed: int
) -> list[Lesson]:
    """Return the lessons on texts: as written, with a word damaged, and names abbreviated."""
    rng = random.Random(seed)
    labels = _distinct_words(column.name for column in columns)
    cells = _distinct_words(cell for c in columns for cell in c.texts[:_CELLS_PER_COLUMN])
    phrases = _draw([p for p in _distinct_words(data.phrases) if len(p) > 1], _OPEN_PHRASES, seed)
    sentences = _draw(_distinct_words(data.dictionary), _OPEN_SENTENCES, seed)
    names = [*labels, *_recombine(labels, rng)]
    lessons = []
    for words in (*names, *cells, *phrases, *sentences):
        lessons.append(Lesson(words, lexicon.spell_out(words)))
        if len(words) <= 4 and rng.random() < 0.4:
            at = rng.randrange(len(words))
            if len(words[at]) > 4:
                damaged = [*words[:at], with_typo(words[at], rng), *words[at + 1 :]]
                lessons.append(Lesson(damaged, lessons[-1].meaning, spelled=at))
    short_forms = defaultdict(list)
    for short, full in usual_abbreviations().items():
        short_forms[full].append(short)
    for words in names:
        shortened = [
            rng.choice(short_forms[word] or _free_abbreviations(word, lexicon) or [word])
            for word in words
        ]
        lessons.append(Lesson(shortened, lexicon.spell_out(words)))
    return lessons


def _is_eligible(word: str) -> bool:
    if word.isdigit():
        return word.isascii() and (int(word) <= 100 or 1900 <= int(word) <= 2040) and len(word) < 5
    # The teacher reads English. It would put all words of another script in one place.
    return word.isascii() and len(word) <= 24


def _free_abbreviations(word: str, lexicon: Lexicon) -> list[str]:
    return [s for s in abbreviations_of(word) if lexicon.expansions.get(s) == word]


def _distinct_words(texts: Iterable[str]) -> list[tuple[str, ...]]:
    split = (tuple(lookup_words(text)[:24]) for text in texts)
    return sorted({words for words in split if words and "".join(words).isascii()})


def _draw(texts: list[tuple[str, ...]], count: int, seed: int) -> list[tuple[str, ...]]:
    return random.Random(seed).sample(texts, min(count, len(texts)))


def _recombine(labels: Sequence[tuple[str, ...]], rng: random.Random) -> list[tuple[str, ...]]:
    """Invent names from one name's start and another's last word, as real ones are few."""
    wordy = [words for words in labels if 1 < len(words) < 5 and "".join(words).isalpha()]
    count = min(_RECOMBINED_LABELS, 10 * len(wordy))
    return [(*rng.choice(wordy)[:-1], rng.choice(wordy)[-1]) for _ in range(count)]
