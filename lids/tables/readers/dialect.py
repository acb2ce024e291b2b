"""Split lines of text into records."""

import csv
import io
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from .aligned import Span, split_aligned
from .kinds import NUMBER, kind_of

LONGEST_RECORD = 64 << 20
csv.field_size_limit(max(csv.field_size_limit(), LONGEST_RECORD))

SPACE = " "
COLONS = "::"  # as data sets of ratings have it, without quoting


@dataclass(frozen=True)
class Dialect:
    separator: str = ","
    quote: str = '"'
    escape: str | None = None
    skips_spaces: bool = False
    spans: tuple[Span, ...] = ()  # of columns that are aligned, whose cells may hold spaces

    def records(
        self, lines: Sequence[str], notes: Counter[str] | None = None, *, is_last: bool = True
    ) -> Iterator[tuple[int, list[str]]]:
        """Yield each record with the number of lines read so far.

        A quote that is never properly closed costs only its own line, not the rows after it.
        Unless `is_last`, a record that is still open at the end is left unread.
        """
        notes = Counter() if notes is None else notes
        if self.spans:
            yield from enumerate((split_aligned(line, self.spans) for line in lines), 1)
            return
        if self.separator == COLONS:
            rows = (line.rstrip("\r\n").split(COLONS) if line.strip() else [] for line in lines)
            yield from enumerate(rows, 1)
            return
        if self.separator == SPACE:
            lines = [line.strip().replace("\t", SPACE) + "\n" for line in lines]
        done = 0
        while done < len(lines):
            start = done
            reader = self._reader(map(lines.__getitem__, range(start, len(lines))), strict=True)
            try:
                for record in reader:
                    end = start + reader.line_num
                    if end > done + 1 and self._look_like_rows(lines[done:end]):
                        # Only commas have a standard, which says that these lines are one record.
                        if self.separator != ",":
                            raise csv.Error
                        notes["quoted cells of lines that look like rows, read as one cell"] += 1
                    if self.separator == SPACE and record[:1] == ["#"]:
                        record[:2] = [SPACE.join(record[:2])]  # a comment's mark is no cell
                    yield (done := end), record
            except csv.Error as error:
                if not is_last and "end of data" in str(error):
                    return
                notes["rows with a stray quote, which is kept as text"] += 1
                done += 1
                yield done, self._split_leniently(lines[done - 1].rstrip("\r\n"))

    def _look_like_rows(self, lines: Sequence[str]) -> bool:
        """Whether each line would be a row like the others, were the quotes only text."""
        if len({line.count(self.separator) for line in lines}) > 1:
            return False
        first, last = (
            [kind_of(cell.strip()) == NUMBER for cell in line.split(self.separator)]
            for line in (lines[0], lines[-1])
        )
        agree = sum(a and b for a, b in zip(first, last, strict=True))
        is_alike = 2 * agree > max(sum(first), sum(last))
        return len(first) > 1 and (is_alike or (len(lines) > 3 and first == last))

    def _split_leniently(self, line: str) -> list[str]:
        """Take the quotes off the cells that they enclose, and keep the others as text."""
        pieces, cells, at = line.split(self.separator), [], 0
        if self.skips_spaces:
            pieces = [piece for piece in pieces if piece or self.separator != SPACE]
        while at < len(pieces):
            end = self._closing_piece(pieces, at)
            if end is None:
                cells.append(pieces[at])
            else:
                inner = self.separator.join(pieces[at : end + 1]).strip()[1:-1]
                cells.append(inner.replace(2 * self.quote, self.quote))
            at = (at if end is None else end) + 1
        return cells

    def _closing_piece(self, pieces: Sequence[str], start: int) -> int | None:
        if not pieces[start].lstrip().startswith(self.quote):
            return None
        quotes = 0
        for at in range(start, len(pieces)):
            quotes += pieces[at].count(self.quote)
            if quotes > 1 and pieces[at].rstrip().endswith(self.quote):
                return at
            if quotes % 2 == 0:
                break
        return None

    def _reader(self, lines: Iterator[str], *, strict: bool) -> "csv._reader":  # type: ignore[name-defined]
        return csv.reader(
            lines,
            delimiter=self.separator,
            quotechar=self.quote,
            escapechar=self.escape,
            skipinitialspace=self.skips_spaces,
            strict=strict,
        )


# No text holds this separator, so each line is one cell.
ONE_COLUMN = Dialect("\x1e")


def split_lines(text: str) -> list[str]:
    """Split at line ends only; `str.splitlines` also splits at characters that cells may hold."""
    return io.StringIO(text, newline="").readlines()
