"""Take the categories of sensitive columns out of a table's saved rules."""

from collections.abc import Mapping

from pyoxigraph import Quad

from ...ontology.terms import DATA


def scrub_rules(quads: list[Quad], sensitive: Mapping[object, str]) -> list[Quad]:
    listing = {quad.subject for quad in quads if quad.predicate == DATA.hasRuleCategories}
    dropped = listing & {quad.subject for quad in quads if quad.object in sensitive}
    return [quad for quad in quads if dropped.isdisjoint((quad.subject, quad.object))]
