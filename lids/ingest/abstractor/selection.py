"""Turn a selection into the names of real columns, once the table is known."""

from collections.abc import Iterable, Iterator, Sequence
from typing import TypeVar

from .model import Selection

_Item = TypeVar("_Item")


def select(selection: Selection, columns: Sequence[tuple[str, bool]]) -> list[str]:
    """Return the chosen names in the table's order, given its (name, is_numeric) columns.

    >>> select(Selection(0, excluded=("id",), kind="numeric"), [("ID", True), ("age", True)])
    ['age']
    """
    stored = len(columns)
    # Columns that the code has added take up positions too.
    if new := [name for name in dict.fromkeys(_added(selection)) if not [*_find([name], columns)]]:
        columns = [*columns, *((name, False) for name in new)]
    places = sorted(set(_places(selection, columns, stored)))
    return [columns[place][0] for place in places if place < stored]


def at_positions(items: Sequence[_Item], positions: str) -> list[_Item]:
    """Index `items` by positions and slices such as "1,3,5:8", skipping any out of range."""
    chosen: list[_Item] = []
    for part in positions.split(","):
        if ":" in part:
            chosen += items[slice(*(int(bound) if bound else None for bound in part.split(":")))]
        elif part and -len(items) <= int(part) < len(items):
            chosen.append(items[int(part)])
    return chosen


def _added(selection: Selection) -> Iterator[str]:
    yield from selection.added
    for part in filter(None, (selection.within, *selection.without, *selection.leading)):
        yield from _added(part)


def _places(selection: Selection, columns: Sequence[tuple[str, bool]], stored: int) -> list[int]:
    gone = set(_find(selection.excluded, columns))
    for other in selection.without:
        gone.update(_places(other, columns, stored))
    start = [place for other in selection.leading for place in _places(other, columns, stored)]
    start += _places(selection.within, columns, stored) if selection.within else range(stored)
    start += _find(selection.added, columns)
    places = [place for place in dict.fromkeys(start) if place not in gone]
    if selection.between is not None:
        ends = [next(iter(_find([end], columns)), -1) if end else None for end in selection.between]
        if not {*ends} <= {None, *places}:
            return []
        first, last = (None if end is None else places.index(end) for end in ends)
        places = places[first : None if last is None else last + 1]
    if selection.positions is not None:
        places = at_positions(places, selection.positions)
    if selection.names is not None:
        named = list(_find(selection.names, columns))
        order, kept = (places, set(named)) if selection.in_file_order else (named, set(places))
        places = [place for place in order if place in kept]
    if selection.kind is not None:
        places = [place for place in places if columns[place][1] == (selection.kind == "numeric")]
    return places


def _find(names: Sequence[str], columns: Sequence[tuple[str, bool]]) -> Iterable[int]:
    if not names:
        return
    exact: dict[str, list[int]] = {}
    loose: dict[str, list[int]] = {}
    for place, (name, _) in enumerate(columns):
        exact.setdefault(name, []).append(place)
        loose.setdefault(loosely(name), []).append(place)
    for name in names:
        similar = loose.get(loosely(name), [])
        yield from exact.get(name, similar if len(similar) == 1 else ())


def loosely(name: str) -> str:
    """Notebooks often strip, lower-case and snake-case a header before they use it."""
    return "_".join(name.casefold().split())
