"""Cut a question into the terms that say what is wanted."""

from dataclasses import dataclass
from itertools import pairwise

from ...errors import LidsError
from ...profiler.encoders.vocabulary import lookup_words

LONGEST_QUESTION, MOST_TERMS = 2000, 32
_LONGEST_VALUE = 4  # words of a cell that is sought whole
_PUNCTUATION = "\"'“”‘’«»?!.,;:()[]"

_STOP_WORDS = """a about above after all also an and any anything are as at be been before being
below between both but by can could did do does each either every for from had has have having he
her here his how i if in into is it its me my neither no nor not of on once only or other our over
please s she should so some something such t than that the their them then there these they this
those to under up us was we were what when where whether which while who whom whose why will with
within without would you your"""
# These say what to do with the data. They can also name it, so they keep a little weight.
_REQUEST_WORDS = """alphabetical alphabetically along ascending average column columns compare
contain containing contains corresponding count csv data dataset datasets descending different
distinct fewer fewest file files find get give greater greatest highest information largest least
less list look looking lowest many maximum mean minimum more most much need notebook notebooks
number one order ordered per related return search show smallest sort sorted sum table tables tell
three top total two unique want"""
STOP_WORDS, REQUEST_WORDS = frozenset(_STOP_WORDS.split()), frozenset(_REQUEST_WORDS.split())


@dataclass(frozen=True)
class Question:
    terms: list[str]  # distinct, in lower case and without accents
    pairs: list[tuple[str, str]]  # of terms that follow one another
    values: list[str]  # stretches as typed, each of which may be a whole cell


def parse_question(text: str) -> Question:
    """Leave out the stop words, unless there are no others.

    >>> parse_question("Which tables have house prices?").terms
    ['tables', 'house', 'prices']
    """
    if len(text) > LONGEST_QUESTION:
        raise LidsError(f"A search takes up to {LONGEST_QUESTION:,} characters.")
    typed = [word for each in text.split() if (word := each.strip(_PUNCTUATION))]
    # IT, WHO and US are names.
    names = {word.lower() for word in typed if len(word) > 1 and word.isupper()}
    ignored = STOP_WORDS if text.isupper() else STOP_WORDS - names
    words = [word for each in typed for word in lookup_words(each)]
    if not words:
        raise LidsError("Give at least one word to search for.")
    words = [word for word in words if word not in ignored] or words
    terms = list(dict.fromkeys(words))[:MOST_TERMS]
    pairs = [pair for pair in dict.fromkeys(pairwise(words)) if set(terms).issuperset(pair)]
    typed = typed[: 2 * MOST_TERMS]
    values = [
        " ".join(typed[start : start + size])
        for size in range(1, _LONGEST_VALUE + 1)
        for start in range(len(typed) - size + 1)
    ]
    return Question(terms, pairs, list(dict.fromkeys([*values, " ".join(text.split())])))
