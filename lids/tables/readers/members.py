"""Name the tables that share a file or a sheet, and say how each was laid out."""

from collections.abc import Callable, Sequence

from ..options import TextOptions
from .base import TableReader
from .sections import Section


def name_members(
    tables: Sequence[TableReader],
    titles: Sequence[str],
    sizes: Sequence[int],
    whole: str,
    *,
    is_sheet: bool = False,
) -> None:
    """Name each table by its title, or else by its place in `whole`. The largest is the main one.

    A sheet's main table keeps the sheet's name.
    """
    if len(tables) == 1:
        return
    main = sizes.index(max(sizes))
    for at, (table, title) in enumerate(zip(tables, titles, strict=True)):
        table.is_secondary = at != main
        if title and titles.count(title) == 1:
            table.member = f"{whole}: {title}" if is_sheet else title
        else:
            table.member = f"{whole} {at + 1}"
    if is_sheet:
        tables[main].member = whole
    others = [repr(table.member) for table in tables if table.is_secondary]
    listed = ", ".join(others[:5] + ["…"] * (len(others) > 5))
    tables[main].warnings.append(
        f"it is the largest of {len(tables)} tables, which are read apart; "
        f"choose another with member= ({listed})"
    )


def layout_warnings(
    section: Section,
    options: TextOptions,
    line_of: Callable[[int], int],
    line_at: Callable[[int], int],
) -> list[str]:
    """`line_of` gives the number by which a user knows one of the section's rows.

    `line_at` does the same for a position.
    """
    layout, warnings = section.layout, []
    if layout.titles:
        warnings.append(f"rows above the table, left out: {len(layout.titles)}")
    if section.left_out:
        warnings.append(f"rows of details apart from the table, left out: {section.left_out}")
    if section.doubts:
        line = line_at(section.doubts[0])
        warnings.append(f"line {line} could head another table; header={line} reads from there")
    if layout.nameless:
        warnings.append(f"columns that the header has no cell for, left unnamed: {layout.nameless}")
    if layout.header_rows > 1:
        warnings.append(
            f"the header has {layout.header_rows} rows, of names or units; "
            f"header={line_of(layout.top)} reads all but the first as data"
        )
    elif not (layout.header_rows or options.header):
        warnings.append("no header found; the columns are numbered")
    if (other := layout.runner_up) and not options.header:
        if not other.header_rows:
            warnings.append("the header could be a row of data; header=False reads it as one")
        elif other.top != layout.top or not layout.header_rows:
            line = line_of(other.top)
            warnings.append(f"line {line} could be the header; header={line} reads it as one")
        elif other.header_rows > layout.header_rows == 1:
            line = line_of(layout.top)
            warnings.append(
                f"the first row may hold units; it is read as data, as by header={line}"
            )
    return warnings
