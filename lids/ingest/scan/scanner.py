"""Give each file that was found its place in the graph."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import msgspec

from ...graph.ledger import digest
from ...ontology import iris
from ...ontology.triples import storable
from ...tables import suffixes
from ...tables.location import Location
from ...tables.shards import are_shards, logged_folder, sharded_folder
from ...tables.sources import Place
from .croissant import may_be_croissant
from .entries import Dataset, DatasetFacts, Entry, NotebookFacts
from .kaggle import Layouts
from .meta_kaggle import MARKERS, Lookup, MetaKaggle, is_meta_table, version_id
from .walk import Found, Listings, Parts, walk


@dataclass(frozen=True)
class Source:
    name: str
    folder: Place

    @cached_property
    def iri(self) -> str:
        return iris.resource(self.name).value

    def segment(self, folder: Parts) -> str:
        """Return the IRI of a folder, or of the dataset that it is, whatever its depth."""
        below = "/".join(folder[len(self.folder.parts) :])
        # The source's own folder goes by the source's name, which a subfolder may have too.
        name = f"./{below}" if below == self.name else below or self.name
        return f"{self.iri}/{iris.segment(name)}"

    def path_of(self, folder: Parts) -> str:
        return "/".join(folder[len(self.folder.parts) :]) or self.folder.name or self.name


class ScanCache(msgspec.Struct):
    """What is slow to find out again."""

    listings: Listings = {}
    lookup_key: str = ""
    lookup: Lookup = msgspec.field(default_factory=Lookup)


def scan(
    tops: Mapping[Place, Source], cache: ScanCache, passed_over: list[tuple[str, str]] | None = None
) -> list[Entry]:
    """List everything under each of `tops`, none of which lies inside another.

    The files whose names say that they hold no table go to `passed_over`, with what they are.
    """
    files: dict[Place, list[Found]] = {top: [] for top in tops}
    for top, kept in files.items():
        for found in walk(top, cache.listings):
            if is_looked_at(found, top):
                kept.append(found)
            elif passed_over is not None:
                kind = suffixes.NOT_READ[found.suffix]
                passed_over.append((storable(str(found.location)), f"it is {kind}"))
    everything = [f for some in files.values() for f in some if not f.location.is_in_database]
    placer = Placer(Layouts(everything), *_look_up_meta_kaggle(everything, cache))
    return placer.entries(files, tops, passed_over)


def is_looked_at(found: Found, top: Place) -> bool:
    if found.suffix not in suffixes.NOT_READ or may_be_croissant(found.parts[-1]):
        return True
    return bool(found.failure) or found.parts == top.parts or found.location.is_in_database


def meta_kaggle_folder(files: Sequence[Found]) -> Parts | None:
    marked = [found.parts[:-1] for found in files if found.parts[-1] in MARKERS]
    return max((each for each in marked if marked.count(each) == len(MARKERS)), default=None)


def _folder_of_table(found: Found, top: Place, logged: set[Parts]) -> Parts | None:
    """Return the folder whose one table this file is a piece of, if there is one."""
    if found.parts == top.parts:
        return None
    above = (found.parts[:depth] for depth in range(len(found.parts)) if logged)
    folder = next(filter(logged.__contains__, above), None) or sharded_folder(found.parts)
    return folder and max(folder, top.parts, key=len)


def _look_up_meta_kaggle(files: Sequence[Found], cache: ScanCache) -> tuple[Lookup, Parts | None]:
    """Meta Kaggle's tables are metadata where its code is found, and plain tables otherwise."""
    folder = meta_kaggle_folder(files)
    ids = sorted({key for found in files if (key := version_id(found.parts))}) if folder else []
    if not ids:
        return Lookup(), None
    tables = [found for found in files if is_meta_table(found.parts, folder) and not found.failure]
    key = digest(Lookup.__struct_fields__, [found.stamp for found in tables], ids)
    if cache.lookup_key != key:
        cache.lookup_key, cache.lookup = key, MetaKaggle(tables).look_up(ids)
    for found in tables:
        found.failure = cache.lookup.failures.get(found.parts[-1])
    return cache.lookup, folder


def _entry(source: Source, found: Found, **fields: Any) -> Entry:
    iri = f"{source.segment(found.parts[:-1])}/{iris.segment(found.parts[-1])}"
    return Entry(iri, found.location, size=found.size, stamp=found.stamp, **fields)


def _database_entry(source: Source, found: Found) -> Entry:
    """A database is one dataset. The names of its tables say nothing of formats or layouts."""
    if found.failure:
        return _entry(source, found, kind="unreachable", detail=found.failure)
    root, database, *below = found.parts
    if len(below) > 1:  # the definition of a view
        return _entry(source, found, kind="notebook")
    dataset = Dataset(source.segment((root, database)), database, source.iri)
    return _entry(source, found, kind="tables", datasets=(dataset,))


class Placer:
    def __init__(self, layouts: Layouts, lookup: Lookup, meta_folder: Parts | None) -> None:
        self._meta_folder = meta_folder
        self._layouts = layouts
        self._lookup = lookup
        self._datasets: dict[tuple[str, Parts], Dataset] = {}
        self._handles: set[str | None] = set()

    def entries(
        self,
        files: Mapping[Place, Sequence[Found]],
        tops: Mapping[Place, Source],
        passed_over: list[tuple[str, str]] | None = None,
    ) -> list[Entry]:
        tables: list[Entry] = []
        notebooks: list[tuple[Source, Found]] = []
        for top, source in tops.items():
            partitions: dict[Parts, list[Found]] = defaultdict(list)
            logged = {folder for found in files[top] if (folder := logged_folder(found.parts))}
            logged = {folder for folder in logged if len(folder) >= len(top.parts)}
            for found in files[top]:
                if found.location.is_in_database:
                    tables.append(_database_entry(source, found))
                elif found.failure:
                    kind = "unreachable" if found.may_pass else "failed"
                    tables.append(_entry(source, found, kind=kind, detail=found.failure))
                elif is_meta_table(found.parts, self._meta_folder) or not self._layouts.is_content(
                    found.parts
                ):
                    continue
                elif version_id(found.parts) in self._lookup.superseded:
                    if passed_over is not None:
                        passed_over.append(
                            (storable(str(found.location)), "it is an earlier version")
                        )
                elif found.suffix in suffixes.NOTEBOOKS or found.suffix in suffixes.OTHER_LANGUAGES:
                    notebooks.append((source, found))
                elif folder := _folder_of_table(found, top, logged):
                    partitions[folder].append(found)
                else:
                    tables.append(self.table(source, found))
            for folder, pieces in partitions.items():
                if are_shards([piece.parts for piece in pieces], folder):
                    tables.append(self.partitioned(source, folder, pieces))
                else:
                    tables += [self.table(source, piece) for piece in pieces]
        # Notebooks come second: they bring a dataset of their own only if no table is in it.
        return tables + [self.notebook(source, found) for source, found in notebooks]

    def table(self, source: Source, found: Found) -> Entry:
        parts = found.parts
        if folder := self._layouts.dataset(parts[:-1]):
            dataset = self._dataset(source, folder.parts, folder.name, folder.facts)
            inside = parts[max(len(folder.parts), len(source.folder.parts)) :]
            if folder.has_data_folder:
                inside = inside[1:] if inside[0] == "data" else (".", *inside)
        else:
            is_own = found.suffix in suffixes.WORKBOOKS | suffixes.DATABASES
            # A table that is zipped alone belongs with the files beside the archive.
            depth = len(found.location.file.parts) - 1 if len(found.location.members) == 1 else -1
            home = parts if is_own else parts[:depth]
            dataset = self._dataset(source, home, source.path_of(home), DatasetFacts())
            inside = parts[len(home) :]
        path = "/".join(inside)
        return _entry(source, found, kind="tables", datasets=(dataset,), path_in_dataset=path)

    def partitioned(self, source: Source, folder: Parts, pieces: Sequence[Found]) -> Entry:
        first = pieces[0]
        below = len(first.parts) - len(folder)
        if folder == first.parts[: len(folder)] and len(folder) <= len(first.location.file.parts):
            file = first.location.file
            location = Location([file, *file.parents][len(file.parts) - len(folder)])
        else:
            *outer, member = first.location.members
            location = Location(first.location.file, (*outer, member.rsplit("/", below)[0]))
        size, stamp = (
            sum(p.size for p in pieces),
            digest([(ascii(p.parts), p.stamp) for p in pieces]),
        )
        entry = self.table(source, Found(location, folder, size, stamp))
        return replace(entry, pieces=tuple(sorted(piece.location for piece in pieces)))

    def notebook(self, source: Source, found: Found) -> Entry:
        known = self._lookup.notebooks.get(version_id(found.parts) or "")
        facts = known or self._layouts.notebook(found.parts)
        language = suffixes.OTHER_LANGUAGES.get(found.suffix) or _other_language(facts)
        if language:
            return _entry(source, found, kind="skipped", detail=language)
        datasets = [
            Dataset(f"{source.iri}/@{iris.segment(handle)}", str(each.slug), source.iri, each)
            for handle in (known.sources if known else ())
            if handle not in self._handles and (each := self._lookup.datasets[handle])
        ]
        if (folder := self._layouts.dataset(found.parts[:-1])) and folder.has_data_folder:
            datasets.append(self._dataset(source, folder.parts, folder.name, folder.facts))
        return _entry(source, found, kind="notebook", datasets=tuple(datasets), facts=facts)

    def _dataset(self, source: Source, folder: Parts, name: str, facts: DatasetFacts) -> Dataset:
        key = source.name, folder
        if key not in self._datasets:
            self._handles.add(facts.handle)
            facts = facts.over(self._lookup.datasets.get(facts.handle or "", facts))
            self._datasets[key] = Dataset(source.segment(folder), storable(name), source.iri, facts)
        return self._datasets[key]


def _other_language(facts: NotebookFacts) -> str | None:
    language = facts.language or "python"
    is_read = "python" in language or language.startswith("sql")
    return None if is_read else language.replace("rmarkdown", "r")
