"""Copy a graph without the cells and credentials that it should not hold. Reads no source."""

import shutil
from collections.abc import Iterator

from pyoxigraph import DefaultGraph, Literal, NamedNode, Quad

from ...catalog.settings import Settings
from ...catalog.table import load_tables
from ...discovery.links.shard import FOLDER as INDEX_FOLDER
from ...graph import View, Writer
from ...graph.home import FORMAT_VERSION
from ...graph.ledger import Ledger
from ...ontology import iris
from ...ontology.terms import DATA, KGLIDS, PIPELINE, RDF
from ..links import adopt_links
from .columns import Edits, scrub_table
from .explorations import scrub_exploration
from .feature_plans import scrub_feature_plan
from .notebooks import scrub_notebook
from .rules import scrub_rules


def copy_scrubbed(
    old: View, writer: Writer, settings: Settings | None = None, only: NamedNode | None = None
) -> None:
    """Fill an empty store. With `only`, all but that table and its results is already clean."""
    settings = settings or Settings.from_graph(old)
    edits: Edits = {
        iris.KNOWLEDGE_GRAPH: {
            KGLIDS.hasFormatVersion: [Literal(FORMAT_VERSION)],
            KGLIDS.hasSetting: list(map(Literal, settings.as_texts())),
        }
    }
    sensitive: dict[object, str] = {}
    for table in load_tables(old, table=only):
        sensitive |= scrub_table(old, table, settings, edits)
    writer.writable_store().bulk_extend(_quads(old, edits, sensitive, has_old_code=only is None))
    # The index holds extremes and embeddings too, and the notebooks' links their paths.
    if writer.file(INDEX_FOLDER):
        shutil.rmtree(writer.folder / INDEX_FOLDER)
        adopt_links(writer, Ledger.from_graph(writer))


def _quads(
    old: View, edits: Edits, sensitive: dict[object, str], *, has_old_code: bool
) -> Iterator[Quad]:
    for graph in (*old.store.named_graphs(), DefaultGraph()):
        quads = list(old.store.quads_for_pattern(None, None, None, graph))
        predicates = {quad.predicate for quad in quads}
        if PIPELINE.hasText in predicates and has_old_code:
            quads = scrub_notebook(quads)
        elif PIPELINE.explores in predicates:
            quads = scrub_exploration(quads, sensitive)
        elif PIPELINE.hasPlanDefinition in predicates:
            quads = scrub_feature_plan(quads, sensitive)
        elif DATA.hasRuleCategories in predicates:
            quads = scrub_rules(quads, sensitive)
        for quad in quads:
            if (changed := edits.get(quad.subject)) is None:
                yield quad
            elif quad.predicate not in changed:
                yield quad
                if quad.predicate == RDF.type:  # said once, in the graph that describes it
                    yield from (
                        Quad(quad.subject, predicate, value, graph)
                        for predicate, values in changed.items()
                        for value in values
                    )
