"""The ways in which people misspell and shorten words."""

import random
import re
import string
from functools import cache
from pathlib import Path


@cache
def usual_abbreviations() -> dict[str, str]:
    """Return what the abbreviations that are usual in column names stand for."""
    text = Path(__file__).with_name("abbreviations.txt").read_text(encoding="utf-8")
    return dict(re.findall(r"(\w+) ([\w ]+)", text))


def abbreviations_of(word: str) -> list[str]:
    """Return likely short forms: "customer" gives "cust", "cstm" and "cstmr"."""
    if len(word) < 5 or not (word.isascii() and word.isalpha()):
        return []
    skeleton = word[0] + re.sub(r"(.)\1", r"\1", re.sub("[aeiou]", "", word[1:]))
    forms = dict.fromkeys([word[:4], skeleton[:4], skeleton])
    return [form for form in forms if 3 <= len(form) < len(word)]


def with_typo(text: str, rng: random.Random) -> str:
    """Drop, double, replace or swap one character."""
    if len(text) < 3:
        return text
    at = rng.randrange(len(text) - 1)
    first, second = text[at], text[at + 1]
    wrong = rng.choice(string.digits if first.isdigit() else string.ascii_lowercase)
    edit = rng.choice([second, first + first + second, wrong + second, second + first])
    return text[:at] + edit + text[at + 2 :]
