"""Take the cells of sensitive columns out of a saved exploration."""

from collections.abc import Mapping

from pyoxigraph import Literal, Quad

from ...ontology.terms import PIPELINE
from ...privacy.masking import MASK, mask

_SENTENCES = (PIPELINE.hasCaption, PIPELINE.hasFindingText)


def scrub_exploration(quads: list[Quad], sensitive: Mapping[object, str]) -> list[Quad]:
    """`sensitive` has the names of columns by node. A sentence names the column of each cell."""
    uses = [quad for quad in quads if quad.object in sensitive]
    terms = {quad.subject for quad in quads if quad.predicate == PIPELINE.hasTerm}
    filters = [quad for quad in uses if quad.subject in terms]
    # A caption quotes a cell where a step filters by it, or where it is the focus.
    quoted = [*filters, *(quad for quad in uses if quad.predicate == PIPELINE.focusesOn)]
    names = {
        PIPELINE.hasCaption: sorted({sensitive[quad.object] for quad in quoted}),
        PIPELINE.hasFindingText: sorted({sensitive[quad.object] for quad in uses}),
    }
    filtering = {quad.subject for quad in filters}

    def scrubbed(quad: Quad) -> Quad:
        if quad.predicate not in (*_SENTENCES, PIPELINE.hasTerm):
            return quad
        text = mask(str(getattr(quad.object, "value", "")), keeps_random=True)
        if quad.predicate == PIPELINE.hasTerm:
            text = MASK if quad.subject in filtering else text
        elif name := next((name for name in names[quad.predicate] if name in text), None):
            text = f"Withheld, as it names a value of {name}."
        return Quad(quad.subject, quad.predicate, Literal(text), quad.graph_name)

    return list(map(scrubbed, quads))
