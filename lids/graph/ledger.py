"""What has been read into a graph, and from which version of each file.

Stamps hold times and so differ between machines. They lie in a file beside the store, not in it.
"""

import hashlib
from typing import Any, Self

import msgspec

from .view import View
from .writer import Writer

_FILE = "ledger.json"
IMPORTED = "imported"  # the stamp of what came from an export, and not from a file


class Record(msgspec.Struct, frozen=True, array_like=True):
    path: str
    stamp: str  # of all that its triples depend on; blank if it must be read again
    status: str
    detail: str = ""
    tables: int = 0
    datasets: tuple[str, ...] = ()
    file_stamp: str = ""  # of the file alone; format 1 has none


class Ledger(msgspec.Struct):
    files: dict[str, Record] = {}  # by named graph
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

    def stamps(self, status: str) -> dict[str, str]:
        """Return the stamp of each named graph that holds `tables`, or a `notebook`."""
        return {graph: r.stamp for graph, r in self.files.items() if r.status == status}


def digest(*things: Any) -> str:
    return hashlib.blake2b(msgspec.json.encode(things), digest_size=10).hexdigest()
