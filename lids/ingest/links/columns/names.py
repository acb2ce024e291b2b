"""What the name of a column says about the things that its numbers count."""

from functools import lru_cache

from ....profiler.encoders.splitting import split_words, strip_accents
from ....profiler.meaning import hash_word, singular

_KEY_WORDS = frozenset(
    {"id", "key", "pk", "fk", "sk", "code", "cd", "no", "nr", "num", "nbr", "number", "ref"}
)
_COUNTER_WORDS = frozenset(
    {"index", "idx", "row", "rowname", "record", "unnamed", "column", "col", "field", "level"}
    | {"serial", "sno", "sl", "sr", "seq", "sequence", "rank", "obs"}
)


@lru_cache(maxsize=1 << 16)
def name_words(name: str) -> tuple[str, ...]:
    """Return the words of a name, in the singular.

    >>> name_words("Order_Details.customerid")
    ('order', 'detail', 'customer', 'id')
    """
    words = [singular(word) for word in split_words(strip_accents(name))] or [name.strip()]
    for suffix in ("id", "key"):
        if words[-1].endswith(suffix) and len(words[-1]) > len(suffix) + 2:
            return (*words[:-1], singular(words[-1].removesuffix(suffix)), suffix)
    return tuple(words)


def is_key_name(name: str) -> bool:
    words = set(name_words(name))
    return bool(words & _KEY_WORDS) and not words & _COUNTER_WORDS


def subject_words(name: str) -> list[str]:
    """Return the words that say more than "this is a number of a row"."""
    return [
        word
        for word in name_words(name)
        if word.isalpha() and (len(word) > 1 or not word.isascii())
        if word not in _KEY_WORDS and word not in _COUNTER_WORDS
    ]


def subject(name: str) -> int:
    """Hash what a name is about: `ShipToAddressID` and `addresses` agree, and `id` gives 0."""
    words = subject_words(name)
    return hash_word(words[-1]) if words else 0
