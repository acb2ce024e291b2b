"""The cells of made-up columns. The shares here are guesses at what is common, not measurements."""

import math
import string
from collections.abc import Sequence
from datetime import date, timedelta
from functools import cache
from random import Random

from . import vocabulary
from .labelled import Cells

_SYLLABLES = [start + end for start in "bcdfghklmnprstvwz" for end in ("a", "e", "in", "o", "ur")]
_FIRST_DAY = date(2015, 1, 1)
_POOL_SIZES = (2, 3, 5, 7, 12, 30, 60, 200)


def log_uniform(draw: Random, low: float, high: float) -> int:
    return round(math.exp(draw.uniform(math.log(low), math.log(high))))


def word(draw: Random) -> str:
    return "".join(draw.choices(_SYLLABLES, k=draw.randint(2, 4)))


def texts(draw: Random, rows: int) -> list[str]:
    """Return different names of one or two words."""
    size, found = draw.randint(1, 2), dict[str, None]()
    while len(found) < rows:
        found[" ".join(word(draw) for _ in range(size)).title()] = None
    return list(found)


def codes(draw: Random, rows: int) -> list[str]:
    """Return different codes, such as `C017`, `KQX` or a hash."""
    kind, letters = draw.random(), string.ascii_uppercase
    if kind < 0.5:
        prefix = "".join(draw.choices(letters, k=draw.randint(1, 3))) + draw.choice(["", "-"])
        width, first = len(str(rows)) + draw.randint(0, 2), draw.choice([1, 1, 101, 1000])
        return [f"{prefix}{first + row:0{width}}" for row in range(rows)]
    if kind < 0.85:
        size = math.ceil(math.log(3 * rows + 30, len(letters))) + draw.randint(0, 1)
        numbers = draw.sample(range(len(letters) ** size), rows)
        return ["".join(letters[n // 26**at % 26] for at in range(size)) for n in numbers]
    return [f"{draw.getrandbits(64):016x}" for _ in range(rows)]


def integer_ids(draw: Random, rows: int, *, counted: float) -> list[str]:
    """`counted` is the chance that they count from 1."""
    if draw.random() < counted:
        kept = draw.choice([1, 1, 1, 1, 0.9, 0.6])  # rows get deleted
        return list(map(str, sorted(draw.sample(range(1, int(rows / kept) + 1), rows))))
    first = draw.choice([0, 10, 100, 101, 1000, 1001, 10_001, log_uniform(draw, 10, 10**7)])
    if draw.random() < 0.55:
        step = draw.choice([1, 1, 1, 10])
        return [str(first + step * row) for row in range(rows)]
    span = rows * log_uniform(draw, 2, 1000)
    return list(map(str, sorted(draw.sample(range(first, first + span), rows))))


def days(first: int, count: int, *, as_numbers: bool = False) -> list[str]:
    pattern = "%Y%m%d" if as_numbers else "%Y-%m-%d"
    return [(_FIRST_DAY + timedelta(first + day)).strftime(pattern) for day in range(count)]


def periods(draw: Random, count: int) -> list[str]:
    """Return days, weeks or years in a row."""
    if count < 100 and draw.random() < 0.5:
        first = draw.randint(1990, 2024) - count
        return [str(first + year) for year in range(count)]
    step = draw.choice([1, 7])
    return days(step * draw.randrange(100), step * count)[::step]


def referring(draw: Random, parents: int, rows: int) -> list[int]:
    """Return for each row the place of its parent."""
    places, kind = list(range(parents)), draw.random()
    if kind < 0.25:
        places = draw.sample(places, max(1, round(parents * draw.uniform(0.1, 0.9))))
    elif kind < 0.35:  # the newest parents have no children yet, or only they still do
        size = max(1, round(parents * draw.uniform(0.1, 0.9)))
        places = places[:size] if draw.random() < 0.7 else places[-size:]
    elif kind < 0.38:
        places = places[:1]
    if rows <= len(places) and draw.random() < 0.4:
        return draw.sample(places, rows) if draw.random() < 0.6 else places[:rows]
    if draw.random() < 0.7:
        draw.shuffle(places)
    skew = draw.choice([0, 0, 0.5, 1, 1.5])
    chosen = draw.choices(places, [(rank + 1) ** -skew for rank in range(len(places))], k=rows)
    if rows >= len(places) and draw.random() < 0.4:
        chosen[: len(places)] = places
    return sorted(chosen) if draw.random() < 0.2 else chosen


def with_missing(draw: Random, cells: Cells, chance: float) -> Cells:
    if draw.random() >= chance:
        return cells
    share = draw.choice([0.02, 0.1, 0.3, 0.7])
    # A warehouse has a number for "unknown".
    unknown = draw.choice([None] * 6 + ["0", "-1"]) if (cells[0] or "").isdigit() else None
    return [unknown if draw.random() < share else cell for cell in cells]


@cache
def category_values(name: str) -> list[str]:
    """The same in every database, as countries are: unrelated tables share them."""
    draw = Random(name)
    return texts(draw, draw.choice(_POOL_SIZES))


def attribute(
    draw: Random, rows: int, subjects: list[str], sizes: Sequence[int] = ()
) -> tuple[str, Cells]:
    """Return the name and the cells of a column that is no key.

    It may count some `subjects`, and by chance run up to one of the `sizes` of other tables.
    """
    kind, cells = draw.random(), Cells()
    if kind < 0.32:
        name = draw.choice(vocabulary.COUNTS)
        if draw.random() < 0.25:
            pattern = draw.choice(["number of {}s", "{} count", "num {}s", "total {}s", "{}s"])
            name = pattern.format(draw.choice(subjects))
        cells += map(str, _counts(draw, rows, sizes))
    elif kind < 0.36:
        name = draw.choice(vocabulary.RANKS)
        cells += map(str, draw.sample(range(1, rows + 1), rows))
    elif kind < 0.40:
        name, first = "year", draw.randint(1950, 2015)
        cells += (str(draw.randint(first, 2024)) for _ in range(rows))
    elif kind < 0.55:
        name, scale = draw.choice(vocabulary.AMOUNTS), log_uniform(draw, 5, 10**5)
        digits = draw.choice([0, 1, 2, 2])
        cells += (f"{scale * draw.lognormvariate(0, 0.7):.{digits}f}" for _ in range(rows))
    elif kind < 0.66:
        name = draw.choice(vocabulary.TIMES)
        cells += draw.choices(days(draw.randrange(2000), log_uniform(draw, 20, 900)), k=rows)
    elif kind < 0.74:
        name = draw.choice(vocabulary.TEXTS)
        cells += texts(draw, rows)
    elif kind < 0.78:
        name, size = draw.choice(vocabulary.CODES), log_uniform(draw, 2, 3 * rows + 2)
        cells += draw.choices(integer_ids(draw, size, counted=0.3), k=rows)
    elif kind < 0.82:
        name = draw.choice(["is active", "flag", "deleted", "sex", "treated"])
        cells += draw.choices(draw.choice(["01", "12", "YN"]), k=rows)
    else:
        name = draw.choice(vocabulary.CATEGORIES)
        cells += draw.choices(category_values(name), k=rows)
    return name, with_missing(draw, cells, 0.15)


def _counts(draw: Random, rows: int, sizes: Sequence[int]) -> list[int]:
    low, high, shape = draw.choice([0, 1, 1, 1]), log_uniform(draw, 3, 200), draw.random()
    if (small := [size for size in sizes if size < 100]) and draw.random() < 0.2:
        high, shape = draw.choice(small), 0
    if shape < 0.4:
        return [draw.randint(low, high) for _ in range(rows)]
    if shape < 0.7:
        return [low + int(draw.expovariate(3 / high)) for _ in range(rows)]
    return [max(low, round(draw.gauss(high, high / 4))) for _ in range(rows)]
