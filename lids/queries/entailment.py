"""Let a query find what the ontology implies: that a foreign key is a `data:Key`, for one.

To store all such triples would add half to a graph. So a query that names a broad term runs on a
copy to which that term's triples were added. The copy is made once for a snapshot.
"""

import hashlib
import os
import re
import shutil
import uuid
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from weakref import WeakKeyDictionary

from pyoxigraph import NamedNode, Quad, QuerySolutions, Store

from .. import ontology, queries
from ..errors import LidsError
from ..graph import Rows, View
from ..graph.files import link_store
from ..graph.scratch import Scratch
from ..graph.syntax import named_iris
from ..ontology.terms import PREFIXES, RDF, RDFS

ONTOLOGY = NamedNode(PREFIXES["kglids"])
# To save space, some of their members have no type. Each is known by what points to it.
_UNTYPED = re.compile(
    r".*/(Argument|Selection|Link|Derivation|Join|TableView|Dependence|ControlFlow)"
)
_ABOUT_TERMS = {
    f"{PREFIXES['rdfs']}{name}"
    for name in ("subClassOf", "subPropertyOf", "domain", "range", "comment")
}
_KEPT_COPIES = 12

Rules = frozenset[tuple[str, str]]  # broad terms, each with a kind of premise


class InferenceError(LidsError):
    """The copy with the implied triples could not be written."""


@cache
def ontology_view() -> View:
    store = Store()
    store.load(path=ontology.SOURCE, to_graph=ONTOLOGY)
    return View(store)


@cache
def premises() -> dict[str, dict[str, list[NamedNode]]]:
    """For each broad term, the `classes`, `properties` and `pointers` that imply it."""
    found: dict[str, dict[str, list[NamedNode]]] = {}
    for term, kind, narrower in queries.run(ontology_view(), "implied/narrower_terms"):
        if kind != "pointers" or _UNTYPED.fullmatch(term):
            found.setdefault(term, {}).setdefault(kind, []).append(NamedNode(narrower))
    for term, kinds in found.items():
        for narrower in kinds.get("classes", ()):
            if pointers := found.get(narrower.value, {}).get("pointers"):
                found[term]["pointers"] = list({*kinds.get("pointers", ()), *pointers})
    return found


class Entailment:
    """The extended copies of the store in `files`. They go into `room`, or a temporary folder."""

    def __init__(self, store: Store, files: Path, room: Path | None = None) -> None:
        self._store, self._files, self._room = store, files, room
        self._last: tuple[tuple[Rules, bool], Store] | None = None

    def store_for(self, query: str) -> Store:
        rules, has_ontology = needs = _needs_of(query)
        if not (rules or has_ontology):
            return self._store
        if not (last := self._last) or last[0] != needs:
            try:
                last = self._last = needs, self._extended(rules, has_ontology)
            except (OSError, RuntimeError) as error:
                raise InferenceError(f"The query's terms could not be inferred: {error}") from None
        return last[1]

    def _extended(self, rules: Rules, has_ontology: bool) -> Store:
        if not self._room:
            self._scratch = Scratch("lids-query-")
            self._room = self._scratch.path
        name = hashlib.sha256(repr((sorted(rules), has_ontology)).encode()).hexdigest()[:32]
        if not (done := self._room / name).exists():
            _make_room(self._room)
            draft = done.with_suffix(f".{uuid.uuid4().hex[:8]}")
            link_store(self._files, draft, is_source_kept=True)
            store = Store(draft)
            store.bulk_extend(_implied(self._store, rules))
            store.extend(ontology_view().store if has_ontology else ())
            store.flush()
            del store
            with suppress(OSError):  # another worker was first
                draft.rename(done)
        os.utime(done)
        return Store.read_only(str(done))


_of_views = WeakKeyDictionary[View, Entailment]()


def ask(view: View, query: str) -> Rows:
    """Run a user's query on a snapshot, as the endpoint would."""
    assert view.folder
    entailment = _of_views.setdefault(view, Entailment(view.store, view.folder / "store"))
    return View(entailment.store_for(query)).query(query)


def _needs_of(query: str) -> tuple[Rules, bool]:
    """Return the rules that a query needs, and whether it asks about the ontology's own triples."""
    named = named_iris(query)
    is_about_terms = any(i in _ABOUT_TERMS or i.startswith(PREFIXES["owl"]) for i in named)
    # A query that walks the hierarchy, or lists the narrower properties, would find things twice.
    walked = {"classes": RDFS.subClassOf, "properties": RDFS.subPropertyOf}
    rules = frozenset(
        (term, kind)
        for term in named & premises().keys()
        for kind in premises()[term]
        if kind not in walked or walked[kind].value not in named
        if kind != "properties" or named.isdisjoint(each.value for each in premises()[term][kind])
    )
    return rules, is_about_terms


def _make_room(folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    with suppress(FileNotFoundError):  # another worker is at it
        for old in sorted(folder.iterdir(), key=lambda path: path.stat().st_mtime)[:-_KEPT_COPIES]:
            shutil.rmtree(old, ignore_errors=True)


def _implied(store: Store, rules: Iterable[tuple[str, str]]) -> Iterator[Quad]:
    """Each triple goes, once, into the named graph of its first premise."""
    seen = set[int]()
    for term, kind in sorted(rules):
        node = NamedNode(term)
        query = queries.text(f"implied/by_{kind}", term=node, premises=premises()[term][kind])
        rows = store.query(query, use_default_graph_as_union=True)
        assert isinstance(rows, QuerySolutions)
        predicate, value = (node, None) if kind == "properties" else (RDF.type, node)
        stated = store.quads_for_pattern(None, predicate, value)
        seen.update(hash((quad.subject, predicate, quad.object)) for quad in stated)
        for subject, value, graph in rows:
            if (identity := hash((subject, predicate, value))) not in seen:
                seen.add(identity)
                yield Quad(subject, predicate, value, graph)
