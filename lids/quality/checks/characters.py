"""A few cells hold characters, or have a case, that the rest of their column does without.

This needs no value to repeat. The patterns are matched on shapes, in which Ab-1 is Aa-9.
"""

import re
from collections.abc import Callable, Iterator

import numpy as np
import pyarrow as pa

from .. import damage
from ..arrays import Mask, matches
from ..column import CheckedColumn
from ..issues import Issue, Kind, cell_issue
from ..severity import WARNING
from ..table import CheckedTable
from .shapes import shapes_of

_FEWEST_ROWS = 20
_RARE = 0.05  # of the rows; anything more frequent is a habit of the column
_SECOND_CODING = 0.25  # of the rows
_ALIKE = 0.98  # of the other cells have to be written by a rule, for it to prove a value
_OWN_STYLE = 4  # rows; a name that is always written in one case is meant so
_FEW_SHAPES = 4
_EDGE = f"[{re.escape(damage.EDGE_MARKS)}]"
_DIGIT_IN_WORD = r"[Aa]9[Aa]|[Aa]{3}9( |$)|(^| )9[Aa]{3}"
_ADVICE = "Write them as the others are written."

Repair = Callable[[str], str | None]


class _Shapes:
    def __init__(self, column: CheckedColumn) -> None:
        self.column = column
        self.shapes, self.of_cell = shapes_of(column.texts)
        self._shapes = pa.array(self.shapes, pa.large_string())

    def having(self, pattern: str) -> Mask:
        """The sound cells whose shape holds a pattern."""
        return matches(self._shapes, pattern)[self.of_cell] & (self.column.live > 0)

    def is_rare(self, cells: Mask) -> bool:
        live = self.column.live
        return bool(0 < live[cells].sum() <= max(_RARE * live.sum(), 1))

    def issue(self, cells: Mask, kind: Kind, rule: str, what: str, repair: Repair) -> Issue:
        places = np.flatnonzero(cells)
        texts = map(repair, self.column.texts.take(places).to_pylist())
        found = dict(zip(places.tolist(), texts, strict=True))
        return cell_issue(self.column, found, kind, WARNING, rule, what, _ADVICE)


def check(table: CheckedTable) -> Iterator[Issue]:
    for column in table.columns:
        is_plain_text = column.is_text and column.is_written and column.format.type != "date"
        if is_plain_text and column.live.sum() >= _FEWEST_ROWS and column.share("^.{1,50}$") > 0.95:
            shapes = _Shapes(column)
            yield from _foreign_characters(shapes)
            yield from _digits(shapes)
            yield from _marks(shapes)
            yield from _case(shapes)


def _foreign_characters(shapes: _Shapes) -> Iterator[Issue]:
    lookalike, invisible = damage.LOOKALIKE_LETTER, damage.INVISIBLE
    for what, pattern, repair in (
        ("a control character", damage.CONTROL, str),
        ("an invisible character", f"[Aa9]{invisible}|{invisible}[Aa9]", damage.without_invisible),
        ("HTML or an escape", r"</a+>|<aa?/?>|&a{2,6};|&#9+;|\\a$", damage.without_markup),
        ("a Cyrillic letter in a Latin word", f"[Aa]{lookalike}|{lookalike}[Aa]", _latin),
    ):
        if shapes.is_rare(cells := shapes.having(pattern)):
            yield shapes.issue(cells, Kind.FORMAT, "characters", f"Holds {what}", _changed(repair))


def _latin(text: str) -> str:
    return latin if (latin := damage.as_latin(text)).isascii() else text


def _changed(repair: Callable[[str], str]) -> Repair:
    return lambda text: repaired if (repaired := repair(text)) not in (text, "") else None


def _digits(shapes: _Shapes) -> Iterator[Issue]:
    """Among titles such as Apollo 13, a title of 300 is no surprise."""
    if shapes.column.share(r"\pL{3}") < 1 - _SECOND_CODING:
        return
    has_digit, in_word = shapes.having("9"), shapes.having(_DIGIT_IN_WORD)
    no_letter = has_digit & ~shapes.having(r"\pL")
    usual = np.count_nonzero(has_digit & ~no_letter & ~in_word)
    words = np.count_nonzero(shapes.having("a") & ~has_digit)
    is_coding = not usual and 1 < np.count_nonzero(no_letter) <= words  # 0 and 1 for two words
    if is_coding or (shapes.is_rare(no_letter) and np.count_nonzero(no_letter) >= usual):
        what = "A number or a date among words"
        yield shapes.issue(no_letter, Kind.TYPE, "words", what, _unknown)
    if shapes.is_rare(in_word) and np.count_nonzero(in_word) > usual:
        texts = shapes.column.texts.filter(in_word).to_pylist()
        if 3 * sum(_known_reading(text) is not None for text in texts[:200]) >= len(texts[:200]):
            what = "A digit stands for a letter"
            yield shapes.issue(in_word, Kind.SPELLING, "words", what, _known_reading)


def _known_reading(text: str) -> str | None:
    words = set(re.findall(r"\w+", text))
    readings = [
        reading
        for reading in damage.with_letters_for_digits(text)
        if all(map(damage.is_known, set(re.findall(r"\w+", reading)) - words))
    ]
    return readings[0] if len(readings) == 1 else None


def _marks(shapes: _Shapes) -> Iterator[Issue]:
    """Only in a column of names or codes: where there are phrases, some end in a mark."""

    cells = shapes.having(f"^{_EDGE}[Aa9]|[\\pL9.]{_EDGE}$")
    has_phrases = shapes.having(r"[:!?;*].|^(\S+ ){5}") & ~cells
    if shapes.is_rare(cells) and 2 * has_phrases.sum() < cells.sum():
        cells &= shapes.having(r"[\pL9]{3}") & ~shapes.having("!$")
        what = "Begins or ends with a stray mark"
        yield shapes.issue(cells, Kind.FORMAT, "marks", what, _changed(damage.without_edge_marks))


def _case(shapes: _Shapes) -> Iterator[Issue]:
    column = shapes.column
    if np.count_nonzero(column.live) < _FEWEST_ROWS:
        return
    upper, lower = shapes.having(r"\p{Lu}"), shapes.having("a")
    what = "Has another case than the rest"
    if shapes.is_rare(lower):
        cells = lower & (~upper | shapes.having(r"^(Aa+ ?)+$|^\S*Aa9\S*$"))
        usual = set(shapes_of(column.texts.filter(upper & ~lower))[0])
        # Among a few shapes of code, a word of another shape is no code in any case.
        if is_coded := len(usual) <= _FEW_SHAPES:
            fits = np.isin([shape.upper() for shape in shapes.shapes], list(usual))[shapes.of_cell]
            if column.profile.uniqueness > 0.9:
                other = "Is unlike the column's codes"
                yield shapes.issue(cells & ~fits, Kind.FORMAT, "shape", other, _unknown)
            cells &= fits
        is_proven = is_coded or not column.mostly("[0-9]")  # or else l may be a 1
        yield shapes.issue(cells, Kind.FORMAT, "case", what, str.upper if is_proven else _unknown)
    elif column.share(r"^\p{Lu}.*\p{Ll}") > 1 - 2 * _RARE:
        cells = (~upper & shapes.having("^aaa[^.]*$")) | (~lower & shapes.having("A{5}"))
        cells &= column.live < _OWN_STYLE
        # Where names such as eBay or BBC News occur, any case may be a name's own.
        free = upper & ~cells & shapes.having("^a|AAA")
        if shapes.is_rare(cells) and 2 * free.sum() < cells.sum():
            others = column.texts.filter(upper & lower)[:1000].to_pylist()
            is_proven = np.mean([text == text.title() for text in others]) >= _ALIKE
            if is_proven or (cells & shapes.having(" ")).any():  # one word may be a stage name
                repair = _title if is_proven else _unknown
                yield shapes.issue(cells, Kind.FORMAT, "case", what, repair)


def _title(text: str) -> str | None:
    return text.title() if all(map(damage.is_known, text.split())) else None


def _unknown(text: str) -> None:
    return None
