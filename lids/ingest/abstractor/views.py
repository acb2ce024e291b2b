"""Which columns of an input a frame holds, and under which names."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Literal

from msgspec.structs import replace

from .model import Record, Selection
from .selection import at_positions

_MAX_NESTING = 6
_MAX_NAMES = 2_000

Kind = Literal["numeric", "text"]


class View(Record, frozen=True):
    base: Selection
    names: tuple[str, ...] | None = None  # as the notebook calls them, where all are known
    aliases: tuple[tuple[str, Selection], ...] = ()  # columns that go by a name of the notebook's
    vague: bool = False  # some of these columns, but only running the code would tell which
    combined: bool = False  # computed from several columns

    def pick(self, names: Sequence[str]) -> "View":
        if self.names is not None and not self.vague:
            held = set(self.names)
            names = [name for name in names if name in held]
        return View(Selection(self.base.input), tuple(names), self.aliases)

    def add(self, names: Sequence[str]) -> "View":
        if self.names is None:
            return self
        return replace(self, names=tuple(dict.fromkeys([*self.names, *names]))[:_MAX_NAMES])

    def drop(self, names: Sequence[str]) -> "View":
        if self.names is not None:
            gone = set(names)
            return replace(self, names=tuple(name for name in self.names if name not in gone))
        return self.without(self.pick(names).selections())

    def without(self, selections: Iterable[Selection]) -> "View":
        base = self._settled()
        for other in selections:
            if other == Selection(other.input, other.names):
                excluded = dict.fromkeys([*base.excluded, *(other.names or ())])
                base = replace(base, excluded=tuple(excluded)[:_MAX_NAMES])
            elif _size(base) + _size(other) < 4 * _MAX_NESTING:
                base = replace(base, without=(*base.without, other))
        return View(base, None, self.aliases, self.vague)

    def of_kind(self, kind: Kind) -> "View":
        if self.base.kind not in (None, kind):
            return replace(self, names=())
        return replace(self, base=replace(self.base, kind=kind))

    def at(self, positions: str) -> "View":
        if self.names is not None and self.base.kind is None:
            return replace(self, names=tuple(at_positions(self.names, positions)))
        if _size(self.base) > _MAX_NESTING:
            return self.blur()
        return replace(self, base=replace(self._settled(), positions=positions), names=None)

    def between(self, first: str | None, last: str | None) -> "View":
        if self.names is None:
            return replace(self, base=replace(self._settled(), between=(first, last)))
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
        if self.names is not None:
            return self.rename(dict(zip(self.names, names, strict=False)))
        if self.vague or _size(self.base) > _MAX_NESTING:
            return self
        base = self._settled()
        aliases = ((name, replace(base, positions=str(n))) for n, name in enumerate(names))
        return View(Selection(base.input), tuple(names), tuple(aliases))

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

    def _settled(self) -> Selection:
        """Return the present choice as one that positions and exclusions can be added to."""
        base = self.base if self.names is None else self.selections()[0]
        if (base.positions, base.kind, base.names, base.between) == (None,) * 4:
            return base
        return Selection(base.input, within=base) if _size(base) < 4 * _MAX_NESTING else base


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
    return 1 + within + sum(map(_size, selection.without))


def _moved(selection: Selection, source: int) -> Selection:
    return replace(
        selection,
        input=source,
        within=selection.within and _moved(selection.within, source),
        without=tuple(_moved(other, source) for other in selection.without),
    )
