"""Save plans in the graph. Each is a named graph that rests on no file, so no ingest drops it."""

import msgspec
from pyoxigraph import NamedNode

from .. import queries
from ..errors import LidsError, nearest
from ..graph import View, Writer
from ..ontology import iris
from ..ontology.terms import KGLIDS, PIPELINE, RDFS
from ..ontology.triples import Triples
from ..sind.database import Database
from .plan import Plan


def save_plan(database: Database, name: str, plan: Plan, *, overwrite: bool) -> None:
    schema, node = database.schema, _node(name)
    triples = Triples(node)
    triples.add_type(node, KGLIDS.FeaturePlan)
    triples.add(node, RDFS.label, name)
    triples.add(node, PIPELINE.buildsFeaturesOf, schema.table(plan.table).node)
    triples.add(node, PIPELINE.hasPlanDefinition, msgspec.json.encode(plan).decode())
    for position, feature in enumerate(plan.features):
        part = iris.aside(node, str(position))
        triples.add(node, PIPELINE.hasPlannedFeature, part)
        triples.add_type(part, KGLIDS.PlannedFeature)
        triples.add(part, RDFS.label, feature.name)
        if value := feature.value:
            column = schema.column(schema.table(value.table), value.column)
            triples.add(part, PIPELINE.isComputedFrom, NamedNode(column.iri))
    with Writer(database.graph) as writer:
        saved = _definitions(writer).get(name)
        if saved and not overwrite and saved != msgspec.json.encode(plan).decode():
            raise LidsError(f"There is another plan called {name!r}; overwrite it, or rename this.")
        writer.replace(triples)
        writer.commit()


def load_plan(database: Database, name: str) -> Plan:
    saved = _definitions(database.view)
    if name not in saved:
        raise LidsError(f"There is no feature plan {name!r}.{nearest(name, saved)}")
    try:
        return msgspec.json.decode(saved[name], type=Plan)
    except msgspec.DecodeError as error:
        raise LidsError(f"The feature plan {name!r} is damaged: {error}.") from error


def delete_plan(database: Database, name: str) -> None:
    with Writer(database.graph) as writer:
        if name not in (saved := _definitions(writer)):
            raise LidsError(f"There is no feature plan {name!r}.{nearest(name, saved)}")
        writer.replace(_node(name))
        writer.commit()


def _definitions(view: View) -> dict[str, str]:
    return dict(queries.run(view, "features/plans").rows)


def _node(name: str) -> NamedNode:
    if not isinstance(name, str) or not name:
        raise LidsError(f"A plan's name is some text, not {name!r}.")
    return iris.child(iris.aside(iris.KNOWLEDGE_GRAPH, "feature-plans"), name)
