"""Choose the dialect under which a text is the most consistent table.

Python's and other sniffers judge all lines alike, so titles and ragged rows mislead them.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from .aligned import find_spans
from .dialect import COLONS, ONE_COLUMN, SPACE, Dialect
from .kinds import NUMBER, Row, is_rule, is_value, kind_of, surest_data
from .layout import HEAD_ROWS, find_layout

_SEPARATORS = "\t;|,"  # a tie goes to the one that is rarer in ordinary text
_BY_SUFFIX = {".csv": ",", ".tsv": "\t", ".tab": "\t", ".psv": "|"}
_PROBED_ROWS, _PROBED_CELLS, _PROBED_CHARACTERS = 20, 40, 200
_VALID_ROWS = 100
_LEFTOVER = re.compile(r"""\t|[;|]|::|[^\d ],\S|^\s*"|"\s*$|^'.*'$|\S {2,}\S""")

# A score is the share of the rows that have the table's width, raised or lowered by these.
_VALUES, _LEFTOVERS, _STRAY_QUOTES, _STARTS_FIRST = 0.5, 0.3, 0.5, 0.25
_LEAST_SCORE, _REGULAR, _LEVEL = 0.4, 0.75, 0.05


@dataclass(frozen=True)
class Choice:
    dialect: Dialect
    is_regular: bool = False
    runner_up: Dialect | None = None  # one with another separator that does about as well


@dataclass(frozen=True)
class _Trial:
    dialect: Dialect
    rows: list[Row]
    first_line: int  # where the first of the rows that have the table's width starts
    regular: float
    values: float  # the share of the characters that are in numbers, dates and the like
    score: float
    is_valid: bool  # every record has the same width, and no quote is out of place


def find_dialect(lines: Sequence[str], suffix: str, given: str | None, *, is_last: bool) -> Choice:
    """Judge by the first lines of a file. `given` is the user's separator."""
    if given is None and (declared := re.fullmatch(r'"?sep=([^\w"\r\n])"?\s*', lines[0])):
        given = declared[1]
    named = _BY_SUFFIX.get(suffix)
    if only := _only_candidate(lines, given or named, is_last=is_last):
        return Choice(only, is_regular=True)
    if trials := _trials(lines, given, named, is_last=is_last):
        choice, best = _choose(trials, named)
        if given or not _is_one_column(best, lines, named):
            return choice
        is_level = choice.is_regular and best.dialect.separator not in (",", SPACE)
        return Choice(ONE_COLUMN, runner_up=best.dialect if is_level else None)
    if given:
        return Choice(Dialect(given, skips_spaces=given == SPACE))
    cells = [line.strip() for line in lines[1:_PROBED_ROWS] if line.strip()]
    return Choice(ONE_COLUMN, len(cells) >= _PROBED_ROWS // 2 and all(map(_is_number, cells)))


def _trials(
    lines: Sequence[str], given: str | None, named: str | None, *, is_last: bool
) -> list[_Trial]:
    sample = "".join(line[: 20 * _PROBED_CHARACTERS] for line in lines[:HEAD_ROWS])
    marks = [given] if given else [mark for mark in _SEPARATORS if mark in sample]
    plain = _try(Dialect(given or named or ","), lines, is_last=is_last)
    standard = plain if plain and plain.is_valid and given != SPACE else None
    if standard:  # only a separator that is in the first line can make a valid table as well
        marks = [mark for mark in marks if mark in lines[0] or mark == given]
    dialects = [each for mark in marks if mark != SPACE for each in _variants(mark, sample)]
    if not (given or named) and all(COLONS in line for line in lines[:_PROBED_ROWS]):
        dialects.append(Dialect(COLONS))
    if given == SPACE or not (given or (standard and named)):
        dialects += _spaced(lines)
    tried = (
        plain if plain and dialect == plain.dialect else _try(dialect, lines, is_last=is_last)
        for dialect in dialects
    )
    trials = [trial for trial in tried if trial and (given or _is_plausible(trial, named))]
    valid = {t.dialect.separator for t in trials if t.is_valid and _is_plain(t.dialect)}
    trials = [t for t in trials if t.dialect.separator not in valid or _may_overrule(t, lines)]
    return ([trial for trial in trials if trial.is_valid] or [standard]) if standard else trials


def _choose(trials: Sequence[_Trial], named: str | None) -> tuple[Choice, _Trial]:
    first_line = min((t.first_line for t in trials if t.regular >= _REGULAR), default=0)

    def score(trial: _Trial) -> float:
        return trial.score * (1 + _STARTS_FIRST * (trial.first_line == first_line))

    ranked = sorted(trials, key=score, reverse=True)
    best = ranked[0]
    # A file that is valid as what its name says is read otherwise only if that shows more values.
    expected = next((t for t in ranked if t.is_valid and t.dialect.separator == named), best)
    best = expected if best.values <= expected.values + _LEVEL else best
    level = (
        other.dialect
        for other in ranked
        if score(other) > score(best) - _LEVEL
        and other.dialect.separator not in (best.dialect.separator, SPACE)
        and _cells(other) != _cells(best)
    )
    return Choice(best.dialect, best.regular >= _REGULAR, next(level, None)), best


def _only_candidate(
    lines: Sequence[str], separator: str | None, *, is_last: bool
) -> Dialect | None:
    """Most files are valid under the expected separator, and leave nothing else to try."""
    if separator in (None, SPACE) or any(mark in lines[0] for mark in {*_SEPARATORS} - {separator}):
        return None
    start, notes = "".join(lines[:_PROBED_ROWS]), Counter[str]()
    if len([*_variants(str(separator), start)]) > 1:
        return None
    records = Dialect(str(separator)).records(lines, notes, is_last=is_last)
    widths = {len(row) for _, row in islice(records, _VALID_ROWS) if row}
    return Dialect(str(separator)) if len(widths) == 1 < min(widths) and not notes else None


def _is_number(cell: str) -> bool:
    return kind_of(cell) == NUMBER


def _is_plain(dialect: Dialect) -> bool:
    return dialect == Dialect(dialect.separator)


def _may_overrule(trial: _Trial, lines: Sequence[str]) -> bool:
    """Where plain quoting is valid, other quotes are text, unless the first line has them too."""
    if trial.dialect.quote == "'":
        is_quoted = lines[0].startswith(("'", '"')) or f"{trial.dialect.separator}'" in lines[0]
        return is_quoted and '"' not in "".join(lines[1:_PROBED_ROWS])
    return trial.dialect.escape is None


def _cells(trial: _Trial) -> list[str]:
    return [cell.strip() for cell in trial.rows[-1]]


def _variants(separator: str, sample: str) -> Iterator[Dialect]:
    plain, mark = Dialect(separator), re.escape(separator)
    yield plain
    if f'{separator} "' in sample:
        yield replace(plain, skips_spaces=True)
    if "'" in sample and re.search(rf"(^|\n|{mark} ?)'[^'\n]*'[{mark}\r\n]", sample):
        yield replace(plain, quote="'", skips_spaces=f"{separator} '" in sample)
    if '\\"' in sample:
        yield replace(plain, escape="\\")


def _spaced(lines: Sequence[str]) -> list[Dialect]:
    used = [line for line in lines[:HEAD_ROWS] if line.strip() and not is_rule([line.strip()])]
    used = [line[: 10 * _PROBED_CHARACTERS] for line in used if not line.startswith("#")]
    later = used[len(used) // 2 :][-_PROBED_ROWS:]
    if not any(SPACE in line.strip() for line in later):
        return []
    words = Dialect(SPACE, skips_spaces=True)
    counts = Counter(len(row) for _, row in words.records(later))
    is_regular = max(counts.values()) >= len(later) - len(later) // 10
    if is_regular and not _has_phrases(used, max(counts, key=counts.__getitem__)):
        return [words]
    if not any("  " in line.strip() for line in later):
        return [words]
    spans = dict.fromkeys(find_spans(later, least_spaces) for least_spaces in (2, 1))
    return [words, *(replace(words, spans=each) for each in spans if len(each) > 1)]


def _has_phrases(lines: Sequence[str], words: int) -> bool:
    """Whether some line, such as the header, is set out in columns and has other than `words`."""
    split = ((re.split(r"\s{2,}", line.strip()), line.split()) for line in lines)
    return any(len(phrases) > 1 and len(each) != words for phrases, each in split)


def _try(dialect: Dialect, lines: Sequence[str], *, is_last: bool) -> _Trial | None:
    notes, rows, starts, start = Counter[str](), list[Row](), [], 0
    some = lines[:HEAD_ROWS] if dialect.separator == SPACE else lines
    for end, row in islice(dialect.records(some, notes, is_last=is_last), HEAD_ROWS):
        if (len(row) > 1 or (row and row[0].strip())) and not is_rule(row):
            rows.append(row)
            starts.append(start)
        start = end
    is_valid = len(set(map(len, rows))) == 1
    if not is_valid and (kept := [at for at, row in enumerate(rows) if row[0][:2] != "# "]):
        rows, starts = [rows[at] for at in kept], [starts[at] for at in kept]
    widths = Counter(len(row) for row in surest_data(rows) if len(row) > 1)
    widths = widths or Counter(len(row) for row in rows[len(rows) // 2 :] if len(row) > 1)
    if not widths:
        return None
    width = widths.most_common(1)[0][0]
    lengths = [len(row) for row in rows]
    # The table starts at the first row of its width, or at a header of another width above that.
    starts_run = (at for at in range(len(rows)) if lengths[at : at + 3] == [width] * 3)
    first = lengths.index(width)
    if dialect.separator == SPACE:  # in prose, some line has any number of words
        first = next(starts_run, first)
    if 0 < first < 3 and lengths[first - 1] > 1 and dialect.separator != SPACE:
        first -= 1
    # Several tables each have a width of their own, and a ragged row still shows the separator.
    fits = [
        1 if n == width or (n > 1 and [n] * 3 == lengths[at - 1 : at + 2]) else 0.5 * (n > 1)
        for at, n in enumerate(lengths[first:], first)
    ]
    counted = len(fits) + min(first, 3) / 4
    body = [row for row in rows[first:] if len(row) > 1][-_PROBED_ROWS:]
    cells = [cell.strip()[:_PROBED_CHARACTERS] for row in body for cell in row[:_PROBED_CELLS]]
    cells = [cell for cell in cells if kind_of(cell)] or [""]
    values = sum(len(cell) for cell in cells if is_value(cell)) / (sum(map(len, cells)) or 1)
    leftovers = sum(bool(_LEFTOVER.search(cell)) for cell in cells if not is_value(cell))
    quality = 1 + _VALUES * values - _LEFTOVERS * leftovers / len(cells)
    strays = sum(count for note, count in notes.items() if "stray" in note) / len(rows)
    return _Trial(
        dialect,
        rows,
        starts[first],
        fits.count(1) / counted,
        values,
        sum(fits) / counted * quality * (1 - _STRAY_QUOTES * strays),
        is_valid and not strays,
    )


def _is_plausible(trial: _Trial, named: str | None) -> bool:
    if trial.dialect.separator != SPACE:
        is_only_first = len(trial.rows) > 1 and all(len(row) == 1 for row in trial.rows[1:])
        return trial.score > _LEAST_SCORE and not is_only_first
    if trial.regular < _REGULAR:
        return False
    # Names and sentences have spaces too, so spaces need numbers, or a header above values.
    cells = [cell for row in surest_data(trial.rows) for cell in row[:_PROBED_CELLS] if cell]
    is_numeric = 2 * sum(map(_is_number, cells)) > len(cells)
    return is_numeric or (not named and find_layout(trial.rows).is_plain)


def _is_one_column(best: _Trial, lines: Sequence[str], named: str | None) -> bool:
    """Whether the first line is one name above whole cells, and no title above a table."""
    separator, name = best.dialect.separator, lines[0].strip()
    if len(best.rows[0]) > 1 or len(lines) < 2 or not name or not lines[1].strip():
        return False
    below = [line.strip() for line in lines[1:_PROBED_ROWS] if line.strip()]
    if all(map(is_value, below)):  # such as 1,5
        return True
    layout = find_layout(best.rows)
    is_long = len(name.split()) > 3 and (layout.header_rows > 0 or not named)
    is_title = is_long or name.startswith(("#", "sep="))
    if is_title or separator in (",", named) or (separator == "\t" and not named):
        return False
    commas = _try(Dialect(), lines, is_last=True)
    is_numeric = separator == SPACE and len(best.rows[-1]) > 2
    return not commas and (best.regular < _REGULAR or not (is_numeric or layout.is_plain))
