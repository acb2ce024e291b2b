"""What the name of a column says about the things that its numbers count."""

from collections.abc import Sequence
from functools import lru_cache

from ...profiler.encoders.vocabulary import lookup_words
from ...profiler.meaning import hash_word
from ...tables.roles import AMOUNT_WORDS, COUNTER_WORDS, KEY_WORDS

# Beside counters, names that say nothing of what a column is about.
_VAGUE_WORDS = COUNTER_WORDS | {
    "record",
    "column",
    "col",
    "field",
    "level",
    "seq",
    "sequence",
    "rank",
}
_PLACEHOLDER_WORDS = frozenset({"col", "column", "field", "unnamed", "var", "attr", "attribute"})


@lru_cache(maxsize=1 << 16)
def name_words(name: str) -> tuple[str, ...]:
    """Return the words of a name, also where a key's suffix is written without a break.

    >>> name_words("Order_Details.customerid")
    ('order', 'details', 'customer', 'id')
    """
    *words, last = lookup_words(name) or [name.strip()]
    for suffix in ("id", "key"):
        if last.endswith(suffix) and len(last) > len(suffix) + 2:
            return (*words, last.removesuffix(suffix), suffix)
    return (*words, last)


def is_key_name(name: str) -> bool:
    words = set(name_words(name))
    return bool(words & KEY_WORDS) and not words & _VAGUE_WORDS


def is_count_name(name: str) -> bool:
    """`order_count` holds no `order_id`, though `ships to store` holds a store."""
    return not (AMOUNT_WORDS - {"in", "to", "at"}).isdisjoint(name_words(name))


def _subject_words(name: str) -> list[str]:
    """Return the words that say more than "this is a number of a row"."""
    return [
        word
        for word in name_words(name)
        if word.isalpha() and (len(word) > 1 or not word.isascii())
        if word not in KEY_WORDS and word not in _VAGUE_WORDS
    ]


def subject(name: str) -> int:
    """Hash what a name is about: `ShipToAddressID` and `addresses` agree, and `id` gives 0."""
    words = _subject_words(name)
    return hash_word(words[-1]) if words else 0


def are_placeholders(names: Sequence[str]) -> list[bool]:
    """Mark the names that only number the columns, as in a table that had no header.

    >>> are_placeholders(["a0", "a1", "Unnamed: 2"]), are_placeholders(["B12", "iron", "zinc"])
    ([True, True, True], [False, False, False])
    """
    stems = list(map(_numbered_stem, names))
    are_short = [stem is not None and len(stem) < 2 for stem in stems]
    is_usual = 2 * sum(are_short) > len(names)
    pairs = zip(stems, are_short, strict=True)
    return [stem in _PLACEHOLDER_WORDS or (is_short and is_usual) for stem, is_short in pairs]


@lru_cache(maxsize=1 << 16)
def _numbered_stem(name: str) -> str | None:
    *words, last = name_words(name)
    return "".join(words) if last.isdigit() and len(last) < 4 else None  # a year is a name
