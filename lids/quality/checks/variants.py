"""One category written in several ways: by case, padding, punctuation, accents or abbreviation."""

import html
import re
from collections import defaultdict
from collections.abc import Iterator

import numpy as np
import pyarrow.compute as pc

from ...tables.words import strip_accents
from ..arrays import matches, totals
from ..column import CheckedColumn
from ..issues import Issue, Kind, Rule, cell_issue
from ..severity import ERROR, NOTE, WARNING
from ..table import CheckedTable

_MOST_DISTINCT = 200_000
_MOST_CATEGORIES, _MOST_INITIALS = 60, 8  # among more, an abbreviation fits one of them by chance
# Marks between digits, and signs such as + and <, change the meaning.
_PUNCTUATION = re.compile(r"(?<=[^\W\d])[-_](?=\s*\w)|(?<= )- |(?<!\d)[.,]|[.,](?!\d)|\"")
_SPACES = re.compile(r"(?<!\d)\s+|\s+(?!\d)")
_GARBLED = r"[ÃÂ][\x{80}-\x{BF}]|â€|\x{FFFD}"
_RARE = 0.05  # of the rows
_ADVICE = "Write each in one way."


def check(table: CheckedTable) -> Iterator[Issue]:
    for column in table.columns:
        if not column.is_written or len(column.counts) < 2:
            continue
        if column.format.type == "boolean":
            yield _truth_words(column)
        elif column.is_text:
            if not pc.all(pc.string_is_ascii(column.texts)).as_py():
                yield _garbled(column)
            if column.profile.uniqueness < 0.9 and len(column.counts) <= _MOST_DISTINCT:
                yield from _variants(column)
                yield from _abbreviations(column)
            yield from _padding(column)


def _truth_words(column: CheckedColumn) -> Issue:
    cells: dict[int, str | None] = {}
    for truth in (0, 1):
        places = np.flatnonzero(column.values == truth)
        if len(places) > 1:
            usual = int(places[column.counts[places].argmax()])
            cells |= dict.fromkeys(places[places != usual].tolist(), column.distinct[usual].as_py())
    what = "A truth value is written in another way than usual"
    return cell_issue(column, cells, Kind.SPELLING, WARNING, "variants", what, _ADVICE)


def _garbled(column: CheckedColumn) -> Issue:
    cells: dict[int, str | None] = {}
    for at in np.flatnonzero(matches(column.texts, _GARBLED)).tolist():
        try:
            cells[at] = column.texts[at].as_py().encode("cp1252").decode()
        except UnicodeError:
            cells[at] = None
    what = "Letters were garbled by a wrong encoding"
    advice = "Export the text again as UTF-8."
    return cell_issue(column, cells, Kind.FORMAT, WARNING, "encoding", what, advice)


def essence_of(text: str) -> str:
    text = html.unescape(text).replace(" & ", " and ") if "&" in text else text
    text = text.replace("’", "'")
    return _SPACES.sub("", _PUNCTUATION.sub("", strip_accents(text).casefold()))


def _variants(column: CheckedColumn) -> Iterator[Issue]:
    if column.share(r"^.{0,80}$") < 0.5 and column.profile.uniqueness > 0.5:
        return  # prose
    alike = defaultdict[str, list[tuple[int, int, str]]](list)
    for at, text, count in zip(*column.live_texts(), strict=True):
        alike[essence_of(text) or text].append((count, at, text))
    sure, likely, possible = (dict[int, str | None]() for _ in range(3))
    is_padded = (
        column.counts[matches(column.distinct, r"^\s|\s$")].sum() > 0.9 * column.profile.filled
    )
    is_free_text = len(alike) > _MOST_CATEGORIES and column.profile.uniqueness > 0.3
    for essence, group in alike.items():
        if len(group) < 2:
            continue
        (most, usual, usual_text), *others = sorted(group, key=lambda each: (-each[0], each[1]))
        meant = column.distinct[usual].as_py()
        if meant.strip() != meant and not is_padded:  # then the commonest is wrong as well
            likely |= {
                at: usual_text for _, at, _ in group if column.distinct[at].as_py() != usual_text
            }
            continue
        for count, at, text in others:
            is_rare = 5 * count <= most
            # In a short code, case can be what tells two things apart.
            is_code = len(essence) <= 2 and text != usual_text and not (is_rare and count < 50)
            found = possible if is_code or (is_free_text and most < 5) else likely
            suggestion = meant if most > count or text == usual_text else None
            (sure if found is likely and is_rare else found)[at] = suggestion
    what = "Differs from a commoner value only by case, spaces or punctuation"
    severity = ERROR if sure and not is_free_text else WARNING
    yield cell_issue(column, sure | likely, Kind.SPELLING, severity, "variants", what, _ADVICE)
    if not sure | likely:
        advice = "If they mean the same, write them alike."
        yield cell_issue(column, possible, Kind.SPELLING, NOTE, "variants", what, advice)


def _abbreviations(column: CheckedColumn) -> Iterator[Issue]:
    """M among Male and Female, or United States among US and UK."""
    if not 2 < np.count_nonzero(column.live) <= _MOST_CATEGORIES:
        return
    rows = {text: (at, count) for at, text, count in zip(*column.live_texts(), strict=True)}
    cells: dict[int, str | None] = {}
    for text, (at, count) in rows.items():
        meant = [other for other in rows if _abbreviates(text, other)]
        if len(text) == 1 and len(rows) > _MOST_INITIALS:
            continue
        if len(meant) == 1 and sum(_abbreviates(other, meant[0]) for other in rows) == 1:
            other_at, other_count = rows[meant[0]]
            if other_count >= max(2 * count, 5):
                cells[at] = meant[0]
            elif count >= max(2 * other_count, 5):
                cells[other_at] = text
    cells = _codes_for_names(rows) | cells
    what = "Is the short or the long form of a commoner value"
    yield cell_issue(column, cells, Kind.SPELLING, WARNING, "abbreviations", what, _ADVICE)


def _codes_for_names(rows: dict[str, tuple[int, int]]) -> dict[int, str | None]:
    """TX and FL among Texas and Florida: several rare codes, most of which fit a commoner name."""
    codes = [text for text in rows if re.fullmatch("[A-Z]{2,3}", text)]
    fitting = {
        code: [
            name
            for name, (_, count) in rows.items()
            if name not in codes and count >= 3 * rows[code][1] and not name.isupper()
            if re.match(".*".join(code), name, re.IGNORECASE)
        ]
        for code in codes
    }
    fitted = sum(map(bool, fitting.values()))
    is_rare = 3 * sum(rows[code][1] for code in codes) < sum(count for _, count in rows.values())
    if not is_rare or fitted < 2 or 2 * fitted < len(codes) or len(codes) < 3:
        return {}
    is_proven = fitted == len(codes)
    return {
        rows[code][0]: names[0] if is_proven and len(names) == 1 else None
        for code, names in fitting.items()
    }


def _abbreviates(short: str, long: str) -> bool:
    letters, words = short.replace(".", "").lower(), long.lower().replace("-", " ").split()
    if not letters.isalpha() or not words or not all(map(str.isalpha, words)):
        return False
    if len(words) > 1:
        initials = (word[0] for word in words if word not in ("of", "and", "the"))
        return short.isupper() and letters == "".join(initials)
    is_word = not long.isupper() or len(long) > 5 or len(letters) == 1 < len(long) - 2
    is_short = len(letters) == 1 or short.endswith(".") or (len(letters) == 3 and short.islower())
    return is_word and is_short and len(long) > len(letters) + 1 and words[0].startswith(letters)


def _padding(column: CheckedColumn) -> Iterator[Issue]:
    """Padding that makes no second value. In prose, or as a habit, it is only a note."""
    live = column.live
    is_padded = matches(column.distinct, r"^[\s\pZ]|[\s\pZ]$")
    if totals(is_padded.astype(int), live, 2)[1]:
        what, advice = "Has spaces before or after its text", "Trim them before you join or group."
        rows = column.rows_of(is_padded & (live > 0))
        is_rare = len(rows) <= _RARE * live.sum() and column.share("^.{1,40}$") > 0.95
        texts = column.texts.take(column.codes[rows]).to_pylist() if is_rare else ()
        rule, severity = Rule("trimmed", (column.name,)), WARNING if is_rare else NOTE
        yield Issue(Kind.FORMAT, severity, rule, column, what, advice, rows, texts)
