"""Codes, phone numbers and addresses whose shape differs from that of their column."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from itertools import accumulate

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...tables.roles import Role
from ...tables.texts import text_bytes
from ..arrays import Integers, matches, totals
from ..column import CheckedColumn
from ..issues import Issue, Kind, Rule, cell_issue
from ..severity import ERROR, NOTE, WARNING
from ..table import CheckedTable

_SHAPE_OF_BYTE = np.arange(256, dtype=np.uint8)
for _first, _last, _sign in ("099", "AZA", "aza"):
    _SHAPE_OF_BYTE[ord(_first) : ord(_last) + 1] = ord(_sign)

_SEPARATORS = " -_/.():"
_EMAIL = r"^[^@\s,;]+@[^@\s,;.]+(\.[^@\s,;.]+)+$"
_FEWEST_ROWS, _MOST_SHAPES = 20, 2000
_COMMON = 0.05  # of the rows; a shape this frequent is one of the column's own
_STRICT = 0.93  # of the rows; where one or two shapes cover this, any other is suspect
_FEW_LAYOUTS = 0.9  # of the rows, which the three commonest layouts cover
_FAMILY = 10  # so many different values of one odd shape are a kind of their own
_LOOKALIKES = {"O": "0", "o": "0", "I": "1", "l": "1"}
_ADVICE = "Write them as the others are written."


def shapes_of(texts: pa.Array) -> tuple[list[str], Integers]:
    """Return the distinct shapes, in which AB-12 is AA-99, and each text's place among them."""
    offsets, data = text_bytes(texts)
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(_SHAPE_OF_BYTE[data])]
    coded = pa.Array.from_buffers(pa.large_string(), len(texts), buffers).dictionary_encode()
    return coded.dictionary.to_pylist(), coded.indices.to_numpy()


def check(table: CheckedTable) -> Iterator[Issue]:
    for column in table.columns:
        if column.format.type == "date" or column.live.sum() < _FEWEST_ROWS:
            continue
        if column.is_text and column.share(_EMAIL) > 0.8:
            is_odd = ~matches(column.texts, _EMAIL) & (column.live > 0)
            cells = dict.fromkeys(np.flatnonzero(is_odd).tolist())
            what = "Not an e-mail address"
            yield cell_issue(column, cells, Kind.FORMAT, WARNING, "shape", what, "Correct them.")
        elif _holds_codes(column):
            yield from _codes(table, column)


def _holds_codes(column: CheckedColumn) -> bool:
    if column.is_number:
        is_named = column.profile.role in (Role.CODE, Role.IDENTIFIER)
        return column.profile.is_text or (is_named and _has_odd_lengths(column))
    is_short = column.share(r"^\S{1,40}$|^.{1,20}$") > 0.9 and not column.mostly(r" \pL{4}")
    return column.is_text and is_short and column.mostly("[0-9]") and column.profile.distinct >= 10


def _has_odd_lengths(column: CheckedColumn) -> bool:
    numbers = column.tally[0]
    return len(numbers) >= 10 and column.profile.type == "int" and numbers[-1] > 5 * numbers[0] > 0


def _codes(table: CheckedTable, column: CheckedColumn) -> Iterator[Issue]:
    shapes, of_cell = shapes_of(column.texts)
    if len(shapes) > _MOST_SHAPES:
        return
    live = column.live
    rows = Counter({s: n for s, n in zip(shapes, totals(of_cell, live).tolist(), strict=True) if n})
    templates = _templates(rows)
    usual = [shape for shape, count in rows.most_common(2) if count >= _COMMON * rows.total()]
    is_strict = sum(rows[shape] for shape in usual) >= _STRICT * rows.total()
    is_strict &= all(len(shape) >= 4 for shape in usual)
    has_counter = is_strict and _has_counter(column, shapes, of_cell, usual)
    counters = set(map(_without_widths, usual)) if has_counter else set()
    reshaped, odd, families = (dict[int, str | None]() for _ in range(3))
    for number, shape in enumerate(shapes):
        if shape not in rows or shape in usual or not (shape in templates or is_strict):
            continue
        places = np.flatnonzero((of_cell == number) & (live > 0))
        texts = dict(zip(places.tolist(), column.texts.take(places).to_pylist(), strict=True))
        if shape in templates:
            template = templates[shape]
            reshaped |= {at: template and _fill(template, text) for at, text in texts.items()}
        elif _without_widths(shape) not in counters and not _are_amounts(shape, usual[0]):
            is_family = len(texts) >= _FAMILY and (shape.strip("9") or column.is_text)
            found = families if is_family or rows[shape] >= _FAMILY * len(texts) else odd
            found |= {at: _without_lookalikes(text, usual) for at, text in texts.items()}
    what = "A code has other separators or another case than the rest"
    others = {shape: count for shape, count in rows.items() if shape not in templates}
    severity = ERROR if is_strict else NOTE if _is_free(others) else WARNING
    yield cell_issue(column, reshaped, Kind.FORMAT, severity, "shape", what, _ADVICE)
    what = f"Does not have the column's shape, {' or '.join(usual)}"
    yield cell_issue(column, odd, Kind.FORMAT, WARNING, "shape", what, "Check them at the source.")
    yield cell_issue(
        column, families, Kind.FORMAT, NOTE, "shape", what, "They may be another kind."
    )
    if (
        is_strict
        and column.is_text
        and not has_counter
        and not column.live[~np.isin(shapes, usual)[of_cell]].any()
    ):
        text = f"{column.name} has the shape {' or '.join(usual)}"
        table.learn(Rule("shape", (column.name,), tuple(sorted(usual)), text))


def _is_free(rows: dict[str, int]) -> bool:
    """The phone numbers and postcodes of many countries have no one layout to break."""
    layouts, skeletons = _rows_by(_layout, rows), _rows_by(_skeleton, rows)
    most = _FEW_LAYOUTS * layouts.total()
    has_letters = any("A" in each for each in skeletons) and any(map(str.isdigit, skeletons))
    return sum(count for _, count in layouts.most_common(3)) < most or (
        has_letters and sum(count for _, count in skeletons.most_common(3)) < most
    )


def _rows_by(reduce: Callable[[str], str], rows: dict[str, int]) -> Counter[str]:
    """Add up the rows of the shapes that reduce to the same."""
    reduced = Counter[str]()
    for shape, count in rows.items():
        reduced[reduce(shape)] += count
    return reduced


def _layout(shape: str) -> str:
    return re.sub("[9Aa]+", "x", shape)


def _skeleton(shape: str) -> str:
    return "".join(sign for sign in shape.upper() if sign not in _SEPARATORS)


def _templates(rows: Counter[str]) -> dict[str, str | None]:
    """Map each rare shape that is a common one but for separators or case to that, if it is one."""
    layouts = _rows_by(_layout, rows)
    common = {layout for layout, count in layouts.items() if count >= _COMMON * rows.total()}
    is_upper = sum(n for shape, n in rows.items() if "a" in shape) < _COMMON * rows.total()
    proper = defaultdict[str, Counter[str]](Counter)
    for shape, count in rows.items():
        if _layout(shape) in common and not (is_upper and "a" in shape):
            proper[_skeleton(shape)][shape] = count
    templates: dict[str, str | None] = {}
    for shape in rows:
        alike = proper.get(skeleton := _skeleton(shape))
        if (
            not alike
            or shape in alike
            or len(skeleton) < 4
            or "9" not in shape
            or _is_decimal(shape)
        ):
            continue
        # The separators were replaced, or all dropped, or added to a code that has none.
        cuts, is_simple = _cuts(shape), len(set(shape) & set(_SEPARATORS)) == 1
        fitting = Counter(
            {
                s: n
                for s, n in alike.items()
                if cuts in ([], _cuts(s)) or (is_simple and not _cuts(s))
                if not ("A" in s and "a" in s) or _letters(s) == _letters(shape)
            }
        )
        if fitting:
            ((best, count),) = fitting.most_common(1)
            templates[shape] = best if count >= 0.95 * fitting.total() else None
    return templates


def _letters(shape: str) -> str:
    return re.sub("[^Aa]", "", shape)


def _cuts(shape: str) -> list[int]:
    """After how many letters and digits each separator stands."""
    return list(accumulate(map(len, re.findall(f"[^{re.escape(_SEPARATORS)}]+", shape))))[:-1]


def _is_decimal(shape: str) -> bool:
    """250.01 is a subdivision of 250, and no 25001; and 1.5kg is no 15kg."""
    return re.fullmatch(r"A?9+\.9+( ?[Aa]+)?", shape) is not None


def _are_amounts(shape: str, usual: str) -> bool:
    """Whether they differ only as RM 22 000 and RM 10 500 000 do."""
    own, theirs = (re.sub(r"(?<!9)9{1,3}([ ,]999)+$", "", each) for each in (shape, usual))
    return own == theirs != usual


def _fill(template: str, text: str) -> str:
    signs = (sign for sign in text if sign not in _SEPARATORS)
    cased = {"A": str.upper, "a": str.lower}
    return "".join(s if s in _SEPARATORS else cased.get(s, str)(next(signs)) for s in template)


def _has_counter(
    column: CheckedColumn, shapes: list[str], of_cell: Integers, usual: list[str]
) -> bool:
    """Whether widths may differ as those of C7 and C107 do, in a column that pads no number."""
    if len(usual) > 1 and len(set(map(_without_widths, usual))) == 1:
        return True  # the widths vary anyway
    runs = re.findall("9+", usual[0])
    if len(runs) != 1 or column.share(r"(^|\D)0\d") > 0:
        return max(map(len, runs), default=0) < 3
    is_alike = np.array([_without_widths(shape) == _without_widths(usual[0]) for shape in shapes])
    is_usual = np.equal(shapes, usual[0])[of_cell]
    is_odd = is_alike[of_cell] & ~is_usual & (column.live > 0)
    if len(runs[0]) < 5 or not is_odd.any() or len(np.unique(of_cell[is_odd])) > 2:
        return True
    own, odd = (
        pc.replace_substring_regex(column.texts.filter(some), "[^0-9]", "")
        .cast(pa.float64())
        .to_numpy()
        for some in (is_usual, is_odd)
    )
    return bool(((odd > 0.8 * own.min()) & (odd < 1.2 * own.max())).any())


def _without_widths(shape: str) -> str:
    return re.sub("9+", "9", shape)


def _without_lookalikes(text: str, usual: list[str]) -> str | None:
    """Read an O as 0 where the column's one shape has a digit."""
    if len(usual) > 1 or len(text) != len(usual[0]):
        return None
    pairs = zip(text, usual[0], strict=True)
    read = "".join(_LOOKALIKES.get(sign, sign) if due == "9" else sign for sign, due in pairs)
    return read if shapes_of(pa.array([read]))[0] == usual else None
