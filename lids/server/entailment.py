"""Let a query find what the ontology implies: that a foreign key is a `data:Key`, for one.

To store all such triples would add half to a graph. So a query that names a broad term runs on a
copy to which that term's triples were added. The copy is made once, within the query's limits.
"""

import hashlib
import os
import re
import shutil
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache, lru_cache
from http import HTTPStatus
from pathlib import Path

from pyoxigraph import NamedNode, Quad, QuerySolutions, Store

from .. import ontology, queries
from ..graph import View
from ..graph.syntax import named_iris
from ..ontology.terms import PREFIXES, RDF, RDFS
from .copies import Copy, link_store, view_of
from .limits import RefusedError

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


@cache
def ontology_view() -> View:
    store = Store()
    store.load(path=ontology.SOURCE, to_graph=ONTOLOGY)
    return View(store)


@cache
def premises() -> dict[str, dict[str, list[NamedNode]]]:
    """For each broad term, the `classes`, `properties` and `pointers` that imply it."""
    found: dict[str, dict[str, list[NamedNode]]] = {}
    for term, kind, narrower in queries.run(ontology_view(), "pages/narrower_terms"):
        if kind != "pointers" or _UNTYPED.fullmatch(term):
            found.setdefault(term, {}).setdefault(kind, []).append(NamedNode(narrower))
    for term, kinds in found.items():
        for narrower in kinds.get("classes", ()):
            if pointers := found.get(narrower.value, {}).get("pointers"):
                found[term]["pointers"] = list({*kinds.get("pointers", ()), *pointers})
    return found


def store_for(copy: Copy, query: str) -> Store:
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
    return (
        _extended(copy, rules, is_about_terms) if rules or is_about_terms else view_of(copy).store
    )


def forget() -> None:
    """Let go of the files of an earlier snapshot."""
    _extended.cache_clear()


@lru_cache(maxsize=1)
def _extended(copy: Copy, rules: frozenset[tuple[str, str]], has_ontology: bool) -> Store:
    name = hashlib.sha256(repr((sorted(rules), has_ontology)).encode()).hexdigest()[:32]
    done = Path(copy.store, "extended", name)
    try:
        if not done.exists():
            _make_room(done.parent)
            link_store(Path(copy.store), draft := done.with_suffix(f".{os.getpid()}"))
            store = Store(draft)
            store.bulk_extend(_implied(view_of(copy).store, rules))
            store.extend(ontology_view().store if has_ontology else ())
            store.flush()
            del store
            with suppress(OSError):  # another worker was first
                draft.rename(done)
        done.touch()
        return Store.read_only(str(done))
    except (OSError, RuntimeError) as error:
        raise RefusedError(
            HTTPStatus.SERVICE_UNAVAILABLE, f"The query's terms could not be inferred: {error}"
        ) from None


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
        query = queries.text(f"pages/implied_by_{kind}", term=node, premises=premises()[term][kind])
        rows = store.query(query, use_default_graph_as_union=True)
        assert isinstance(rows, QuerySolutions)
        predicate, value = (node, None) if kind == "properties" else (RDF.type, node)
        stated = store.quads_for_pattern(None, predicate, value)
        seen.update(hash((quad.subject, predicate, quad.object)) for quad in stated)
        for subject, value, graph in rows:
            if (identity := hash((subject, predicate, value))) not in seen:
                seen.add(identity)
                yield Quad(subject, predicate, value, graph)
