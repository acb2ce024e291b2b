"""Write the ontology, one dataset or a whole graph, one named graph at a time."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from urllib.parse import unquote_plus

from pyoxigraph import Literal, Quad, RdfFormat, Triple, parse, serialize

from .. import ontology
from ..errors import LidsError
from ..graph import View
from ..graph.ledger import Ledger
from ..ontology import iris
from ..ontology.terms import OWL, PREFIXES, RDF, RDFS, SKETCHES, VECTORS
from ..outputs import writing
from .dataset import DatasetPart
from .formats import BINARY, flatten, format_of, iri_of

# XML has no way to hold most control characters.
_NOT_XML = re.compile("[\0-\x08\x0b-\x1f\ufffe\uffff]")
# Last, so that a file that was cut short lacks the graph's own description.
_LAST = (iris.LIBRARY_GRAPH, iris.KNOWLEDGE_GRAPH)


def export_ontology(path: Path) -> None:
    _write(_ontology(), path, [])


def export_graph(
    view: View,
    path: Path,
    *,
    datasets: Iterable[str] | None = None,
    embeddings: bool | None = None,
    backup: bool = False,
) -> None:
    """Write all of `view`, or the `datasets` with these IRIs. Only a backup has the sketches."""
    rdf_format = format_of(path)
    is_xml = rdf_format == RdfFormat.RDF_XML
    if backup and (datasets is not None or embeddings is False):
        raise LidsError("A backup holds the whole graph, so nothing can be left out of it.")
    has_vectors = not is_xml if embeddings is None else embeddings
    hidden = frozenset() if backup else SKETCHES if has_vectors else SKETCHES | VECTORS
    names = sorted((g for g in view.store.named_graphs() if g not in _LAST), key=str)
    part = None if datasets is None else DatasetPart(view, datasets)
    graphs: Iterable[list[Quad]] = (
        [q for q in view.store.quads_for_pattern(None, None, None, g) if q.predicate not in hidden]
        for g in (*names, *_LAST)
        if part is None or part.holds(g.value)
    )
    if part:
        graphs = map(part.trim, graphs)
    files = Ledger.from_graph(view).source_paths()
    sources = [file for graph, file in files if part is None or part.holds(graph)]
    if rdf_format.supports_datasets:
        return _write(chain.from_iterable(graphs), path, sources)
    triples = (_for_protege(quads, backup=backup) if is_xml else flatten(quads) for quads in graphs)
    return _write(chain(_ontology(), chain.from_iterable(triples)), path, sources)


def _ontology() -> Iterator[Triple]:
    return (quad.triple for quad in parse(path=ontology.RDF_XML, format=RdfFormat.RDF_XML))


def _for_protege(quads: list[Quad], *, backup: bool) -> Iterator[Triple]:
    for triple in flatten(quads):
        text = triple.object
        if type(text) is Literal and triple.predicate in BINARY:
            triple = Triple(triple.subject, triple.predicate, Literal(text.value))
        elif type(text) is Literal and _NOT_XML.search(text.value):
            if backup:
                raise LidsError("XML cannot hold this graph's control characters; back up to .nq.")
            written = Literal(_escape_controls(text.value), language=text.language)
            triple = Triple(triple.subject, triple.predicate, written)
        yield triple
    labelled = {quad.subject for quad in quads if quad.predicate == RDFS.label}
    for node in dict.fromkeys(q.subject for q in quads if _introduces(q)):
        yield Triple(node, RDF.type, OWL.NamedIndividual)
        # Protégé would list statements, links and keys by the end of their IRIs, which many share.
        if node not in labelled:
            steps = iri_of(node).removeprefix(iris.RESOURCE).replace("@", "").split("/")
            label = " ".join(map(unquote_plus, steps[2:] or steps))
            yield Triple(node, RDFS.label, Literal(_escape_controls(label)))


def _introduces(quad: Quad) -> bool:
    """Links are also said of tables and columns, which another graph introduces."""
    return "/@" in iri_of(quad.subject) or quad.predicate == RDF.type


def _escape_controls(text: str) -> str:
    return _NOT_XML.sub(lambda found: ascii(found[0])[1:-1], text)


def _write(statements: Iterable[Triple] | Iterable[Quad], path: Path, sources: list[str]) -> None:
    rdf_format = format_of(path)
    with writing(path, sources, marked=False) as draft:
        serialize(statements, draft, rdf_format, prefixes=PREFIXES)
