"""The file formats, and how those without named graphs still keep them apart.

In Turtle and RDF/XML, each named graph's triples follow one triple that names it and counts them.
"""

from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from xml.parsers import expat

from pyoxigraph import Literal, NamedNode, Quad, RdfFormat, Triple, parse

from ..errors import LidsError
from ..ontology.terms import KGLIDS, OWL, RDFS, SKETCHES, VECTORS, XSD

FORMATS = {
    ".owl": RdfFormat.RDF_XML,
    ".ttl": RdfFormat.TURTLE,
    ".nq": RdfFormat.N_QUADS,
    ".trig": RdfFormat.TRIG,
    ".jsonld": RdfFormat.JSON_LD,
}
# Plain text in RDF/XML: OWLAPI checks xsd:base64Binary with a pattern that overflows its stack.
BINARY = SKETCHES | VECTORS


def format_of(path: Path) -> RdfFormat:
    if (suffix := path.suffix.lower()) not in FORMATS:
        raise LidsError(f"An export's name ends in one of {', '.join(FORMATS)}; {path} does not.")
    return FORMATS[suffix]


def inspect(path: Path) -> tuple[str | None, str | None]:
    """Return why a file cannot be loaded, and its graph's format.

    Deep nesting ends the process, so run this in another.
    """
    rdf_format, version = format_of(path), None
    try:
        with path.open("rb") as stream:
            if rdf_format == RdfFormat.RDF_XML:
                expat.ParserCreate().ParseFile(stream)  # it refuses entities that never end
        for _, predicate, value, _ in parse(path=path, format=rdf_format):
            if type(value) is Triple:
                return "it has triples inside triples, which no graph of LiDS has", None
            if predicate == KGLIDS.hasFormatVersion and type(value) is Literal:
                version = value.value
    except OSError as error:
        return error.strerror or str(error), None
    except SyntaxError as error:
        return error.msg, None
    except expat.ExpatError as error:
        return str(error), None
    return None, version


def iri_of(node: object) -> str:
    """Subjects are typed more widely than a graph of LiDS has them."""
    return str(node)[1:-1]


def flatten(quads: list[Quad]) -> Iterator[Triple]:
    """Write one named graph as triples."""
    if quads and isinstance(graph := quads[0].graph_name, NamedNode):
        yield Triple(graph, KGLIDS.hasTripleCount, Literal(len(quads)))
        yield from (quad.triple for quad in quads)


def unflatten(triples: Iterable[Quad]) -> Iterator[Quad]:
    """Undo `flatten`, leaving out the ontology and what was added for Protégé."""
    stream, has_begun = iter(triples), False
    for first in stream:
        if first.predicate != KGLIDS.hasTripleCount:
            if has_begun and first.predicate != RDFS.label and first.object != OWL.NamedIndividual:
                raise _reordered()
            continue
        has_begun, graph, count = True, first.subject, first.object
        if not (isinstance(graph, NamedNode) and isinstance(count, Literal)):
            raise _reordered()
        left = int(count.value)
        for subject, predicate, value, _ in islice(stream, left):
            if predicate == KGLIDS.hasTripleCount:
                raise _reordered()
            left -= 1
            if predicate in BINARY and isinstance(value, Literal):
                value = Literal(value.value, datatype=XSD.base64Binary)
            yield Quad(subject, predicate, value, graph)
        if left:
            raise _reordered()


def _reordered() -> ValueError:
    return ValueError("it is cut short, or another program has saved it in another order")
