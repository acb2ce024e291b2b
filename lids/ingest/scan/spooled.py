"""A scan for millions of notebooks, which keeps their listing in a temporary file."""

import shutil
import sqlite3
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, closing
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from pickle import dumps, loads
from tempfile import TemporaryDirectory
from typing import Self

import msgspec
from xxhash import xxh3_128

from ...tables import suffixes
from ...tables.location import Location
from ...tables.sources import Place
from .entries import DatasetFacts, Entry, NotebookFacts
from .kaggle import Layouts
from .meta_kaggle import Lookup, MetaKaggle, is_meta_table, version_id
from .scanner import Placer, Source, is_looked_at, meta_kaggle_folder
from .walk import Found, Parts, walk

# Each such batch costs one pass over Meta Kaggle's tables, and a kilobyte or two a notebook.
VERSIONS_A_LOOKUP = 50_000
_PLACED_AT_ONCE = 1000
_TELLING = 3  # more notebooks in one folder than these say nothing new about its layout
_CODE = {*suffixes.NOTEBOOKS, *suffixes.OTHER_LANGUAGES}


class SpooledScan(ExitStack):
    """Gives the entries that `scan` does. Only tables, metadata and folders stay in memory."""

    def __init__(self, tops: Mapping[Place, Source]) -> None:
        super().__init__()
        self.others: list[Entry] = []  # all but the notebooks
        self.count = 0  # of the notebooks
        self.left_out = Counter[str]()
        self._tops = list(tops.items())
        self._digest = xxh3_128()

    def __enter__(self) -> Self:
        try:
            self._scratch = Path(self.enter_context(TemporaryDirectory(prefix="lids-")))
            self._spool = self.enter_context(closing(sqlite3.connect(self._scratch / "listing")))
            self._spool.executescript(
                """pragma journal_mode = off; pragma synchronous = off;
                create table listed (top int, version text, found blob);
                create table kernels (version text primary key, kernel text) without rowid;
                create table facts (version text primary key, facts blob) without rowid"""
            )
            self._list()
        except BaseException:
            self.close()
            raise
        return self

    @property
    def digest(self) -> str:
        """It changes with any file's path or content."""
        return self._digest.hexdigest()

    def notebooks(self) -> Iterator[Entry]:
        rows = self._spool.execute(
            """select top, version, found, facts from listed left join facts using (version)
            where facts is null or length(facts) order by listed.rowid"""
        )
        while batch := rows.fetchmany(_PLACED_AT_ONCE):
            self._lookup.notebooks = {
                version: msgspec.msgpack.decode(facts, type=NotebookFacts)
                for _, version, _, facts in batch
                if facts
            }
            for number, some in groupby(batch, key=lambda row: row[0]):
                top, source = self._tops[number]
                found = [loads(row[2]) for row in some]  # written by this very process
                yield from self._placer.entries({top: found}, {top: source})

    def _list(self) -> None:
        kept: dict[Place, list[Found]] = {top: [] for top, _ in self._tops}
        telling: list[Found] = []
        self._spool.executemany("insert into listed values (?, ?, ?)", self._sort(kept, telling))
        everything = [f for some in kept.values() for f in some if not f.location.is_in_database]
        layouts = Layouts(everything + telling)
        has_versions = self._spool.execute("select count(version) from listed").fetchone()[0]
        folder = meta_kaggle_folder(everything) if has_versions else None
        self._lookup = Lookup()
        if folder:
            self._look_up([each for each in everything if is_meta_table(each.parts, folder)])
        self._placer = Placer(layouts, self._lookup, folder)
        self.others = self._placer.entries(kept, dict(self._tops))

    def _sort(
        self, kept: dict[Place, list[Found]], telling: list[Found]
    ) -> Iterator[tuple[int, str | None, bytes]]:
        """Yield a row for each notebook, and add the other files to `kept`."""
        in_folder = Counter[Parts]()
        for number, (top, _) in enumerate(self._tops):
            for found in walk(top, {}, is_streamed=True):
                if not is_looked_at(found, top):
                    self.left_out[suffixes.NOT_READ[found.suffix]] += 1
                    continue
                self._digest.update(ascii((found.parts, found.stamp)).encode())
                version = version_id(found.parts)
                # A project's SQL files refer to each other, so they are read with the tables.
                is_alone = found.suffix in _CODE and (version or found.suffix != ".sql")
                if found.failure or found.location.is_in_database or not is_alone:
                    kept[top].append(found)
                    continue
                self.count += 1
                in_folder[found.parts[:-1]] += 1
                if in_folder[found.parts[:-1]] <= _TELLING:
                    telling.append(found)
                yield number, version, dumps(found)

    def _look_up(self, tables: list[Found]) -> None:
        """Look the versions up in batches, with all those of one notebook in the same."""
        local = [self._on_disk(each) for each in tables if not each.failure]
        self._spool.execute(
            "insert or ignore into kernels select version, '' from listed where version not null"
        )
        kernels = ((kernel, version) for version, kernel in MetaKaggle(local).kernels())
        self._spool.executemany("update kernels set kernel = ? where version = ?", kernels)
        rows = self._spool.execute(
            "select version, iif(kernel = '', 'of ' || version, kernel) from kernels order by 2"
        )
        batch: list[str] = []
        for _, versions in groupby(rows, key=lambda row: row[1]):
            batch += [version for version, _ in versions]
            if len(batch) >= VERSIONS_A_LOOKUP:
                self._note(MetaKaggle(local).look_up(batch))
                batch = []
        self._note(MetaKaggle(local).look_up(batch))
        for found in tables:
            found.failure = found.failure or self._lookup.failures.get(found.parts[-1])

    def _note(self, lookup: Lookup) -> None:
        rows = [(key, msgspec.msgpack.encode(facts)) for key, facts in lookup.notebooks.items()]
        rows += [(key, b"") for key in lookup.superseded]
        self._spool.executemany("insert into facts values (?, ?)", rows)
        self.left_out["an earlier version"] += len(lookup.superseded)
        self.count -= len(lookup.superseded)
        self._lookup.failures |= lookup.failures
        for handle, facts in lookup.datasets.items():
            both = sorted([self._lookup.datasets.get(handle, facts), facts], key=_latest_version)
            self._lookup.datasets[handle] = both[1].over(both[0])

    def _on_disk(self, table: Found) -> Found:
        """A table that is packed or remote is fetched once, however often it is passed over."""
        link = self._scratch / table.location.name
        fetched = self.enter_context(table.location.on_disk()).absolute()
        try:
            link.symlink_to(fetched)
        except OSError:  # Windows lets few users make links
            shutil.copyfile(fetched, link)
        return replace(table, location=Location(link))


def _latest_version(facts: DatasetFacts) -> str:
    return max((each.zfill(30) for each in facts.ids if each.startswith("version/")), default="")
