"""The columns of a query's result or of a frame, each with the columns that it comes from.

A table's own columns are unknown until it is linked, so `*` and bare names stay symbolic here.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from msgspec.structs import replace

from .model import Derivation, Origin, Selection
from .selection import at_positions

MAX_COLUMNS = 5_000
_MAX_ORIGINS = 500
_MAX_NESTING = 12
UNKNOWN_COLUMNS = Derivation(None)

Origins = tuple[Origin, ...]


@dataclass(eq=False)
class Relation:
    """Never changed once it is made."""

    columns: tuple[Derivation, ...] = (UNKNOWN_COLUMNS,)
    inputs: frozenset[int] = frozenset()
    index: tuple[Derivation, ...] = ()  # the columns that pandas has set aside as row labels
    # Statements that made a part of it in ways that were not followed.
    unfollowed: frozenset[int] = frozenset()

    @classmethod
    def of_input(cls, source: int) -> "Relation":
        return cls.of_selections([Selection(source)])

    @classmethod
    def of_selections(cls, selections: Sequence[Selection]) -> "Relation":
        star = Derivation(None, tuple(Origin((selection,)) for selection in selections))
        return cls((star,), frozenset(selection.input for selection in selections))

    @cached_property
    def stars(self) -> list[Derivation]:
        return [column for column in self.columns if column.name is None]

    @cached_property
    def _by_folded_name(self) -> dict[str, list[Derivation]]:
        found: dict[str, list[Derivation]] = {}
        for column in self.columns:
            if column.name:
                found.setdefault(column.name.casefold(), []).append(column)
        return found

    def named(self, name: str, *, ignore_case: bool = False) -> Origins | None:
        """Return the origins of a column that is known to be here."""
        alike = self._by_folded_name.get(name.casefold(), ())
        found = [c for c in alike if c.name == name] or (alike if ignore_case else ())
        return origins_of(found) if found else None

    def find(self, name: str, *, ignore_case: bool = False) -> Origins:
        """Return the origins of the column of this name."""
        if (known := self.named(name, ignore_case=ignore_case)) is not None:
            return known
        candidates = tuple(
            Selection(selection.input, (name,))
            for star in self.stars
            for origin in star.origins
            for selection in origin.candidates
            if not _is_among(name, selection.excluded, ignore_case)
        )
        if suffixed := [c for c in self.columns if c.suffix and name.endswith(c.suffix)]:
            side = Relation(tuple(replace(column, suffix=None) for column in suffixed))
            plain = side.find(name.removesuffix(suffixed[0].suffix or ""))
            return (Origin(candidates, is_certain=False, otherwise=plain),)
        if len(self.stars) == 1:
            return tuple(Origin((candidate,)) for candidate in candidates)
        is_certain = all(star.origins for star in self.stars)
        return (Origin(candidates, is_certain=is_certain),) if candidates else ()

    def at(self, position: int) -> Origins:
        """Return the origins of the column at a position, as far as that can be told."""
        if not self.stars or (position >= 0 and self.stars[0] not in self.columns[: position + 1]):
            is_there = -len(self.columns) <= position < len(self.columns)
            return self.columns[position].origins if is_there else ()
        if len(self.columns) > 1:
            return ()
        return tuple(
            Origin((Selection(selection.input, positions=str(position), within=selection),))
            for origin in self.columns[0].origins
            for selection in origin.candidates
        )

    def at_positions(self, positions: str) -> "Relation":
        """Choose columns by positions that are spelled as in a selection."""
        if not self.stars:
            return self.having(at_positions(self.columns, positions))
        if len(self.columns) > 1 or not self.columns[0].origins:
            return self.blur()
        inner = (each for origin in self.columns[0].origins for each in origin.candidates)
        return self.narrowed(Selection(s.input, positions=positions, within=s) for s in inner)

    def narrowed(self, selections: Iterable[Selection]) -> "Relation":
        """Return a `*` of these selections."""
        wrapped = [Selection(each.input, within=each) for each in selections]
        is_deep = any(_depth(each) > _MAX_NESTING for each in wrapped)
        return self.blur() if is_deep else self.having(Relation.of_selections(wrapped).columns)

    def having(self, columns: Iterable[Derivation]) -> "Relation":
        return Relation(tuple(columns)[:MAX_COLUMNS], self.inputs, self.index, self.unfollowed)

    def using(self, *others: "Relation") -> "Relation":
        """Make it depend on all that `others` do."""
        inputs = self.inputs.union(*(other.inputs for other in others))
        unfollowed = self.unfollowed.union(*(other.unfollowed for other in others))
        return Relation(self.columns, inputs, self.index, unfollowed)

    def pick(self, names: Iterable[str]) -> "Relation":
        return self.having([Derivation(name, self.find(name)) for name in names])

    def drop(self, names: Sequence[str], *, ignore_case: bool = False) -> "Relation":
        return self.having(
            _without(column, names) if column.name is None else column
            for column in self.columns
            if not (column.name and _is_among(column.name, names, ignore_case))
        )

    def assign(self, new: Sequence[Derivation], *, ignore_case: bool = False) -> "Relation":
        """Replace columns where they stand, and add the others at the end."""
        key = str.casefold if ignore_case else str
        pending = {key(column.name or ""): column for column in new}
        names = [column.name or "" for column in new]
        kept = [
            _without(column, names)
            if column.name is None
            else pending.pop(key(column.name), column)
            for column in self.columns
        ]
        return self.having([*kept, *pending.values()])

    def rename(self, new_names: Mapping[str, str], *, ignore_case: bool = False) -> "Relation":
        hidden = [
            Derivation(new, self.find(old, ignore_case=ignore_case))
            for old, new in new_names.items()
            if self.stars and self.named(old, ignore_case=ignore_case) is None
        ]
        key = str.casefold if ignore_case else str
        wanted = {key(old): new for old, new in new_names.items()}
        kept = (
            _without(column, list(new_names))
            if column.name is None
            else replace(column, name=wanted.get(key(column.name), column.name))
            for column in self.columns
        )
        return self.having([*kept, *hidden])

    def relabel(self, names: Sequence[str]) -> "Relation":
        """Give the columns new names, in order."""
        renamed = [Derivation(name, self.at(place)) for place, name in enumerate(names)]
        return self.having([*renamed, *(() if self.stars else self.columns[len(names) :])])

    def blur(self) -> "Relation":
        """Forget the columns, and keep the tables."""
        return Relation(inputs=self.inputs, unfollowed=self.unfollowed)


def side_by_side(left: Relation, right: Relation, keys: Sequence[Derivation] = ()) -> Relation:
    """Join two relations. The `keys` stand once, for the columns of those names on both sides."""
    if names := [key.name or "" for key in keys]:
        left, right = left.drop(names, ignore_case=True), right.drop(names, ignore_case=True)
    return left.using(right).having([*keys, *left.columns, *right.columns])


def stacked_by_name(parts: Sequence[Relation]) -> Relation:
    """Put the rows of relations below each other, as `concat` does."""
    names = list(dict.fromkeys(c.name for part in parts for c in part.columns if c.name))
    named = [Derivation(n, united(part.find(n) for part in parts)) for n in names[:MAX_COLUMNS]]
    stars = list(dict.fromkeys(_without(star, names) for part in parts for star in part.stars))
    if stars and all(len(part.stars) < 2 for part in parts) and all(s.origins for s in stars):
        stars = [Derivation(None, origins_of(stars))]
    return parts[0].using(*parts[1:]).having([*stars[:_MAX_ORIGINS], *named])


def stacked_by_position(first: Relation, second: Relation) -> Relation:
    """Put rows below each other as a union does. The first relation names the columns."""
    if [c.name is None for c in first.columns] == [c.name is None for c in second.columns]:
        others = [column.origins for column in second.columns]
    elif not first.stars:
        others = [second.at(place) for place in range(len(first.columns))]
    else:
        return stacked_by_name([first, second.having(second.stars or [UNKNOWN_COLUMNS])])
    return first.using(second).having(
        Derivation(column.name, united([column.origins, other]), by_position=column.name is None)
        for column, other in zip(first.columns, others, strict=True)
    )


def united(groups: Iterable[Iterable[Origin]]) -> Origins:
    return tuple(dict.fromkeys(origin for group in groups for origin in group))[:_MAX_ORIGINS]


def origins_of(columns: Sequence[Derivation]) -> Origins:
    return columns[0].origins if len(columns) == 1 else united(c.origins for c in columns)


def values_of(relation: Relation) -> Origins:
    """Return all that the named columns come from, as for a series or a single value."""
    return united(column.origins for column in relation.columns if column.name is not None)


def computed(origins: Iterable[Origin]) -> Origins:
    return united([[replace(o, is_copy=False) if o.is_copy else o for o in origins]])


def _depth(selection: Selection) -> int:
    return 1 + _depth(selection.within) if selection.within else 1


def _is_among(name: str, names: Sequence[str], ignore_case: bool) -> bool:
    return name in names or (ignore_case and name.casefold() in map(str.casefold, names))


def _without(star: Derivation, names: Sequence[str]) -> Derivation:
    origins = tuple(
        Origin(tuple(_excluding(selection, names) for selection in origin.candidates))
        for origin in star.origins
    )
    return Derivation(None, origins, star.suffix, star.by_position)


def _excluding(selection: Selection, names: Sequence[str]) -> Selection:
    """The selection of a `*` has only exclusions, around what it is `within`."""
    excluded = tuple(dict.fromkeys([*selection.excluded, *names]))[:MAX_COLUMNS]
    return Selection(selection.input, excluded=excluded, within=selection.within)
