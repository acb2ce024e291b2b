"""Naming conventions, and other names for the same database: abbreviated, foreign or opaque."""

import string
from collections.abc import Callable
from functools import cache
from random import Random

from ....tables.roles import KEY_WORDS, NUMBER_WORDS
from ....tables.words import split_words
from . import values, vocabulary
from .labelled import Labelled

Case = Callable[[list[str]], str]

_CASES: list[Case] = [
    "_".join,
    "_".join,
    "".join,
    lambda words: "_".join(words).upper(),
    lambda words: "_".join(words).title(),
    lambda words: " ".join(words).title(),
    lambda words: "".join(word.title() for word in words),
    lambda words: "".join(word.title() for word in words),
    lambda words: "".join([*words[:1], *(word.title() for word in words[1:])]),
]
_CHINESE = range(0x4E00, 0x9FA0)


def plural(name: str) -> str:
    if name.endswith("person"):
        return name.removesuffix("person") + "people"
    if name.endswith("y") and name[-2] not in "aeiou":
        return name[:-1] + "ies"
    return name + ("es" if name.endswith(("s", "ch", "x")) else "s")


def abbreviate(draw: Random, name: str) -> str:
    """As `cust`, `cstmr` or `c` for `customer`, and `po` for `purchase order`."""
    kind, words = draw.random(), name.split()
    if kind < 0.25 or (len(words) > 1 and kind < 0.6):
        return "".join(word[0] for word in words)
    if kind < 0.8:
        return " ".join(word[: draw.randint(3, 4)] for word in words)
    return " ".join((w[0] + "".join(c for c in w[1:] if c not in "aeiou"))[:4] for w in words)


def with_names_recased(
    database: Labelled, case: Case, word: Callable[[str], str] = lambda word: word
) -> Labelled:
    """Replace each word of every name, and join the words by `case`."""

    def recase(name: str) -> str:
        return case([word(each) for each in split_words(name)]) or name

    return database.renamed(recase, lambda _, name: recase(name))


def in_any_case(database: Labelled, draw: Random) -> Labelled:
    return with_names_recased(database, draw.choice(_CASES))


def with_unknown_markers(database: Labelled, draw: Random) -> Labelled:
    """`AccountId` becomes `AccountSeq`."""
    marker, known = draw.choice(vocabulary.UNKNOWN_MARKERS), KEY_WORDS - NUMBER_WORDS
    return with_names_recased(database, draw.choice(_CASES), lambda w: marker if w in known else w)


def in_another_language(database: Labelled, draw: Random) -> Labelled:
    """Each word gets a made-up translation, so names relate as before and mean nothing."""
    is_chinese, keeps_id = draw.random() < 0.2, draw.random() < 0.4
    ending = "" if is_chinese else draw.choice(["s", "en", "er", "i", ""])

    @cache
    def translate(word: str) -> str:
        if word.isdigit() or (word == "id" and keeps_id):
            return word
        if word.endswith("s") and not word.endswith("ss"):
            return translate(word[:-3] + "y" if word.endswith("ies") else word[:-1]) + ending
        if is_chinese:
            return "".join(map(chr, draw.choices(_CHINESE, k=2)))
        return values.word(draw)[: len(word) + 1]

    return with_names_recased(database, "".join if is_chinese else draw.choice(_CASES), translate)


def with_opaque_names(database: Labelled, draw: Random) -> Labelled:
    """Either codes that are the same wherever the name was, as in `KUNNR`, or numbers alone."""

    @cache
    def code(_: str) -> str:
        return "".join(draw.choices(string.ascii_uppercase, k=5))

    if draw.random() < 0.75:
        return database.renamed(lambda path: code(f"/{path}"), lambda _, name: code(name.lower()))
    stem = draw.choice(["col", "V", "field_"])
    return database.renamed(lambda _: "t", lambda _table, _name: stem)


def with_table_prefixes(database: Labelled, draw: Random) -> Labelled:
    """Each column begins with letters of its table's name, as in `o_custkey`."""
    size = draw.randint(1, 3)
    return database.renamed(str, lambda path, name: f"{path[:size].lower()}_{name}")
