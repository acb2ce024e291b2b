"""Take a name apart: what it is about, and the word that marks it as a key."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache

from rapidfuzz import fuzz

from ...tables.roles import COUNTER_WORDS, KEY_WORDS, NUMBER_WORDS, TIME_WORDS
from ...tables.words import split_words
from ..schema import Column
from .kinds import Kind, kind_of

_TABLE_WORDS = {
    "dim",
    "fact",
    "fct",
    "tbl",
    "table",
    "df",
    "raw",
    "stg",
    "data",
    "dataset",
    "export",
}
_ORDINALS = {"seq", "sequence", "line", "position", "pos", "index", "idx", "ordinal", "step"}
_QUANTITIES = {
    *("count", "cnt", "qty", "quantity", "amount", "total", "sum", "price", "cost", "size"),
    *("level", "rank", "rating", "score", "age", "length", "width", "height", "weight", "depth"),
    *("duration", "rate", "value", "percent", "estimate"),
}
_PLURAL = re.compile(r"(?<=...)(ies|(?<=ss)es|(?<!s)s|y)$")
CACHED_NAMES = 1 << 16  # pairs, which bounds the memory of a cache at a few megabytes
# Set by hand on the relational databases.
SHORTEST_STEM = 3  # bytes; fewer letters are found in other words by chance
_TABLE_INITIALS = 2  # the most letters of a prefix such as `ps_` in `ps_partkey`
_INITIALS_AND_MARKER = re.compile(rf"(.{{1,{_TABLE_INITIALS}}}?)({'|'.join(sorted(KEY_WORDS))})")
_LEADING_COLUMNS = 3  # an id stands among these, after a row counter at most
_ID_UNIQUENESS = 0.9  # as the profiler asks of an identifier
_COMMON_IN_TITLES = 0.7  # a word in this share of the tables' names says nothing of any

# How surely a subject names a table. Only their order matters, since trees split on them.
_BEGINS, _ENDS_WITH, _BEGINS_LAST_WORD, _CONTAINS, _CONTAINED = 0.9, 0.85, 0.8, 0.5, 0.3
NAMES_A_TABLE = _BEGINS_LAST_WORD
LEAST_LIKENESS = 0.8  # any two names share some letters


def squash(words: Iterable[str]) -> str:
    """Join words without their plurals, so that `OrderItems` equals `order_item`."""
    return "".join(_PLURAL.sub("", word) for word in words)


def letter_words(name: str) -> list[str]:
    return [word for word in split_words(name) if not word.isdigit()]


class Markers:
    """The words that mark a key: the usual ones, and those that this database uses so.

    `AccountSeq` in `Accounts` shows that `Seq` is one, and `Kundennr` in `Kunden` that `nr` is.
    `uid` is a key if it is the id of a table that begins with that letter.
    """

    def __init__(self, columns: Sequence[Column], titles: Mapping[str, str]) -> None:
        subjects = {squash(title.split()) for title in titles.values()}
        names = {squash(letter_words(column.name)) for column in columns}
        votes, seen = Counter[str](), set()
        self._initials = {
            word: found[1]
            for column in columns
            if _could_be_id(column) and len(words := letter_words(column.name)) == 1
            if (found := _INITIALS_AND_MARKER.fullmatch(word := words[0]))
            and (word not in KEY_WORDS or len(found[1]) == 1)
            and word[0] == titles[column.table.stem][:1]
        }
        for column in columns:
            title = titles[column.table.stem]
            if title not in seen and _could_be_id(column) and not sounds_like_counter(column.name):
                seen.add(title)
                rest, is_named = _beside_title(column.name, title)
                # A bare `Seq` counts if some column is called `AccountSeq`.
                subject, ending = squash(title.split()), squash([rest])
                if is_named or not names.isdisjoint([subject + ending, ending + subject]):
                    votes[rest] += 1 + column.is_number  # for text, one table is not enough
        own = {word for word, count in votes.items() if count > 1 and len(word) > 1}
        # `custkey` in `c_custkey` is a subject and a usual marker, and no marker of its own.
        own = {w for w in own if squash([w]) not in subjects and not _glued().search(w)}
        own -= TIME_WORDS | _QUANTITIES | {"name"}
        self._words = KEY_WORDS | own
        self._ending = _glued(own)

    def mark(self, name: str) -> bool:
        words = letter_words(name) or [""]
        is_marked = bool({words[0], words[-1]} & self._words or self._ending.search(words[-1]))
        is_marked |= words[-1] in self._initials
        return is_marked and not _sounds_like_count(words)

    def subject(self, name: str) -> list[str]:
        """What a name is about: `customer` for `c_customer_sk`, `CustomerID` and `customerid`."""
        words = [self._initials.get(word, word) for word in letter_words(name)]
        plain = [word for word in words if word not in self._words]
        if len(plain) > 1 and plain[0] == words[0] and len(words[0].encode()) <= _TABLE_INITIALS:
            plain = plain[1:]
        return [self._ending.sub("", word) for word in plain or words[:-1]]


def _glued(own: Iterable[str] = ()) -> re.Pattern[str]:
    """Match a marker at the end of a longer word. Of the usual short ones, only `id` is safe."""
    markers = {"id", *own, *(word for word in KEY_WORDS if len(word) >= SHORTEST_STEM)}
    endings = "|".join(map(re.escape, sorted(markers)))
    return re.compile(rf"(?:(?<=...)|(?<=[^\x00-\xff]))({endings})$")


def _could_be_id(column: Column) -> bool:
    is_code = kind_of(column) == Kind.INTEGER or column.type == "string"
    return is_code and column.position < _LEADING_COLUMNS and column.uniqueness >= _ID_UNIQUENESS


def _beside_title(name: str, title: str) -> tuple[str, bool]:
    """Return the one word of a name that is not its table's, and whether any is its table's."""
    words, stems = letter_words(name), [squash([word]) for word in title.split()]
    rest = [w for w in words if not any(s.startswith(squash([w])) for s in stems)]
    if len(words) == 1 and rest:
        whole = "".join(title.split())
        # The table may have an ending of a letter or two that the column lacks.
        for stem in (whole, whole[:-1], whole[:-2]):
            if len(stem.encode()) >= SHORTEST_STEM and words[0].startswith(stem):
                return words[0].removeprefix(stem), True
    return rest[0] if len(rest) == 1 else "", len(rest) < len(words)


def sounds_like_counter(name: str) -> bool:
    """As `ROW_ID`, `rownames`, `#` and `Unnamed: 0` do."""
    words = set(letter_words(name))
    return words <= COUNTER_WORDS | KEY_WORDS and (not words or not words <= KEY_WORDS)


def sounds_like_ordinal(name: str) -> bool:
    """As `line_no` does, which numbers the rows that belong to one parent."""
    words = split_words(name)
    return not _ORDINALS.isdisjoint(words) or (words or [""])[-1] in NUMBER_WORDS


def sounds_like_quantity(name: str, is_marked: bool) -> bool:
    words = split_words(name) or [""]
    is_listed = words[-1] in _QUANTITIES | _ORDINALS or words[0] in _QUANTITIES
    return not is_marked and (is_listed or _sounds_like_count(words))


def _sounds_like_count(words: list[str]) -> bool:
    """As `number_of_floors` and `num_floors` do."""
    return words[0] in NUMBER_WORDS and ("of" in words or is_plural(words[-1]))


def is_plural(word: str) -> bool:
    return word.endswith("s") and not word.endswith(("ss", "us"))


def sounds_like_time(name: str) -> bool:
    return not TIME_WORDS.isdisjoint(split_words(name))


@lru_cache(CACHED_NAMES)
def names_table(subject: str, title: str) -> float:
    """From 0 to 1: whether a subject is what a table lists, as `cust` is for `customers`."""
    words = split_words(title) or [title]
    whole, head = squash(words), squash(words[-1:])
    if len(subject.encode()) < SHORTEST_STEM:
        return float(subject == whole)
    alike, is_long = fuzz.ratio(subject, whole) / 100, len(whole.encode()) >= SHORTEST_STEM
    return max(
        alike * (alike > LEAST_LIKENESS),
        _BEGINS * (len(words) == 1 and whole.startswith(subject)),
        _ENDS_WITH * (is_long and subject.endswith(whole)),
        _BEGINS_LAST_WORD * head.startswith(subject),
        _CONTAINS * (is_long and whole in subject),
        _CONTAINED * (subject in whole),
    )


def titles_of(stems: set[str]) -> dict[str, str]:
    """Drop from the names of tables what says nothing of them, as `shop_dim_` before most."""
    words = {stem: split_words(stem) for stem in stems}
    uses = Counter(word for each in words.values() for word in set(each))
    most = max(_COMMON_IN_TITLES * len(stems), 2)
    idle = _TABLE_WORDS | {word for word, count in uses.items() if count > most}
    return {
        stem: " ".join(w for w in each if w not in idle) or stem for stem, each in words.items()
    }
