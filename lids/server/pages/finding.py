"""Search the listings.

Cells are not searched, as `lids search` does through their hashes: a hit would confirm a guess.
"""

from collections import defaultdict
from contextlib import suppress
from typing import TYPE_CHECKING

from ... import queries
from ...errors import LidsError
from . import listings
from .listings import CONCERNS, CONTENTS, Entry
from .naming import all_tables
from .reading import Reader
from .word_index import WordIndex

if TYPE_CHECKING:
    from ...discovery.search import Hit, Search

_MOST_UNINDEXED = 200  # tables; during an ingest, reading more would hold up every page
_MOST_VALUES, _MOST_BY_VALUE = 50, 1000
_MOST_REASONS = 4


def find(reader: Reader, kind: str, text: str, window: slice) -> tuple[list[Entry], int]:
    """Return the entries in the window, best first, and how many there are in all."""
    if not text or kind in CONCERNS:
        entries = reader.keep((CONTENTS | CONCERNS)[kind])
        for word in text.casefold().split():
            entries = [e for e in entries if word in f"{e.name} {e.context}".casefold()]
        return entries[window], len(entries)
    if kind == "columns":
        entries = _columns(reader, text)
        return entries[window], len(entries)
    names, hits = reader.keep(_names)[kind], _hits(reader, kind, text)
    # The beginning of a word, or signs alone, are found only by looking into the names.
    words = text.casefold().split()
    within = list(names.values())
    for word in words:
        within = [each for each in within if word in each[1]]
    within.sort(key=lambda each: -sum(word in each[0].name.casefold() for word in words))
    iris = [iri for iri in hits if iri in names] + [e.iri for e, _ in within if e.iri not in hits]
    shown = [
        names[iri][0]._replace(why=tuple(hits[iri].why[:_MOST_REASONS]) if iri in hits else ())
        for iri in iris[window]
    ]
    return shown, len(iris)


def _hits(reader: Reader, kind: str, text: str) -> dict[str, "Hit"]:
    with suppress(LidsError):  # the text has no word, or the graph's models are not on this machine
        search, is_indexed = reader.keep(_search)
        rank = {"tables": search.tables, "datasets": search.datasets, "notebooks": search.pipelines}
        if is_indexed or kind != "tables":
            return {hit.iri: hit for hit in rank[kind](text)}
    return {}


def _search(reader: Reader) -> tuple["Search", bool]:
    from ...discovery.lake import Lake
    from ...discovery.search import Search
    from ...discovery.search.pipelines import Pipelines

    lake = Lake(reader)
    unindexed = reader.keep(all_tables).keys() - {table.iri for table in lake.stored_index.tables}
    pipelines = reader.keep_across_snapshots(Pipelines)
    return Search(lake, cells=False, pipelines=pipelines), len(unindexed) <= _MOST_UNINDEXED


def _names(reader: Reader) -> dict[str, dict[str, tuple[Entry, str]]]:
    return {
        kind: {e.iri: (e, f"{e.name} {e.context}".casefold()) for e in reader.keep(listing)}
        for kind, listing in CONTENTS.items()
        if kind != "columns"
    }


def _columns(reader: Reader, text: str) -> list[Entry]:
    """By their names, and then by their commonest values."""
    by_name, names, values = reader.keep(_column_words)
    found = names.find(text) or [name for name in by_name if text.casefold() in name.casefold()]
    entries = [entry for name in found for entry in by_name[name]]
    if common := values.find(text)[:_MOST_VALUES]:
        seen = {entry.iri for entry in entries}
        homes = reader.keep(all_tables)
        for row in reader.ask("pages/common_values", values=common, limit=_MOST_BY_VALUE):
            if row.iri not in seen:
                seen.add(row.iri)
                table, why = homes[row.table][0], (f"often holds “{row.value}”",)
                context = f"{table.dataset_name} · {table.title}"
                entries.append(
                    Entry("column", row.iri, row.name, context, table=row.table, why=why)
                )
    return entries


def _column_words(reader: Reader) -> tuple[dict[str, list[Entry]], WordIndex, WordIndex]:
    by_name = defaultdict(list)
    for entry in reader.keep(listings.columns):
        by_name[entry.name].append(entry)
    values = (value for (value,) in queries.run(reader, "pages/all_common_values"))
    return by_name, WordIndex(by_name, by_parts=True), WordIndex(values, by_parts=False)
