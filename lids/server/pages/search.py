"""The front page: what the graph holds, and search by name.

Cells are not searched, as `lids search` does through their hashes: a hit would confirm a guess.
"""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from ... import queries
from ...errors import LidsError
from ...wording import counted
from .reading import Given, Page, Reader, page_number
from .table import column_address
from .wording import address

_PREVIEW, _PER_PAGE, _LONGEST = 8, 50, 200
_MOST_UNINDEXED = 200  # tables; during an ingest, reading more would hold up every page


class SearchEntry(NamedTuple):
    kind: str
    iri: str  # of a column, its table's
    name: str
    context: str
    note: str = ""
    position: int = 0

    @property
    def link(self) -> str:
        if self.kind == "column":
            return column_address(self.iri, self.position)
        return address(self.iri, self.kind)


class _Listing:
    def __init__(self, entries: Iterable[SearchEntry]) -> None:
        self.entries = list(entries)
        self.by_iri = {entry.iri: entry for entry in self.entries}
        self._texts = [
            (e.name.casefold(), f"{e.name} {e.context}".casefold()) for e in self.entries
        ]

    def containing(self, text: str) -> Iterator[SearchEntry]:
        """Rank by how many of the words are in the name itself, and then by its length."""
        found, words = list(enumerate(self._texts)), text.casefold().split()
        for word in words:
            found = [each for each in found if word in each[1][1]]
        ranked = []
        for at, (name, _) in found:
            in_name = sum(word in name for word in words)
            # Otherwise the name of a table would list all of its columns.
            if in_name or self.entries[at].kind != "column":
                ranked.append((-in_name, len(name) * bool(in_name), at))
        return (self.entries[at] for *_, at in sorted(ranked))


def page(reader: Reader, given: Given) -> Page:
    text = " ".join(given.get("q", "")[:_LONGEST].split())
    chosen = given.get("kind") if given.get("kind") in _LISTINGS else None
    number, size = (page_number(given), _PER_PAGE) if chosen else (1, _PREVIEW)
    groups = []
    for kind in [chosen] if chosen else [kind for kind in _LISTINGS if text or kind != "columns"]:
        end = number * size + 1
        found = list(islice(_find(reader, kind, text, end), end - 1 - size, end))
        groups.append((kind, found[:size], len(found) > size))
    content = {"text": text, "chosen": chosen, "number": number, "groups": groups}
    return "search", content | {"counts": reader.keep(_counts)}


def _find(reader: Reader, kind: str, text: str, count: int) -> Iterator[SearchEntry]:
    """Yield at least `count` entries, if there are as many, and the best first."""
    listing = reader.keep(_LISTINGS[kind])
    if not text:
        yield from listing.entries
        return
    ranked = reader.keep(_ranker)(text, count) if kind == "tables" else {}
    for iri, matches in ranked.items():
        yield listing.by_iri[iri]._replace(note=f"matches {', '.join(matches[:4])}")
    yield from (entry for entry in listing.containing(text) if entry.iri not in ranked)
    if kind == "columns":
        spellings = sorted({text, text.lower(), text.upper(), text.title()})
        for row in reader.ask("pages/common_values", values=spellings, limit=count):
            table = reader.keep(_tables).by_iri[row.table]
            yield _column(table, row.name, row.position)._replace(note=f"often holds “{row.value}”")


def _ranker(reader: Reader) -> Callable[[str, int], dict[str, list[str]]]:
    """Rank tables as `lids search` does, with synonyms and typos, if its index is at hand."""
    from ...discovery.keywords import KeywordSearch
    from ...discovery.lake import Lake
    from ...discovery.links.index import Index

    indexed = {table.iri for table in Index.load(reader).tables}
    if len(reader.keep(_tables).by_iri.keys() - indexed) > _MOST_UNINDEXED:
        return lambda text, count: {}
    lake = Lake(reader)
    keywords = KeywordSearch(lake.index, lake.datasets, lake.settings, cells=False)
    tables = lake.index.tables

    def rank(text: str, count: int) -> dict[str, list[str]]:
        try:
            return {tables[hit.table].iri: hit.matches for hit in keywords.rank(text, count)}
        except LidsError:  # a text of signs alone has no words, but may be in a name
            return {}

    return rank


def _counts(reader: Reader) -> dict[str, int]:
    (row,) = reader.ask("inventory/counts")
    return dict(zip(_LISTINGS, (row.datasets, row.tables, row.columns, row.pipelines), strict=True))


def _datasets(reader: Reader) -> _Listing:
    return _Listing(
        SearchEntry(
            "dataset", row.iri, row.name, _join(row.title, row.tags), counted(row.tables, "table")
        )
        for row in reader.ask("pages/datasets")
    )


def _tables(reader: Reader) -> _Listing:
    datasets = reader.keep(_datasets).by_iri
    return _Listing(
        SearchEntry(
            "table",
            row.iri,
            row.name,
            datasets[row.dataset].name if row.dataset in datasets else "",
            size,
        )
        for row in reader.ask("pages/tables")
        for size in [f"{counted(row.rows, 'row')}, {counted(row.columns, 'column')}"]
    )


def _columns(reader: Reader) -> _Listing:
    tables, rows = reader.keep(_tables).by_iri, queries.run(reader, "pages/column_names")
    ordered = sorted(rows, key=lambda row: row[1:])
    return _Listing(_column(tables[table], name, position) for name, table, position in ordered)


def _notebooks(reader: Reader) -> _Listing:
    return _Listing(
        SearchEntry("notebook", row.iri, row.name, _join(row.file, row.author, row.tags), votes)
        for row in reader.ask("pages/notebooks")
        for votes in [counted(row.votes, "vote") if row.votes else ""]
    )


def _column(table: SearchEntry, name: str, position: int) -> SearchEntry:
    return SearchEntry(
        "column", table.iri, name, _join(table.context, table.name), position=position
    )


def _join(*texts: str | None) -> str:
    return " · ".join(filter(None, texts))


_LISTINGS = {"datasets": _datasets, "tables": _tables, "columns": _columns, "notebooks": _notebooks}
