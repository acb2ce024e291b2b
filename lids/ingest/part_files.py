"""The folder of a graph's parts, and the task that writes one part into it."""

import gzip
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import msgspec

from ..catalog.settings import Settings
from ..errors import LidsError
from ..graph import View
from ..graph.ledger import digest
from ..ontology.triples import storable
from ..outputs import make_folder, writing
from ..tables.failures import SourceUnavailableError, cause
from ..tables.sources import Place, Remote
from .describe.notebooks import CALLS
from .links.notebooks import NotebookLinker
from .own_outputs import why_own
from .scan import Entry
from .scan.meta_kaggle import version_id
from .tasks import Outcome, read_entries, unread

_NOTES = ".lids-parts"  # what a second run needs to go on; no loader looks at a hidden folder
_PRIVATE = 0o600
_COMPRESSION = 3  # higher levels take as long as reading the notebooks does


class PartSummary(msgspec.Struct):
    notebooks: int = 0
    failed: list[tuple[str, str]] = []
    warnings: list[tuple[str, str]] = []
    skipped: dict[str, int] = {}
    apis: set[str] = set()
    calls: set[tuple[str, str]] = set()  # each predicate with each API that it leads to
    unavailable: str = ""  # why a server ended the task
    is_earlier: bool = False  # an interrupted run wrote it


@dataclass
class Destination:
    folder: Place
    run: str = ""

    def claim(self, run: str) -> None:
        """Parts of other files or settings must not mix with these, and nothing is deleted."""
        self.run, folder = run, self.folder
        if isinstance(folder, Remote) and folder.is_database:
            raise LidsError("Parts go to a folder or an object store, not to a database.")
        with self._explained():
            listing = folder.walk() if isinstance(folder, Remote) else folder.rglob("*")
            if self.read_note("run") != run.encode() and any(True for _ in listing):
                raise LidsError(
                    f"{folder} is not empty, and holds no parts of just these files. "
                    "Give another folder."
                )
        self.write_note("run", run.encode())

    def share(self, tables: bytes) -> None:
        self.write_note("tables", tables)

    def finish(self) -> None:
        self._write(self.folder / "_SUCCESS", b"")

    def write_quads(self, name: str, quads: bytes) -> None:
        self._write(self.folder / f"{name}.nq.gz", gzip.compress(quads, _COMPRESSION, mtime=0))

    def write_series(self, name: str, texts: Iterable[str]) -> None:
        for number, text in enumerate(texts):
            self.write_quads(f"{name}-{number:05}", text.encode())

    def write_note(self, name: str, content: bytes) -> None:
        self._write(self.folder / _NOTES / name, content)

    def read_note(self, name: str) -> bytes | None:
        try:
            with (self.folder / _NOTES / name).open("rb") as stream:
                return stream.read()
        except FileNotFoundError:
            return None

    def _write(self, place: Place, content: bytes) -> None:
        if isinstance(place, Path):
            make_folder(place.parent)
            # Any one of millions of files may be private, so the parts are.
            with writing(place, [], marked=False) as draft:
                draft.touch(_PRIVATE)
                draft.write_bytes(content)
        else:
            with self._explained():
                place.write_bytes(content)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise LidsError(f"Cannot write to {self.folder}: {cause(error)}.") from None


def write_part(entries: Sequence[Entry], destination: Destination) -> PartSummary:
    """Describe and link some notebooks, unless an earlier run has."""
    try:
        if earlier := destination.read_note(_name(entries)):
            summary = msgspec.json.decode(earlier, type=PartSummary)
            return msgspec.structs.replace(summary, is_earlier=True)
        return _write(entries, map(_read, entries), destination)
    except (LidsError, OSError) as error:
        return PartSummary(unavailable=str(error))


def write_lost(entry: Entry, reason: str, destination: Destination) -> PartSummary:
    return _write([entry], [unread(entry, "unreachable", reason)], destination)


def _name(entries: Sequence[Entry]) -> str:
    return f"notebooks-{digest([entry.iri for entry in entries])}"


def _read(entry: Entry) -> Outcome:
    if entry.kind == "skipped":
        return unread(entry, "skipped", entry.detail)
    # To look beside a file costs requests, and nothing in Meta Kaggle Code is an output.
    is_numbered = version_id(tuple(str(entry.location).split("/")))
    if not is_numbered and (why := why_own(entry.location)):
        return Outcome("output", detail=why)
    (outcome,) = read_entries([entry], Settings())
    assert isinstance(outcome, Outcome)  # only a table is split
    return outcome


def _write(
    entries: Sequence[Entry], outcomes: Iterable[Outcome], destination: Destination
) -> PartSummary:
    summary, quads, skipped, is_final = PartSummary(), [], Counter[str](), True
    for entry, outcome in zip(entries, outcomes, strict=True):
        path = storable(str(entry.location))
        quads.append(outcome.quads)
        if outcome.status == "unavailable":
            raise SourceUnavailableError(outcome.detail)
        if outcome.status == "notebook":
            view = View.in_memory([outcome.quads])
            quads.append(bytes(_linker(destination).describe(view, entry.iri, path)))
            summary.notebooks += 1
            summary.warnings += [(path, warning) for warning in outcome.warnings]
            summary.apis.update(outcome.apis)
            summary.calls.update(
                (calls.value, quad.object.value)  # type: ignore[union-attr]
                for calls in CALLS.values()
                for quad in view.store.quads_for_pattern(None, calls, None)
            )
        elif outcome.status in ("failed", "unreachable"):
            summary.failed.append((path, outcome.detail))
            is_final &= outcome.status == "failed"
        else:
            is_own = outcome.status == "output"
            skipped["of LiDS's own" if is_own else f"in {outcome.detail.title()}"] += 1
    summary.skipped = dict(skipped)
    destination.write_quads(_name(entries), b"".join(quads))
    if is_final:
        destination.write_note(_name(entries), msgspec.json.encode(summary))
    return summary


def _linker(destination: Destination) -> NotebookLinker:
    return _load_linker(destination.folder, destination.run)


@lru_cache(maxsize=1)
def _load_linker(folder: Place, _run: str) -> NotebookLinker:
    if (tables := Destination(folder).read_note("tables")) is None:
        raise LidsError(f"The workers cannot see {folder}; write to an object store.")
    return NotebookLinker(tables)
