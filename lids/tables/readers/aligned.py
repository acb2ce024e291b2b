"""Columns that are lined up with spaces, so that a cell may be blank or hold several words."""

import re
from collections.abc import Sequence
from itertools import zip_longest

from .kinds import is_value

Span = tuple[int, int]  # the character positions that a column's cells take

_PHRASE = re.compile(r"\S+(?: \S+)*")
_WORD = re.compile(r"\S+")
_NOISE = 0.1  # the share of the lines, such as notes, that may cross the space between columns


def find_spans(lines: Sequence[str], least_spaces: int) -> tuple[Span, ...]:
    """Return the columns between the runs of spaces that the lines have in common."""
    positions = zip_longest(*(line.rstrip().expandtabs() for line in lines), fillvalue=" ")
    used = (len(chars) - chars.count(" ") > _NOISE * len(lines) for chars in positions)
    picture = "".join("x" if is_used else " " for is_used in used)
    column = re.compile(rf"x+(?: {{0,{least_spaces - 1}}}x+)*+")
    return tuple(found.span() for found in column.finditer(picture))


def split_aligned(line: str, spans: Sequence[Span]) -> list[str]:
    """Give each word to the nearest column, so that none is ever cut. Prose stays one cell."""
    line = line.expandtabs()
    if line.startswith("#"):
        return [line.strip()]
    if len(phrases := _PHRASE.findall(line)) == len(spans):
        return phrases
    cells: list[list[str]] = [[] for _ in spans]
    for phrase in _PHRASE.finditer(line):
        touched = len(_touched(phrase.span(), spans))
        pieces = [*_WORD.finditer(line, *phrase.span())] if touched > 1 else [phrase]
        if len(pieces) > touched + 1 and 3 * sum(is_value(p[0]) for p in pieces) < len(pieces):
            return [line.strip()]
        for piece in pieces:
            start, end = piece.span()
            if len(_touched((start, end), spans)) > 1:
                return [line.strip()]
            distances = [max(left - end, start - right) for left, right in spans]
            cells[distances.index(min(distances))].append(piece[0])
    return [" ".join(cell) for cell in cells] if any(cells) else []


def _touched(piece: Span, spans: Sequence[Span]) -> list[Span]:
    return [span for span in spans if span[0] < piece[1] and piece[0] < span[1]]
