"""The store that is served: a copy of a snapshot from which the sketches were removed.

A guess at a cell can be checked against a sketch, and no filter on queries or results would hold
against all of SPARQL. The copy links to the snapshot's files, so it costs only the removals.
The next one links to its files in turn, and costs only the named graphs that have changed.
"""

import shutil
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from http import HTTPStatus
from pathlib import Path

from pyoxigraph import NamedNode, Quad, Store

from .. import queries
from ..graph import View
from ..graph.files import link_store
from ..graph.journal import changed_graphs
from ..ontology.terms import SKETCHES
from ..queries.entailment import Entailment
from .limits import RefusedError

# To pass on more triples would take as long as to remove the sketches of a large graph.
_MOST_PASSED_ON = 200_000


@dataclass(frozen=True)
class Copy:
    store: str
    snapshot: str


def make(copy: Copy, earlier: Copy | None = None) -> bool:
    """Return whether it was made from the `earlier` one, and so rests on the same snapshot."""
    with suppress(OSError, RuntimeError):  # temporary files get cleaned away; then begin anew
        if earlier and (difference := _difference(earlier, copy)):
            link_store(Path(earlier.store), Path(copy.store))
            difference.apply(Store(copy.store))
            return True
    shutil.rmtree(copy.store, ignore_errors=True)
    try:
        link_store(Path(copy.snapshot, "store"), Path(copy.store), is_source_kept=True)
        store = Store(copy.store)
        for sketch in SKETCHES:
            store.update(queries.text("pages/withhold", property=sketch))
        store.flush()
        del store
        Store(copy.store)  # to open it clears the log, which every reader would have to replay
    except (OSError, RuntimeError) as error:
        raise RefusedError(
            HTTPStatus.SERVICE_UNAVAILABLE,
            f"The graph could not be prepared for serving, in {Path(copy.store).parent}: {error}",
        ) from None
    return False


@lru_cache(maxsize=1)
def view_of(copy: Copy) -> View:
    return View(Store.read_only(copy.store), Path(copy.snapshot))


@lru_cache(maxsize=1)
def entailment_of(copy: Copy) -> Entailment:
    return Entailment(view_of(copy).store, Path(copy.store), Path(copy.store, "extended"))


@dataclass
class _Difference:
    removed: list[Quad]
    added: list[Quad]
    dropped: list[NamedNode]

    def apply(self, store: Store) -> None:
        for graph in self.dropped:
            store.remove_graph(graph)
        for quad in self.removed:
            store.remove(quad)
        store.extend(self.added)
        store.flush()


def _difference(earlier: Copy, copy: Copy) -> _Difference | None:
    """Return what turns one copy into the next, unless that is unknown or too much."""
    graphs = changed_graphs(Path(earlier.snapshot), Path(copy.snapshot))
    if graphs is None:
        return None
    old, new = Store.read_only(earlier.store), Store.read_only(str(Path(copy.snapshot, "store")))
    difference = _Difference([], [], [])
    for graph in map(NamedNode, graphs):
        if not new.contains_named_graph(graph):
            difference.dropped.append(graph)
            continue
        before = set(old.quads_for_pattern(None, None, None, graph))
        quads = new.quads_for_pattern(None, None, None, graph)
        after = {quad for quad in quads if quad.predicate not in SKETCHES}
        difference.removed += before - after
        difference.added += after - before
        if len(difference.removed) + len(difference.added) > _MOST_PASSED_ON:
            return None
    return difference
