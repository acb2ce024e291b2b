"""Save an exploration in a user's graph, beside its table."""

import hashlib

from pyoxigraph import NamedNode

from ..catalog.stored import find_table
from ..catalog.table import Table, load_columns
from ..errors import LidsError
from ..graph import Writer
from ..ingest.migrations import open_graph
from ..ontology import iris
from ..ontology.terms import KGLIDS, PIPELINE
from ..ontology.triples import Triples
from .agent.history import describe_step
from .agent.terms import CONTAINS
from .agent.views import Filter
from .exploration import Exploration
from .report.captions import title
from .sentences import storable


def record(exploration: Exploration, graph: str) -> str:
    """Return the exploration's IRI. Saving the same one again changes nothing."""
    folder, source = open_graph(graph), exploration.subject.source
    folder.view()  # a writer would create a graph that is not there
    with Writer(folder) as writer:
        table = find_table(writer, source.table.path, source.table.member)
        stored = load_columns(writer, [table])
        if [(column.name, column.total) for column in stored] != source.version:
            raise LidsError(f"{table.name} in graph {graph!r} is another version; ingest it again.")
        nodes = {
            column.name: iris.child(table.node, column.name)
            if column.table == source.table
            else NamedNode(column.iri)
            for column in source.columns
        }
        withheld = {
            c.iri for c in (*stored, *load_columns(writer, source.parents)) if c.sensitivity
        }
        if shown := [
            c.name for c in source.columns if nodes[c.name].value in withheld and not c.sensitivity
        ]:
            raise LidsError(
                f"Graph {graph!r} withholds the cells of {shown[0]!r}, which this exploration "
                "shows. Explore again with that graph, and without showing the column."
            )
        triples = _describe(exploration, table, nodes)
        writer.replace(triples)
        writer.commit()
    return triples.graph.value


def _describe(exploration: Exploration, table: Table, nodes: dict[str, NamedNode]) -> Triples:
    """Filters and findings name only cells that occur five times, and their words are left out."""
    subject = exploration.subject
    captions = [storable(title(step, subject)) for step in exploration.steps]
    texts = [storable(finding.text) for finding in exploration.findings.found]
    digest = hashlib.sha256(repr((captions, texts)).encode()).hexdigest()[:12]
    triples = table.result(f"exploration-{digest}")
    own, columns = triples.graph, [nodes[column.name] for column in subject.seen]
    triples.add_type(own, KGLIDS.Exploration)
    triples.add(own, PIPELINE.explores, table.node)
    triples.add_all(own, PIPELINE.focusesOn, columns[: len(subject.focus)])
    for step, caption in zip(exploration.steps, captions, strict=True):
        node = iris.aside(own, f"step-{step.number}")
        triples.add(own, PIPELINE.hasStep, node)
        triples.add_type(node, KGLIDS.ExplorationStep)
        describe_step(triples, node, step, columns)
        triples.add(node, PIPELINE.hasCaption, caption)
        if isinstance(step.move, Filter) and step.move.operator != CONTAINS:
            triples.add(node, PIPELINE.hasTerm, str(step.move.term))
    for rank, (statement, text) in enumerate(
        zip(exploration.findings.found, texts, strict=True), 1
    ):
        node = iris.aside(own, f"finding-{rank}")
        triples.add(own, PIPELINE.hasFinding, node)
        triples.add_type(node, KGLIDS.Finding)
        triples.add(node, PIPELINE.hasRank, rank)
        triples.add(node, PIPELINE.hasFindingText, text)
        finding = statement.finding
        triples.add(node, PIPELINE.hasFindingKind, finding.kind)
        triples.add_all(node, PIPELINE.restsOnColumn, (nodes[name] for name in finding.columns))
        measured = finding.measure.column.sources if finding.measure else ()
        triples.add_all(node, PIPELINE.measuresColumn, (nodes[name] for name in measured))
        dividing = {name for each in finding.conditions for name in each.column.sources}
        triples.add_all(node, PIPELINE.hasSubgroupColumn, (nodes[n] for n in sorted(dividing)))
    return triples
