"""Take the features that name a category of a sensitive column out of a saved plan."""

from collections.abc import Container

import msgspec
from pyoxigraph import Literal, Quad

from ...ontology.terms import PIPELINE, RDFS


def scrub_feature_plan(quads: list[Quad], sensitive: Container[object]) -> list[Quad]:
    (stored,) = (quad for quad in quads if quad.predicate == PIPELINE.hasPlanDefinition)
    plan = msgspec.json.decode(getattr(stored.object, "value", "{}"))
    features = plan.get("features", [])
    quoting = {Literal(each["name"]) for each in features if "category" in each}
    labels = {quad.subject: quad.object for quad in quads if quad.predicate == RDFS.label}
    parts: set[object] = {
        quad.subject
        for quad in quads
        if quad.object in sensitive and labels.get(quad.subject) in quoting
    }
    names = {label for subject, label in labels.items() if subject in parts}
    plan["features"] = [each for each in features if Literal(each["name"]) not in names]
    definition = Literal(msgspec.json.encode(plan).decode())
    kept = [q for q in quads if q != stored and q.subject not in parts and q.object not in parts]
    return [*kept, Quad(stored.subject, stored.predicate, definition, stored.graph_name)]
