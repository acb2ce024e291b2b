"""What the recommenders read from a graph, and what they write to it."""

from dataclasses import astuple

import numpy as np
import pandas as pd
import pytest
from pyoxigraph import Literal, NamedNode, Quad, Store

import lids
from lids import queries
from lids.catalog.stored import find_table
from lids.catalog.table import load_tables
from lids.gnn.advice import advise, expect_gains
from lids.gnn.context import Context
from lids.gnn.features import FeatureTable
from lids.gnn.inputs import to_inputs
from lids.gnn.network import load_network
from lids.graph import View
from lids.ontology.terms import DATA, KGLIDS, PIPELINE
from tests.support import notebook, quads


def copy_of(graph):
    store = Store()
    store.extend(graph.view().store)
    return View(store), find_table(graph.view(), "homes0")


def inputs_of(view, table):
    return astuple(to_inputs(FeatureTable.from_graph(view, table)))


def are_equal(ours, theirs):
    return all(map(np.array_equal, ours, theirs))


@pytest.mark.parametrize(
    ("term", "value"),
    [
        (DATA.hasSkew, Literal(9.0)),
        (DATA.hasMissingValueCount, Literal(50)),
        (DATA.hasEmbedding, None),
        (KGLIDS.isPartOf, None),
    ],
)
def test_changing_a_triple_changes_the_input_and_the_advice(team, term, value):
    view, table = copy_of(team)
    inputs, advice = inputs_of(view, table), advise(view, table)
    (old,) = view.store.quads_for_pattern(NamedNode(f"{table.iri}/price"), term, None)
    view.store.remove(old)
    if value:
        view.store.add(Quad(old.subject, term, value, old.graph_name))
    assert not are_equal(inputs_of(view, table), inputs)
    assert term == DATA.hasEmbedding or advise(view, table) != advice


def replace_object(store, quad, value):
    store.remove(quad)
    store.add(Quad(quad.subject, quad.predicate, value, quad.graph_name))


def test_the_votes_on_a_similar_column_change_the_advice(team):
    view, table = copy_of(team)
    advice, others = advise(view, table), NamedNode(table.iri.replace("homes0", "homes1"))
    (vote,) = view.store.quads_for_pattern(others, PIPELINE.hasMinMaxScalerCount, None)
    replace_object(view.store, vote, Literal(500))
    assert advise(view, table) != advice


def test_a_dependence_on_the_target_changes_what_is_expected_of_the_steps(team):
    from lids.training.gnn.trials import add_trials

    def expected():
        seen = FeatureTable.from_graph(view, table).with_context(Context.from_graph(view, table))
        return expect_gains(seen, load_network(), None)

    add_trials(team.name)
    view, _ = copy_of(team)
    kind = next(view.store.quads_for_pattern(None, DATA.hasDependenceKind, Literal("target")))
    table = next(t for t in load_tables(view) if kind.subject.value.startswith(t.iri))
    before = expected()
    replace_object(view.store, kind, Literal("curve"))
    assert expected() != before


def test_no_label_reaches_the_input(team):
    from lids.training.gnn.corpus import Corpus
    from lids.training.gnn.labels import Evidence
    from lids.training.gnn.trials import add_trials

    add_trials(team.name)
    view, _ = copy_of(team)
    evidence, corpus = Evidence.from_graph(view), Corpus.from_graph(view)
    tables, _ = evidence.labelled(view, corpus)
    inputs, labels = evidence.examples(tables)
    assert labels.gains.any() and labels.votes.any()
    assert [iri.rpartition("/")[2] for iri in evidence.targets.values()] == ["sold"]
    # These tables are near copies, whose votes would be one another's labels.
    assert not any(table.context.similar for table in tables)
    for quad in list(view.store):
        if quad.predicate.value.endswith(("Score", "ScalerCount", "SqrtCount")):
            replace_object(view.store, quad, Literal(7))
    changed = Evidence.from_graph(view)
    other_inputs, other_labels = changed.examples(changed.labelled(view, corpus)[0])
    assert not other_labels.gains.any()
    assert are_equal(astuple(other_inputs), astuple(inputs))


def test_votes_count_notebooks_and_follow_them(team, lake):
    def votes():
        found = team.query(
            "SELECT ?name ?term ?value { GRAPH ?g { ?node ?term ?value } ?node schema:name ?name "
            "FILTER(STRENDS(STR(?g), 'homes0.csv/@votes')) }"
        )
        return {(name, term.rpartition("/")[2]): value for name, term, value in found.to_numpy()}

    before = quads(team)
    other = notebook("import pandas as pd\npd.read_csv('homes0.csv').fillna(0).fillna(1)")
    folder = lake({"a.ipynb": other, "b.ipynb": other})
    team.ingest(jobs=0)
    assert votes() == {
        ("homes0.csv", "hasCleaningOperation"): "Fillna",
        ("homes0.csv", "hasFillnaCount"): 2,
        ("homes0.csv", "hasSimpleImputerCount"): 1,
        ("homes0.csv", "hasScalingOperation"): "MinMaxScaler",
        ("homes0.csv", "hasMinMaxScalerCount"): 1,
        ("price", "hasUnaryOperation"): "Sqrt",
        ("price", "hasSqrtCount"): 1,
        **{(name, "hasUnaryOperation"): "NoUnary" for name in ("size", "age0", "sold")},
        **{(name, "hasNoUnaryCount"): 1 for name in ("size", "age0", "sold")},
    }
    for name in ("a.ipynb", "b.ipynb"):
        (folder / name).unlink()
    team.ingest(jobs=0)
    assert quads(team) == before
    (folder / "homes0.csv").unlink()
    team.ingest(jobs=0)
    assert not any("homes0.csv/@votes" in quad for quad in quads(team))


def test_notebooks_on_similar_tables_are_the_evidence(team, tmp_path):
    frame = pd.read_csv(tmp_path / "lake" / "homes0.csv").head(150)
    rows = lids.recommend_transformation_operations(frame, graph=team.name)
    cited = rows[rows["Evidence"].map(bool)].set_index("Recommended_transformation")["Evidence"]
    assert set(cited.index) == {"MinMaxScaler", "Sqrt"}
    assert "homes0.ipynb uses it on price of " in cited["Sqrt"][0]


def test_saved_advice_can_be_queried_and_is_marked_when_the_file_changes(team, tmp_path):
    path = tmp_path / "lake" / "homes0.csv"

    def saved():
        table = find_table(team.view(), path).node
        return queries.run(team.view(), "preparation/saved", table=table).to_frame()

    for _ in range(2):
        rows = lids.recommend_cleaning_operations(path, graph=team, save=True)
    assert list(saved()["operation"]) == list(rows["Cleaning Operation"])
    assert list(saved()["column"]) == ["size"] * 3
    path.write_text("size\n1\n")
    team.ingest(jobs=0)
    outdated = queries.run(team.view(), "pages/outdated", table=find_table(team.view(), path).node)
    assert [iri.rpartition("@")[2] for (iri,) in outdated] == ["cleaning-recommendations"]
    assert list(saved()["operation"]) == list(rows["Cleaning Operation"])
