import json

import pandas as pd
import pytest

import lids
from tests.support import kaggle_dump, quads, reading


@pytest.fixture
def graph(graph_of):
    return graph_of(kaggle_dump())


def test_each_notebook_finds_its_own_train_csv(graph):
    found = graph.query(
        """SELECT ?notebook ?age { GRAPH ?p { ?s pipeline:hasInput [] } ?p schema:name ?notebook .
        ?s pipeline:readsTable ?t .
        ?c kglids:isPartOf ?t ; schema:name "age" ; data:hasMinValue ?age }"""
    )
    assert dict(found.to_numpy()) == {
        "one.ipynb": 10,
        "two.ipynb": 20,
        "pets.py": 40,
        "1001.ipynb": 50,
        "1002.py": 50,
        "houses.py": 60,
    }


def test_datasets_carry_what_the_dump_says_and_no_more(graph):
    found = graph.get_datasets_info()[["dataset", "tables", "owner", "title", "licence", "votes"]]
    assert found.astype(object).where(found.notna(), None).to_numpy().tolist() == [
        ["absent", 0, "flo", "Absent", "MIT", None],
        ["cars", 1, "bo", "Cars", "CC0", 7],
        ["ed.houses", 1, "ed", None, None, None],
        ["pets", 1, "di", None, None, None],
        ["pets", 1, "di", None, None, None],
        ["rain", 1, None, "Rain", None, None],
        ["titanic", 1, None, None, None, None],
    ]


def test_notebooks_carry_what_the_dump_says_and_no_more(graph):
    found = graph.get_pipelines_info().set_index("pipeline")[["author", "date", "votes", "score"]]
    assert found.loc["Rain,\nagain"].tolist() == ["flo", "2022-03-04T05:06:07", 12, 0.3]
    assert found.loc["Houses"].tolist() == ["cy", "2021-02-03T04:05:06", 3, 0.75]
    assert found.loc["One"].isna().tolist() == [False, True, True, True]


def test_other_languages_are_counted_and_a_second_run_reads_nothing(graph):
    before = quads(graph)
    report = graph.ingest(jobs=0)
    assert (report.read, report.skipped, report.failed) == (0, {"in R": 2}, [])
    assert quads(graph) == before


def test_changed_metadata_reaches_the_graph(graph, lake):
    lake({"meta/Kernels.csv": "Id,CurrentUrlSlug,TotalVotes\n1,rain-again,99\n2,dry,1\n"})
    assert graph.ingest(jobs=0).read == 1
    assert graph.get_pipelines_info()["votes"][0] == 99


FLAT = {"id": "bo/cars", "title": "Cars", "licenses": [{"name": "CC0"}]}


@pytest.mark.parametrize(
    "content",
    [
        json.dumps(FLAT),
        json.dumps(json.dumps({"ownerUser": "bo", "datasetSlug": "cars", "title": "Cars"})),
        json.dumps(FLAT | {"keywords": None, "totalVotes": "many"}).encode("utf-16"),
    ],
)
def test_each_shape_of_dataset_metadata(graph_of, content):
    graph = graph_of({"x/dataset-metadata.json": content, "x/deep/t.csv": "a\n1\n"})
    found = graph.get_datasets_info()
    assert found[["dataset", "owner", "title"]].to_numpy().tolist() == [["cars", "bo", "Cars"]]


def test_the_score_that_kglids_draws_at_random_is_left_out(graph_of):
    folder = "s/a.b/notebooks/n"
    graph = graph_of({f"{folder}/n.py": "x = 1", f"{folder}/pipeline_info.json": '{"score": 0.83}'})
    assert pd.isna(graph.get_pipelines_info()["score"][0])


def test_broken_metadata_costs_only_itself(lake):
    folder = lake({"k/n.py": reading("t.csv"), "k/kernel-metadata.json": "{"})
    report = lids.KnowledgeGraph("g").ingest(folder, jobs=0)
    assert report.notebooks == 1
    assert report.failed == [(str(folder / "k/kernel-metadata.json"), "it is not valid JSON")]


def test_an_ordinary_folder_called_datasets_gets_no_owner(graph_of):
    found = graph_of({"datasets/finance/2020/t.csv": "a\n1\n"}).get_datasets_info()
    assert (found["dataset"][0], pd.isna(found["owner"][0])) == ("datasets/finance/2020", True)
