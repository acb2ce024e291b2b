"""Turn the symbolic columns of outputs and joins into real ones, now that tables are known."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from ..abstractor import Derivation, Origin, Output, Selection
from ..abstractor.selection import loosely, select
from .identities import Code, Identity
from .resolver import KnownTable

Columns = Sequence[tuple[str, bool]]  # each name, and whether it holds numbers


class Source(NamedTuple):
    table: Identity
    column: str
    is_copy: bool = True


Sources = dict[Source, None]


class _Column(NamedTuple):
    name: str | None  # None stands for columns that are unknown
    sources: Sources
    is_named: bool = True  # by the code, and not through a `*`
    suffix: str | None = None


@dataclass
class _Shape:
    """The columns of a table. An open one may have others too."""

    columns: list[tuple[str, bool]] = field(default_factory=list)
    is_open: bool = True
    is_stored: bool = False
    spellings: dict[str, str] = field(default_factory=dict)  # also of those that are only assumed

    def add(self, name: str, is_numeric: bool = False) -> None:
        self.columns.append((name, is_numeric))
        self.spellings[name] = name
        self.spellings.setdefault(loosely(name), name)

    def spelled(self, name: str) -> str | None:
        return self.spellings.get(name) or self.spellings.get(loosely(name))


class Derivations:
    def __init__(self, codes: Sequence[Code], columns: Callable[[KnownTable], Columns]) -> None:
        self._stored_columns = columns
        self._shapes: dict[Identity, _Shape] = {}
        self._assumed: list[tuple[Identity, str]] = []
        self._by_output: dict[tuple[Code, int], dict[str, Sources]] = defaultdict(dict)
        for table in _sources_first([table for code in codes for table in code.writes]):
            modes = {writer: writer[0].summary.outputs[writer[1]].mode for writer in table.writers}
            for writer in sorted(
                modes, key=lambda w: (modes[w] == "append", modes[w] != "declare")
            ):
                self._write(table, *writer)
        self._joins = {code: list(self._pairs(code)) for code in codes}
        while self._assumed:
            self._pass_through(*self._assumed.pop())

    def of_output(self, code: Code, number: int) -> dict[str, Sources]:
        return self._by_output.get((code, number), {})

    def joins_of(self, code: Code) -> set[tuple[Source, Source]]:
        """Return the pairs of stored columns that the code matches rows on."""
        return {
            (left, right)
            for pair in self._joins[code]
            for left in self._stored_originals(pair[0])
            for right in self._stored_originals(pair[1])
            if left != right
        }

    def _shape(self, table: Identity) -> _Shape:
        if table not in self._shapes:
            is_stored = table.stored is not None
            shape = self._shapes[table] = _Shape(is_open=not is_stored, is_stored=is_stored)
            for column in self._stored_columns(table.stored) if table.stored else ():
                shape.add(*column)
        return self._shapes[table]

    def _write(self, table: Identity, code: Code, number: int) -> None:
        output, shape = code.summary.outputs[number], self._shape(table)
        columns = self._expanded(code, output.columns)
        is_whole = all(column.name is not None for column in columns)
        if output.by_position:
            names = [name for name, _ in shape.columns] if not shape.is_open else []
            columns = columns if is_whole and len(columns) <= len(names) else []
            columns = [c._replace(name=name) for c, name in zip(columns, names, strict=False)]
        elif output.mode != "append" and not shape.is_stored:
            shape.is_open = not is_whole or (shape.is_open and bool(shape.columns))
        derived = self._by_output[code, number]
        for place, column in enumerate(columns):
            name = column.name
            if name == "" and shape.is_stored and len(columns) == len(shape.columns):
                name = shape.columns[place][0]
            if name is None or not (shape.spelled(name) or column.is_named or not shape.is_stored):
                continue
            name = name or f"_col{place}"
            if not shape.is_stored and not shape.spelled(name):
                shape.add(name)
            name = shape.spelled(name) or name
            sources = (s for s in column.sources if (s.table, s.column) != (table, name))
            derived.setdefault(name, {}).update(dict.fromkeys(sources))

    def _expanded(self, code: Code, derivations: Sequence[Derivation]) -> list[_Column]:
        columns: list[_Column] = []
        for each in derivations:
            if each.name is None:
                columns += self._star(code, each)
            else:
                columns.append(_Column(each.name, self._all(code, each.origins), True, each.suffix))
        merged = defaultdict(list)
        for place, column in enumerate(columns):
            if column.name and column.suffix is not None:
                merged[column.name].append(place)
        for name, places in merged.items():
            for place in places if len(places) > 1 else ():
                columns[place] = columns[place]._replace(name=f"{name}{columns[place].suffix}")
        return columns

    def _star(self, code: Code, star: Derivation) -> list[_Column]:
        columns: dict[str, Sources] = {}
        is_open = not star.origins
        for selection in (each for origin in star.origins for each in origin.candidates):
            table = code.reads[selection.input]
            names = self._select(table, selection)
            if star.by_position and (columns or is_open):
                is_aligned = len(names) == len(columns) and not self._shape(table).is_open
                pairs = zip(list(columns), names, strict=True) if is_aligned else ()
            else:
                pairs = zip(names, names, strict=True)
                is_open |= self._shape(table).is_open
            for name, own in pairs:
                columns.setdefault(name, {})[Source(table, own)] = None
        found = [_Column(name, sources, False, star.suffix) for name, sources in columns.items()]
        return found + [_Column(None, {})] * is_open

    def _select(self, table: Identity, selection: Selection) -> list[str]:
        shape = self._shape(table)
        if selection.names and selection == Selection(selection.input, selection.names):
            return list(filter(None, map(shape.spelled, selection.names)))
        part: Selection | None = selection
        while part and not shape.is_stored:
            if part.kind or (shape.is_open and part.positions):
                return []
            part = part.within
        return select(selection, shape.columns)

    def _all(self, code: Code, origins: Sequence[Origin]) -> Sources:
        return {source: None for origin in origins for source in self._one(code, origin)}

    def _one(self, code: Code, origin: Origin) -> list[Source]:
        candidates = [(code.reads[each.input], each) for each in origin.candidates]
        found = [Source(t, name) for t, each in candidates for name in self._select(t, each)]
        unknown = {
            t: each.names[0] for t, each in candidates if each.names and self._shape(t).is_open
        }
        if not found and origin.is_certain and len(unknown) == 1:
            found = [self._assume(*unknown.popitem())]
        elif not found and not (origin.is_certain and unknown):
            found = list(self._all(code, origin.otherwise))
        return found if origin.is_copy else [each._replace(is_copy=False) for each in found]

    def _assume(self, table: Identity, name: str) -> Source:
        """Code reads this column from a table whose columns are not all known."""
        shape = self._shape(table)
        if not shape.spelled(name):
            shape.spellings[loosely(name)] = name
            self._assumed.append((table, name))
        return Source(table, shape.spelled(name) or name)

    def _pass_through(self, table: Identity, name: str) -> None:
        """An assumed column came through the one `*` over unknown columns, if there is just one."""
        for code, number in table.writers:
            output: Output = code.summary.outputs[number]
            stars = [each for each in output.columns if each.name is None]
            stars = [each for each in stars if _Column(None, {}) in self._star(code, each)]
            if len(stars) == 1 and not output.by_position:
                sources = {
                    self._assume(code.reads[each.input], name): None
                    for origin in stars[0].origins
                    for each in origin.candidates
                    if self._shape(code.reads[each.input]).is_open
                    and code.reads[each.input] is not table
                    and loosely(name) not in map(loosely, each.excluded)
                }
                self._by_output[code, number].setdefault(name, {}).update(sources)

    def _pairs(self, code: Code) -> Iterator[tuple[Source, Source]]:
        for join in code.summary.joins:
            left, right = self._expanded(code, join.left), self._expanded(code, join.right)
            if join.is_natural:
                by_name = {column.name: column for column in right}
                left = [column for column in left if column.name and column.name in by_name]
                right = [by_name[column.name] for column in left]
            for ours, theirs in zip(left, right, strict=False):
                yield from (
                    (one, other)
                    for one in ours.sources
                    for other in theirs.sources
                    if not (join.may_be_filter and one.table is other.table)
                )

    def _stored_originals(self, source: Source) -> Iterator[Source]:
        """Follow a column back through the tables that only copy it."""
        seen, pending = {source}, [source]
        while pending:
            table, column, is_copy = each = pending.pop()
            if is_copy and table.stored:
                yield each
            elif is_copy:
                earlier = {s for w in table.writers for s in self.of_output(*w).get(column, ())}
                pending += earlier - seen
                seen |= earlier


def _sources_first(tables: Sequence[Identity]) -> Iterator[Identity]:
    """Walk depth first, without recursion, as chains can be long. A loop is cut anywhere."""
    seen: set[Identity] = set()
    stack: list[tuple[Identity | None, Iterator[Identity]]] = [(None, iter(tables))]
    while stack:
        table, sources = stack[-1]
        if (source := next((each for each in sources if each not in seen), None)) is not None:
            seen.add(source)
            stack.append((source, source.sources()))
        else:
            stack.pop()
            yield from [table] if table else ()
