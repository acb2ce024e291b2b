"""What a scan finds: the files to read, and what is known about them beforehand."""

from dataclasses import dataclass
from typing import Literal

import msgspec
from pyoxigraph import NamedNode

from ...ontology import iris
from ...tables.location import Location


class DatasetFacts(msgspec.Struct, frozen=True, omit_defaults=True):
    """What a dump says about a dataset. Whatever it does not say stays unset."""

    slug: str | None = None
    owner: str | None = None
    version: int | None = None
    is_competition: bool | None = None
    title: str | None = None
    licences: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()
    votes: int | None = None
    date: str | None = None
    ids: tuple[str, ...] = ()
    is_lower_better: bool | None = None
    description: str | None = None

    @property
    def handle(self) -> str | None:
        """How notebooks name it."""
        if self.slug and self.is_competition:
            return f"competitions/{self.slug}".lower()
        return f"datasets/{self.owner}/{self.slug}".lower() if self.slug and self.owner else None

    def over(self, other: "DatasetFacts") -> "DatasetFacts":
        """Fill what is unset here from `other`."""
        merged = msgspec.to_builtins(other) | msgspec.to_builtins(self)
        return msgspec.convert(merged | {"ids": sorted({*self.ids, *other.ids})}, DatasetFacts)


class NotebookFacts(msgspec.Struct, frozen=True, omit_defaults=True):
    title: str | None = None
    author: str | None = None
    date: str | None = None
    votes: int | None = None
    score: float | None = None
    url: str | None = None
    tags: tuple[str, ...] = ()
    sources: tuple[str, ...] = ()  # handles, or Kaggle identifiers
    language: str | None = None


class Dataset(msgspec.Struct, frozen=True):
    iri: str
    name: str
    source: str  # its IRI
    facts: DatasetFacts = DatasetFacts()


@dataclass(frozen=True, slots=True)
class Entry:
    """One file, or one partitioned folder: the unit of reading, with a named graph of its own."""

    iri: str
    location: Location
    kind: Literal["tables", "notebook", "skipped", "failed", "unreachable"]
    size: int = 0
    stamp: str = ""
    detail: str = ""  # why it failed, or the language that it is in
    datasets: tuple[Dataset, ...] = ()  # a table's own, or those that a notebook's metadata brings
    path_in_dataset: str = ""  # blank for a workbook or database that is a dataset itself
    pieces: tuple[Location, ...] = ()
    facts: NotebookFacts = NotebookFacts()  # noqa: RUF009 - it is frozen

    @property
    def graph(self) -> NamedNode:
        return NamedNode(self.iri)

    def table_iri(self, member: str | None) -> NamedNode:
        names = [name for name in (self.path_in_dataset, member) if name]
        return iris.child(NamedNode(self.datasets[0].iri), "/".join(names) or self.location.name)
