"""What has been read into a graph, and from which version of each file.

Stamps hold times and so differ between machines. They lie in a file beside the store, not in it.
"""

import hashlib
from typing import Any, Self

import msgspec
from pyoxigraph import NamedNode

from ..ontology import iris
from .view import View
from .writer import Writer

_FILE = "ledger.json"
IMPORTED = "imported"  # the stamp of what came from an export, and not from a file
UNDESCRIBED = ("ignored", "output")  # the statuses of files that leave no triple


class Record(msgspec.Struct, frozen=True, array_like=True):
    path: str
    stamp: str  # of all that its triples depend on; blank if it must be read again
    status: str
    detail: str = ""
    tables: int = 0
    datasets: tuple[str, ...] = ()
    # Format 1 and an import have none of what follows.
    file_stamp: str = ""  # of the file alone
    size: int = 0
    content: str = ""  # a digest of its bytes, if it was read
    reading: str = ""  # a digest of the options and the types that it was read with, if any

    @property
    def is_read(self) -> bool:
        return self.status in ("tables", "notebook")

    @property
    def version(self) -> str:
        """What a result that is saved beside the file's tables depends on."""
        return self.content and self.content + self.reading


class KnownFile(msgspec.Struct, frozen=True, array_like=True):
    """What it takes to recognise a file elsewhere, and to find what was saved beside it."""

    graph: str
    path: str
    size: int
    content: str
    file_stamp: str
    tables: dict[str, str]  # their IRIs by member, which is blank for a file of one table
    moved_to: str = ""  # the path of the file that took its work over

    @property
    def node(self) -> NamedNode:
        return iris.aside(NamedNode(self.graph), "file")


class Ledger(msgspec.Struct):
    files: dict[str, Record] = {}  # by named graph
    departed: dict[str, KnownFile] = {}  # by path: the files of tables that the graph once held
    bases: dict[
        str, dict[str, str]
    ] = {}  # for each result that is out of date, its files' versions
    named: list[str] = []  # the paths of LiDS's own outputs that a user asked to have read
    servers: list[str] = []  # the URLs that a user has had ingested, as against imported ones
    datasets: dict[str, str] = {}  # a digest of each one's triples
    models: dict[str, str] = {}  # their versions at the last ingest
    touched_apis: set[str] = set()  # those that the library graph has yet to catch up with
    is_linked: bool = True
    cache: msgspec.Raw = msgspec.Raw(b"{}")  # the scanner's own, as JSON

    @classmethod
    def from_graph(cls, view: View) -> Self:
        path = view.file(_FILE)
        return msgspec.json.decode(path.read_bytes(), type=cls) if path else cls()

    def save(self, writer: Writer) -> None:
        content, path = msgspec.json.encode(self), writer.file(_FILE)
        if not path or path.read_bytes() != content:
            writer.write_file(_FILE, content)

    def source_paths(self) -> list[tuple[str, str]]:
        """Return the named graph and path of each file that the graph says something about."""
        awaited = {file for files in self.bases.values() for file in files}
        gone = [
            (old.graph, old.path) for old in self.departed.values() if old.node.value in awaited
        ]
        return gone + [(g, r.path) for g, r in self.files.items() if r.status not in UNDESCRIBED]

    def stamps(self, status: str) -> dict[str, str]:
        """Return the stamp of each named graph that holds `tables`, or a `notebook`."""
        return {graph: r.stamp for graph, r in self.files.items() if r.status == status}


def digest(*things: Any) -> str:
    return hashlib.blake2b(msgspec.json.encode(things), digest_size=10).hexdigest()
