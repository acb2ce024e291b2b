"""Rare values that are a common one after an accident: cut short, doubled, marked up, misread."""

import re
from bisect import bisect_left
from collections.abc import Iterator

from .. import damage
from ..column import CheckedColumn
from ..issues import Issue, Kind, cell_issue
from ..severity import WARNING
from ..table import CheckedTable

_COMMON = 4  # times as many rows as a damaged copy has
_COMMONER = 2  # the same, for damage that no sound value looks like
_MOST_DISTINCT, _LONGEST = 20_000, 120
_MOST_CATEGORIES = 200  # among more, as among surnames, one begins like another by chance
_SHORTEST = 4  # characters; A* is another grade than A


def check(table: CheckedTable) -> Iterator[Issue]:
    for column in table.columns:
        is_repeated = column.profile.uniqueness < 0.5 and len(column.counts) <= _MOST_DISTINCT
        if column.is_text and is_repeated:
            yield _damaged(column)


def _damaged(column: CheckedColumn) -> Issue:
    places, texts, counts = column.live_texts()
    rows = {t: n for t, n in zip(texts, counts, strict=True) if _SHORTEST <= len(t) <= _LONGEST}
    common = sorted((text for text, n in rows.items() if n >= _COMMON), key=rows.__getitem__)
    by_case = {text.casefold(): text for text in common}
    by_words = {_words(text): text for text in common}
    by_rest = {text[1:]: text for text in common}
    ordered, most = sorted(common), max(counts, default=0)
    cells: dict[int, str | None] = {}
    for at, text, count in zip(places, texts, counts, strict=True):
        if text not in rows or count * _COMMONER > most:
            continue
        sure = (by_case.get(each.casefold()) for each in _undone(text) if each != text)
        meant = {each for each in sure if each and rows[each] >= _COMMONER * count}
        likely = [by_words.get(_words(text))]
        if " " in text or len(rows) <= _MOST_CATEGORIES:
            likely += _longer(text, ordered)
        if text in by_rest and (text[0].islower() > by_rest[text][0].islower()):
            likely.append(by_rest[text])
        meant = meant or {each for each in likely if each and rows[each] >= _COMMON * count}
        if meant:
            cells[at] = meant.pop() if len(meant) == 1 else None
    what = "Is a commoner value, but cut short, doubled, reordered or with stray characters"
    return cell_issue(
        column, cells, Kind.SPELLING, WARNING, "damage", what, "Write each in one way."
    )


def _undone(text: str) -> list[str]:
    cleaned = damage.as_latin(damage.without_invisible(damage.without_markup(text)))
    readings = [damage.without_edge_marks(cleaned), damage.with_digits_for_letters(text)]
    if re.search(r"\d", text) and not re.search(r"\b(?=\w*\d)\w{1,3}\b", text):  # not CT5 or A4
        readings += damage.with_letters_for_digits(text)
    if doubled := re.fullmatch(r"(.+) ?\1", text):
        readings.append(doubled[1])
    return readings


def _words(text: str) -> tuple[str, ...]:
    """Its words in any order; but the order of a route, a list or a match has a meaning."""
    words = text.split()
    is_name = all(word.isalpha() and len(word) > 2 for word in words)
    return tuple(sorted(words)) if is_name else (text,)


def _longer(text: str, ordered: list[str]) -> list[str]:
    """The values that begin with `text`, if it ends in the middle of one of their words."""
    fragment = re.search(r"[^\W\d_]*$", text)[0]  # type: ignore[index]
    start, found = bisect_left(ordered, text), []
    for other in ordered[start : start + 3]:
        rest = other.removeprefix(text)
        if len(fragment.strip("IVX")) > 1 and rest != other and re.match(r"[^\W\d_]{2}", rest):
            is_word = len(fragment) >= _SHORTEST - (" " not in text) and damage.is_known(fragment)
            found += [other] * (not is_word and len(other) >= len(text) + 2 > _SHORTEST + 1)
    return found
