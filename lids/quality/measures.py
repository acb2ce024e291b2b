"""What a column's name says about the values that it can hold.

The data alone cannot tell a blood pressure of 0 from a garage of 0 square feet. A name is believed
only where nearly all values agree with it, so an age in days is held to no human's lifespan.
"""

from math import inf
from typing import NamedTuple

from ..tables.words import split_words


class Measure(NamedTuple):
    what: str
    low: float
    high: float
    can_be_zero: bool = True
    is_strict: bool = True  # a percentage can pass 100, as a latitude cannot pass 90


_OLDEST_PERSON = 122
_MEASURES = {
    "latitude lat": Measure("a latitude", -90, 90),
    "longitude lon lng": Measure("a longitude", -180, 360),
    "probability prob": Measure("a probability", 0, 100),
    "humidity": Measure("a relative humidity", 0, 100),
    "age": Measure("an age", 0, _OLDEST_PERSON),
    "bp bmi glucose cholesterol chol insulin pulse systolic diastolic bloodpressure heartrate "
    "skinthickness hemoglobin haemoglobin": Measure("a measure of a living body", 0, inf, False),
    "height weight": Measure("a size", 0, inf, False),
    "price cost fare fee salary wage rent": Measure("a price", 0, inf),
    "count quantity qty population visits": Measure("a count", 0, inf),
    "duration time days hours minutes seconds tenure experience turnaround elapsed latency wait "
    "stay runtime": Measure("a duration", 0, inf),
    "distance length width area volume mileage speed size": Measure("a size", 0, inf),
}
_BY_WORD = {word: measure for words, measure in _MEASURES.items() for word in words.split()}
# These hold only where they are the whole name: `month` is 1 to 12, and `month sales` is not.
_BY_NAME = {
    "month": Measure("a month", 0, 12),
    "hour": Measure("an hour", 0, 24),
    "minute": Measure("a minute", 0, 60),
}
_PERCENT_WORDS = frozenset({"percent", "percentage", "pct"})
_PERCENTAGE = Measure("a percentage", 0, 100, is_strict=False)
# A change or a score of any measure can take any value, as can a level on a scale without an end.
_DERIVED_WORDS = frozenset(
    {"diff", "difference", "delta", "change", "growth", "gain", "loss", "net", "delay", "offset"}
    | {"log", "z", "scaled", "std", "norm", "normalized", "error", "residual", "return", "margin"}
    | {"balance", "profit", "variance", "lag", "to", "vs", "above", "increase", "inflation"}
    | {"elevation", "altitude", "alt", "temperature", "temp"}
)


def can_be_negative(name: str) -> bool:
    """Whether the name is that of a change, a balance or the like."""
    return not _DERIVED_WORDS.isdisjoint(split_words(name))


def find_measure(name: str) -> Measure | None:
    """Return what a column of that name measures, if that limits its values.

    >>> find_measure("PatientAge").high, find_measure("age_difference")
    (122, None)
    """
    words = [word for word in split_words(name) if not word.isdigit()]
    if not words or can_be_negative(name):
        return None
    if len(words) == 1 and words[0] in _BY_NAME:
        return _BY_NAME[words[0]]
    if _PERCENT_WORDS.intersection(words):
        return _PERCENTAGE
    # The last word is what is measured, unless it is a unit: `unit price`, `height cm`.
    candidates = ("".join(words[-2:]), words[-1], "".join(words[:2]), words[0])
    return next((_BY_WORD[word] for word in candidates if word in _BY_WORD), None)
