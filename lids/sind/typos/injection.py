"""Make typos as people do, to train on them and to see what they would do to a key."""

import random
import string

from ..schema import Column


def holds_digits(column: Column) -> bool:
    return column.is_number and not column.format.truth_words


def mistype(text: str, draw: random.Random, *, is_number: bool) -> str:
    """Add, drop, change or swap one character. A number stays a number."""
    at = draw.choice([at for at, char in enumerate(text) if char.isdigit() or not is_number] or [0])
    old, following = text[at], text[at + 1 : at + 2]
    new = draw.choice(string.digits if old.isdigit() else string.ascii_lowercase)
    options = [text[:at] + edit + text[at + 1 :] for edit in (new, "", old + new)]
    if is_number:
        options = [option for option in options if _keeps_its_form(option)]
    elif following.isalnum():
        options.append(text[:at] + following + old + text[at + 2 :])
    return draw.choice([option for option in options if option] or [text])


def _keeps_its_form(number: str) -> bool:
    whole, point, fraction = number.lstrip("-").partition(".")
    return bool(whole) and (whole == "0" or whole[0] != "0") and bool(fraction) == bool(point)
