"""The triples of the graph itself, its sources, its datasets and its files."""

from collections.abc import Iterable

from pyoxigraph import NamedNode

from ...catalog.labels import add_named
from ...catalog.settings import Settings
from ...graph.home import FORMAT_VERSION
from ...ontology import iris
from ...ontology.terms import DATA, DCAT, DCTERMS, KGLIDS
from ...ontology.triples import Triples
from ...privacy.masking import mask
from ..scan import Dataset, Entry, Source

_LONGEST_DESCRIPTION = 10_000  # characters


def describe_graph(settings: Settings, sources: Iterable[Source]) -> Triples:
    graph = iris.KNOWLEDGE_GRAPH
    triples = Triples(graph)
    triples.add_type(graph, KGLIDS.KnowledgeGraph)
    triples.add(graph, KGLIDS.hasFormatVersion, FORMAT_VERSION)
    triples.add_all(graph, KGLIDS.hasModelVersion, settings.model_versions())
    triples.add_all(graph, KGLIDS.hasSetting, settings.as_texts())
    for source in sorted(set(sources), key=lambda source: source.name):
        add_named(triples, NamedNode(source.iri), KGLIDS.Source, source.name)
        triples.add(NamedNode(source.iri), DATA.hasFilePath, str(source.folder))
    return triples


def describe_dataset(dataset: Dataset) -> Triples:
    node, facts = NamedNode(dataset.iri), dataset.facts
    triples = Triples(node)
    add_named(triples, node, KGLIDS.Dataset, dataset.name)
    triples.add(node, KGLIDS.isPartOf, NamedNode(dataset.source))
    triples.add(node, DCTERMS.title, facts.title)
    if facts.description:
        triples.add(node, DCTERMS.description, mask(facts.description)[:_LONGEST_DESCRIPTION])
    triples.add(node, DCTERMS.issued, facts.date)
    triples.add(node, DATA.hasOwner, facts.owner)
    triples.add(node, DATA.hasSlug, facts.slug)
    triples.add(node, DATA.hasVersion, facts.version)
    triples.add(node, DATA.hasVotes, facts.votes)
    triples.add(node, DATA.isCompetition, facts.is_competition)
    triples.add(node, DATA.isLowerScoreBetter, facts.is_lower_better)
    triples.add_all(node, DCTERMS.license, facts.licences)
    triples.add_all(node, DCAT.keyword, facts.tags)
    triples.add_all(node, DATA.hasKaggleId, facts.ids)
    return triples


def describe_file(entry: Entry) -> tuple[Triples, NamedNode]:
    """Begin the entry's named graph with the node of its file."""
    triples, file = Triples(entry.graph), iris.aside(entry.graph, "file")
    triples.add_type(file, KGLIDS.File)
    triples.add(file, DATA.hasFilePath, str(entry.location))
    is_measured = entry.stamp and (entry.size or not entry.location.is_in_database)
    triples.add(file, DCAT.byteSize, entry.size if is_measured else None)
    return triples, file
