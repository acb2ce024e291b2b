"""Enough of each stored graph to tell whether it concerns a path, without opening its store.

Opening a store takes some 10 ms, and every ingest and question asks about all of them.
"""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from tempfile import NamedTemporaryFile

import msgspec

from ...catalog.decisions import load_decisions
from ...catalog.settings import Settings
from ...errors import LidsError
from ...graph import GraphFolder, graph_names
from ...graph.ledger import Ledger
from ..migrations import open_graph
from .moves import History

_FILE = "outline.json"


class Outline(msgspec.Struct, frozen=True):
    snapshot: str  # the one that it describes; a snapshot never changes
    paths: tuple[str, ...]  # that the graph was built from
    was_told: bool  # whether a user declared, labelled or decided anything
    sizes: frozenset[int]  # of its files; only a file of such a size can be one that has moved


def stored_graphs(but: str = "") -> Iterator[tuple[GraphFolder, Outline]]:
    """Yield each graph that can be opened, as it is stored: a mere look upgrades none."""
    for name in graph_names():
        with suppress(LidsError):
            if name != but:
                graph = open_graph(name)
                yield graph, _outline(graph)


def _outline(graph: GraphFolder) -> Outline:
    with suppress(OSError, msgspec.DecodeError):
        kept = msgspec.json.decode((graph.path / _FILE).read_bytes(), type=Outline)
        if kept.snapshot == graph.read_pointer()[1].name:
            return kept
    view = graph.view(as_stored=True)
    assert view.folder
    settings = Settings.from_graph(view)
    was_told = settings.types or settings.reading or settings.labels or load_decisions(view.store)
    sizes = History(view, Ledger.from_graph(view), settings).sizes.values()
    outline = Outline(view.folder.name, settings.paths, bool(was_told), frozenset(sizes))
    # It only saves time, so a graph that cannot be written to does without.
    with suppress(OSError):
        with NamedTemporaryFile(dir=graph.path, suffix=".draft", delete=False) as draft:
            draft.write(msgspec.json.encode(outline))
        Path(draft.name).replace(graph.path / _FILE)
    return outline
