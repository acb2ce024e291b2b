"""What an assistant reads before it writes a query."""

from ...ontology.terms import PREFIXES
from ..pages import editor
from ..pages.ontology import read_terms
from ..pages.wording import short_name


def ontology() -> str:
    """Every class and property of the graph, one a line, with its meaning."""
    lines = [f"PREFIX {prefix}: <{iri}>" for prefix, iri in PREFIXES.items()]
    for title, terms in read_terms()[0].items():
        lines.append(f"\n# {title}")
        for term, facts in terms.items():
            domain, to, above = (
                "|".join(short_name(iri) for name in names for iri in facts[f"rdfs:{name}"])
                for names in (["domain"], ["range"], ["subClassOf", "subPropertyOf"])
            )
            shape = f" ({domain} -> {to})" * bool(domain) + f", a kind of {above}" * bool(above)
            lines.append(f"{short_name(term)}{shape}. {' '.join(facts['rdfs:comment'])}")
    return "\n".join(lines)


def examples() -> str:
    """Questions, and the SPARQL that answers them."""
    return "\n".join(editor.examples())
