"""Every SPARQL query of the package, as a .rq file, and the functions that run them."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path
from string import Template

from ..graph.view import Rows, View
from ..ontology.terms import PREFIXES
from ..ontology.triples import Object, to_term

Binding = Object | Iterable[Object] | None


@cache
def _load(name: str) -> Template:
    return Template((Path(__file__).parent / f"{name}.rq").read_text(encoding="utf-8"))


def text(name: str, /, **bindings: Binding) -> str:
    """Return the stored query `name`, with each `$parameter` bound and the prefixes it uses.

    A value goes in as one RDF term, written by Oxigraph, so no text can change the query. A list
    goes in as terms for VALUES, and None as UNDEF. Terms are bound before the query is planned,
    which Oxigraph's own substitution does not do.
    """
    template = _load(name)
    used = (f"PREFIX {p}: <{iri}>\n" for p, iri in PREFIXES.items() if f"{p}:" in template.template)
    return "".join(used) + template.substitute({k: _to_sparql(v) for k, v in bindings.items()})


def run(view: View, name: str, /, **bindings: Binding) -> Rows:
    return view.select(text(name, **bindings))


def _to_sparql(value: Binding) -> str:
    if value is None:
        return "UNDEF"
    if type(value) is int:
        return str(value)  # the only spelling that LIMIT takes
    if isinstance(value, Object):
        return str(to_term(value))
    return " ".join(map(_to_sparql, value))
