"""The front page: what the graph holds, and search by name.

Cells are not searched, as `lids search` does through their hashes: a hit would confirm a guess.
"""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice

from ...errors import LidsError
from .reading import Given, Page, Reader, page_number
from .table import column_address
from .wording import address, counted

_KINDS = ("datasets", "tables", "columns", "notebooks")
_PREVIEW, _PER_PAGE, _LONGEST = 8, 50, 200


@dataclass(frozen=True, slots=True)
class Entry:
    name: str
    iri: str
    kind: str
    context: str
    note: str = ""
    position: int = 0  # of a column, whose `iri` is its table's

    @property
    def link(self) -> str:
        if self.kind == "column":
            return column_address(self.iri, self.position)
        return address(self.iri, self.kind)


class _Finder:
    def __init__(self, reader: Reader) -> None:
        from ...discovery.catalogue import Catalogue
        from ...discovery.keywords import KeywordSearch

        catalogue = Catalogue(reader)
        self._keywords = KeywordSearch(catalogue, cells=False)
        self._tables: list[Entry] = []
        self._columns: dict[tuple[str, int], Entry] = {}
        for table in catalogue.index.tables:
            home = catalogue.datasets[table.dataset][0]
            size = f"{counted(table.rows, 'row')}, {counted(len(table.columns), 'column')}"
            self._tables.append(Entry(table.name, table.iri, "table", home, size))
            context = f"{home} / {table.name}"
            for at, name in enumerate(table.columns):
                self._columns[table.iri, at] = Entry(name, table.iri, "column", context, "", at)
        self.entries = {
            "datasets": [
                Entry(r.name, r.iri, "dataset", _join(r.title, r.tags), counted(r.tables, "table"))
                for r in reader.ask("pages/datasets")
            ],
            "tables": sorted(self._tables, key=lambda table: (table.context, table.name)),
            "columns": sorted(self._columns.values(), key=lambda column: column.context),
            "notebooks": [
                Entry(r.name, r.iri, "notebook", _join(r.file, r.author, r.tags), _votes(r.votes))
                for r in reader.ask("pages/notebooks")
            ],
        }
        self._texts = {
            kind: [(each.name.casefold(), each.context.casefold()) for each in entries]
            for kind, entries in self.entries.items()
        }

    def find(self, reader: Reader, kind: str, text: str, count: int) -> Iterator[Entry]:
        """Yield at least `count` entries, if there are as many, and the best first."""
        if not text:
            yield from self.entries[kind]
            return
        found = {}
        if kind == "tables":
            with suppress(LidsError):  # a text of signs alone has no words, but may be a name
                for hit in self._keywords.rank(text, count):
                    table = self._tables[hit.table]
                    found[table] = replace(table, note=f"matches {', '.join(hit.matches[:4])}")
        yield from found.values()
        yield from (each for each in self._by_spelling(kind, text) if each not in found)
        if kind == "columns":
            spellings = sorted({text, text.lower(), text.upper(), text.title()})
            for row in reader.ask("pages/common_values", values=spellings):
                if column := self._columns.get((row.table, row.position)):
                    yield replace(column, note=f"often holds “{row.value}”")

    def _by_spelling(self, kind: str, text: str) -> Iterable[Entry]:
        first, *words = sorted(text.casefold().split(), key=len, reverse=True)
        ranked = []
        for at, (name, context) in enumerate(self._texts[kind]):
            if (first in name or first in context) and all(
                w in name or w in context for w in words
            ):
                in_name = sum(word in name for word in (first, *words))
                # Otherwise the name of a table would list all of its columns.
                if in_name or kind != "columns":
                    ranked.append((-in_name, len(name) * bool(in_name), at))
        return (self.entries[kind][at] for *_, at in sorted(ranked))


def page(reader: Reader, given: Given) -> Page:
    text, finder = " ".join(given.get("q", "")[:_LONGEST].split()), reader.keep(_Finder)
    chosen = given.get("kind") if given.get("kind") in _KINDS else None
    number, size = (page_number(given), _PER_PAGE) if chosen else (1, _PREVIEW)
    kinds = [chosen] if chosen else [kind for kind in _KINDS if text or kind != "columns"]
    groups = []
    for kind in kinds:
        end = number * size + 1
        found = list(islice(finder.find(reader, kind, text, end), end - 1 - size, end))
        groups.append((kind, found[:size], len(found) > size))
    counts = {kind: len(entries) for kind, entries in finder.entries.items()}
    return "search", {
        "text": text,
        "chosen": chosen,
        "number": number,
        "groups": groups,
        "counts": counts,
    }


def _join(*texts: str | None) -> str:
    return " · ".join(filter(None, texts))


def _votes(votes: int | None) -> str:
    return counted(votes, "vote") if votes else ""
