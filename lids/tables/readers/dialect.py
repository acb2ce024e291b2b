"""Split text into records, and find the separator under which it forms a table."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from .layout import kind_of

LONGEST_RECORD = 64 << 20
csv.field_size_limit(max(csv.field_size_limit(), LONGEST_RECORD))

_SEPARATORS = "\t;|,"  # a tie goes to the one that is rarer in ordinary text
_PROBED_ROWS, _PROBED_CELLS = 60, 40
_LEFTOVER = re.compile(r"""[\t;|]|^\s*"|"\s*$|^'.*'$""")


@dataclass(frozen=True)
class Dialect:
    separator: str = ","
    quote: str = '"'
    escape: str | None = None
    skips_spaces: bool = False

    def records(
        self, lines: Sequence[str], *, is_last: bool = True
    ) -> Iterator[tuple[int, list[str]]]:
        """Yield each record with the number of lines read so far.

        A quote that is never properly closed costs only its own line, not the rows after it.
        Unless `is_last`, a record that is still open at the end is left unread.
        """
        if self.separator == " ":
            lines = [line.strip().replace("\t", " ") + "\n" for line in lines]
        done = 0
        while done < len(lines):
            start = done
            reader = self._reader(map(lines.__getitem__, range(start, len(lines))), strict=True)
            try:
                for record in reader:
                    done = start + reader.line_num
                    yield done, record
            except csv.Error as error:
                if not is_last and "end of data" in str(error):
                    return
                line = lines[done].rstrip("\r\n")
                done += 1
                is_paired = line.count(self.quote) % 2 == 0
                yield done, next(self._reader([line])) if is_paired else line.split(self.separator)

    def _reader(self, lines: Iterator[str] | list[str], *, strict: bool = False) -> "csv._reader":  # type: ignore[name-defined]
        return csv.reader(
            lines,
            delimiter=self.separator,
            quotechar=self.quote,
            escapechar=self.escape,
            skipinitialspace=self.skips_spaces,
            strict=strict,
        )


# No text holds this separator, so each line is one cell.
ONE_COLUMN = Dialect("\x1f")


def split_lines(text: str) -> list[str]:
    """Split at line ends only; `str.splitlines` also splits at characters that cells may hold."""
    return io.StringIO(text, newline="").readlines()


def find_dialect(lines: Sequence[str], given: str | None = None) -> tuple[Dialect, float]:
    """Return the dialect that makes the most regular table, and the share of rows that fit it.

    Sniffers judge a file by all of its lines alike, so titles and ragged rows mislead them.
    """
    sample = "".join(lines[:_PROBED_ROWS])
    candidates = []
    for separator in given or (mark for mark in _SEPARATORS if mark in sample):
        plain, mark = Dialect(separator, skips_spaces=separator == " "), re.escape(separator)
        candidates.append(plain)
        if f'{separator} "' in sample:
            candidates.append(replace(plain, skips_spaces=True))
        if re.search(rf"(^|{mark} ?)'[^'\n]*'[{mark}\r\n]", sample):
            candidates.append(replace(plain, quote="'", skips_spaces=f"{separator} '" in sample))
        if re.search(rf'\\"[^{mark}"\r\n]', sample):
            candidates.append(replace(plain, escape="\\"))
    rated = [(_rate(dialect, lines), dialect) for dialect in candidates]
    (score, regular), best = max(rated, key=lambda pair: pair[0][0], default=((0, 0), ONE_COLUMN))
    if score > 0.4 or given:
        return best, regular
    spaced = Dialect(" ", skips_spaces=True)
    rows = _probe(spaced, lines)
    kinds = Counter(kind_of(cell) for row in rows[1:] for cell in row[:_PROBED_CELLS])
    _, regular = _rate(spaced, lines)
    # Names and sentences have spaces too, so spaces separate only what is mostly numbers.
    if regular >= 0.75 and kinds["number"] > 0.5 * kinds.total():
        return spaced, regular
    return ONE_COLUMN, 1.0


def _probe(dialect: Dialect, lines: Sequence[str]) -> list[list[str]]:
    records = (record for _, record in dialect.records(lines) if "".join(record).strip())
    return list(
        islice((r for r in records if not r[0].startswith("#") or len(r) > 2), _PROBED_ROWS)
    )


def _rate(dialect: Dialect, lines: Sequence[str]) -> tuple[float, float]:
    rows = _probe(dialect, lines)
    # Titles come first, so lines before the first separator do not count in full.
    titles = next((index for index, row in enumerate(rows) if len(row) > 1), len(rows))
    split = [row for row in rows if len(row) > 1]
    if not split:
        return 0, 0
    counted = len(rows) - titles + min(titles, 3) * 0.5
    regular = Counter(map(len, split)).most_common(1)[0][1] / counted
    cells = [cell for row in split[:20] for cell in row[:_PROBED_CELLS]]
    clean = 1 - sum(map(bool, map(_LEFTOVER.search, cells))) / len(cells)
    return len(split) / counted * (1 + regular) / 2 * (1 + clean) / 2, regular
