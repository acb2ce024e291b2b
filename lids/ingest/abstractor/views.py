"""Which columns of an input a frame holds, and under which names."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Literal

from msgspec.structs import replace

from .model import Record, Selection
from .selection import at_positions

_MAX_SIZE = 24  # of a selection, in the selections that it is made of
_MAX_NAMES = 2_000

Kind = Literal["numeric", "text"]


class View(Record, frozen=True):
    base: Selection
    names: tuple[str, ...] | None = None  # as the notebook calls them, where all are known
    aliases: tuple[tuple[str, Selection], ...] = ()  # columns that go by a name of the notebook's
    vague: bool = False  # some of these columns, but only running the code would tell which
    combined: bool = False  # computed from several columns
    index: tuple[tuple[str, Selection], ...] = ()  # the columns that are set aside as row labels
    added: tuple[str, ...] = ()  # names that were assigned to, and that may be new columns
    in_file_order: bool = False  # `names` are in an order that only the table tells
    beside: Literal["first", "later"] | None = None  # its place among other inputs' columns

    def pick(self, names: Sequence[str]) -> "View":
        if self.names is not None and not self.vague:
            held = set(self.names)
            names = [name for name in names if name in held]
        return View(Selection(self.base.input), tuple(names), self.aliases, index=self.index)

    def add(self, names: Sequence[str]) -> "View":
        known = self.added if self.names is None else self.names
        if not (new := [name for name in names if name not in known]):
            return self
        added = (*self.added, *new)[:_MAX_NAMES] if self.names is None else ()
        held = None if self.names is None else (*self.names, *new)[:_MAX_NAMES]
        return replace(self, names=held, added=added)

    def drop(self, names: Sequence[str]) -> "View":
        gone = set(names)
        added = tuple(name for name in self.added if name not in gone)
        if self.names is not None:
            return replace(self, names=tuple(n for n in self.names if n not in gone), added=added)
        return replace(self, added=added).without(self.pick(names).selections())

    def without(self, selections: Sequence[Selection]) -> "View":
        by_name = all(other.names is not None for other in selections)
        base, added = (self._settled(), self.added) if by_name else (self._in_order(), ())
        for other in selections:
            if other == Selection(other.input, other.names):
                excluded = dict.fromkeys([*base.excluded, *(other.names or ())])
                base = replace(base, excluded=tuple(excluded)[:_MAX_NAMES])
            elif _size(base) + _size(other) < 2 * _MAX_SIZE:
                base = replace(base, without=(*base.without, other))
        return replace(
            self, base=base, names=None, added=added, in_file_order=False, combined=False
        )

    def indexed_by(self, keys: Sequence["View"]) -> "View":
        """Take each of `keys`, which are single columns, for a level of the index."""
        labels = (key.names[0] if key.names else f"<level {n}>" for n, key in enumerate(keys))
        return replace(
            self, index=tuple(zip(labels, (k.selections()[0] for k in keys), strict=True))
        )

    def reset_index(self) -> "View":
        """Make the index the first columns. Row numbers become a column that no input has."""
        return replace(self.insert(0, self.index or [self.new_column("index")]), index=())

    def with_last(self, names: Sequence[str]) -> "View":
        """Move these columns to the end."""
        if self.names is not None and self._has_ordered_names:
            return replace(self, names=tuple(sorted(self.names, key=lambda name: name in names)))
        if self.vague or _size(self.base) > _MAX_SIZE // 4:
            return self
        leading = (self.drop(names)._in_order(),)
        return self._choosing(Selection(self.base.input, within=self._in_order(), leading=leading))

    def new_column(self, name: str) -> tuple[str, Selection]:
        return name, Selection(self.base.input, (name,), added=(name,))

    def insert(self, position: int, columns: Sequence[tuple[str, Selection]]) -> "View":
        source = self.base.input
        if self.vague or _size(self.base) > _MAX_SIZE:
            return self
        are_named = all(selection.names for _, selection in columns)
        if self.names is not None and self._has_ordered_names and are_named:
            labels = [label for label, _ in columns]
            rest = [name for name in self.names if name not in labels]
            new = ((n, Selection(source, ()) if each.added else each) for n, each in columns)
            names = (*rest[:position], *labels, *rest[position:])
            return replace(self, names=names, aliases=(*self.aliases, *new))
        before = [self.at(f":{position}").base] if position else []
        leading = (*before, *(selection for _, selection in columns))
        base = Selection(source, within=self._in_order(), leading=leading)
        return View(base, None, self.aliases, index=self.index, beside=self.beside)

    def of_kind(self, kind: Kind) -> "View":
        if self.base.kind not in (None, kind):
            return replace(self, names=())
        return replace(self, base=replace(self.base, kind=kind))

    def at(self, positions: str) -> "View":
        if self.beside == "later" or (self.beside and "-" in positions):
            return self.blur()  # it depends on the width of another table
        if self.names is not None and self._has_ordered_names:
            return replace(self, names=tuple(at_positions(self.names, positions)))
        if _size(self.base) > _MAX_SIZE:
            return self.blur()
        return self._choosing(replace(self._in_order(), positions=positions))

    def between(self, first: str | None, last: str | None) -> "View":
        if self.names is None or self.in_file_order:
            return self._choosing(replace(self._in_order(), between=(first, last)))
        if not {first, last} <= {None, *self.names}:
            return self.blur()
        start = self.names.index(first) if first else 0
        return replace(self, names=self.names[start : self.names.index(last) + 1 if last else None])

    def rename(self, new_names: Mapping[str, str]) -> "View":
        view = self
        aliases = dict(self.aliases)
        renamed = {
            new: aliases.get(old) or Selection(self.base.input, (old,))
            for old, new in new_names.items()
        }
        if self.names is not None:
            view = replace(self, names=tuple(new_names.get(name, name) for name in self.names))
        return replace(view, aliases=tuple((aliases | renamed).items())[:_MAX_NAMES])

    def relabel(self, names: Sequence[str]) -> "View":
        """Give the columns new names, in order."""
        if self.beside == "later":
            return self.blur()
        if self.names is not None and not self.in_file_order:
            return self.rename(dict(zip(self.names, names, strict=False)))
        if self.vague or _size(self.base) > _MAX_SIZE:
            return self
        base = self._in_order()
        aliases = ((name, replace(base, positions=str(n))) for n, name in enumerate(names))
        return View(Selection(base.input), tuple(names), tuple(aliases), index=self.index)

    def blur(self) -> "View":
        return replace(self, vague=True)

    def moved_to(self, other: "View") -> "View":
        """Make the same choice in another input, as `test[train.columns]` does."""
        if other.base.input == self.base.input:
            return self
        return replace(self, base=_moved(self.base, other.base.input), aliases=other.aliases)

    def selections(self) -> list[Selection]:
        source, kind = self.base.input, self.base.kind
        if self.vague or self.names == ():
            return [Selection(source, ())]
        if self.names is None:
            return [self.base]
        if not self.aliases:
            return [Selection(source, self.names, kind=kind)]
        aliases = dict(self.aliases)
        chosen = united(aliases.get(name) or Selection(source, (name,)) for name in self.names)
        return [replace(selection, kind=kind or selection.kind) for selection in chosen]

    @property
    def _has_ordered_names(self) -> bool:
        return self.base.kind is None and not self.in_file_order

    def _choosing(self, base: Selection) -> "View":
        return replace(self, base=base, names=None, added=(), in_file_order=False)

    def _in_order(self) -> Selection:
        """Return the present choice as one in which every column has its position."""
        source = self.base.input
        if self.names is not None and (named := self.selections()[0]).names:
            named = replace(named, added=named.names, in_file_order=self.in_file_order)
            return Selection(source, within=named)
        if not self.added:
            return self._settled()
        return Selection(source, within=self._settled(), added=self.added)

    def _settled(self) -> Selection:
        """Return the present choice as one that positions and exclusions can be added to."""
        base = self.base if self.names is None else self.selections()[0]
        if (base.positions, base.kind, base.names, base.between) == (None,) * 4:
            return base
        return Selection(base.input, within=base) if _size(base) < 2 * _MAX_SIZE else base


def united(selections: Iterable[Selection]) -> list[Selection]:
    """Merge the selections that differ only in their names, or only in their positions."""
    groups: dict[tuple[Selection, bool, bool], dict[str, None]] = {}
    for selection in selections:
        names, positions = selection.names, selection.positions
        if names is not None:
            group = replace(selection, names=None), True, False
        else:
            group = replace(selection, positions=None), False, positions is not None
        parts = (positions or "",) if names is None else names
        groups.setdefault(group, {}).update(dict.fromkeys(parts))
    return [
        replace(rest, names=tuple(parts))
        if by_name
        else replace(rest, positions=",".join(parts) if by_position else None)
        for (rest, by_name, by_position), parts in groups.items()
    ]


def _size(selection: Selection) -> int:
    within = _size(selection.within) if selection.within else 0
    return 1 + within + sum(map(_size, selection.without + selection.leading))


def _moved(selection: Selection, source: int) -> Selection:
    return replace(
        selection,
        input=source,
        within=selection.within and _moved(selection.within, source),
        without=tuple(_moved(other, source) for other in selection.without),
        leading=tuple(_moved(other, source) for other in selection.leading),
    )
