"""Turn a selection into the names of real columns, once the table is known."""

from collections.abc import Iterable, Sequence
from typing import TypeVar

from .model import Selection

_Item = TypeVar("_Item")


def select(selection: Selection, columns: Sequence[tuple[str, bool]]) -> list[str]:
    """Return the chosen names in the table's order, given its (name, is_numeric) columns.

    >>> select(Selection(0, excluded=("id",), kind="numeric"), [("ID", True), ("age", True)])
    ['age']
    """
    return [columns[place][0] for place in sorted(set(_places(selection, columns)))]


def at_positions(items: Sequence[_Item], positions: str) -> list[_Item]:
    """Index `items` by positions and slices such as "1,3,5:8", skipping any out of range."""
    chosen: list[_Item] = []
    for part in positions.split(","):
        if ":" in part:
            chosen += items[slice(*(int(bound) if bound else None for bound in part.split(":")))]
        elif part and -len(items) <= int(part) < len(items):
            chosen.append(items[int(part)])
    return chosen


def _places(selection: Selection, columns: Sequence[tuple[str, bool]]) -> list[int]:
    gone = set(_find(selection.excluded, columns))
    for other in selection.without:
        gone.update(_places(other, columns))
    start = _places(selection.within, columns) if selection.within else range(len(columns))
    places = [place for place in start if place not in gone]
    if selection.between is not None:
        first, last = (
            next(iter(_find([end], columns)), None) if end else None for end in selection.between
        )
        if (selection.between[0] and first is None) or (selection.between[1] and last is None):
            return []
        places = [
            p for p in places if (first or 0) <= p <= (len(columns) if last is None else last)
        ]
    if selection.positions is not None:
        places = at_positions(places, selection.positions)
    if selection.names is not None:
        held = set(places)
        places = [place for place in _find(selection.names, columns) if place in held]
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
