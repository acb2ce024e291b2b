import json

import pandas as pd
import pytest

import lids
from tests.support import kaggle_dump, quads, reading, zipped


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


TRAIN = "age,won\n1,0\n,1\n"
ZIP = zipped({"train.csv": TRAIN})


def linked(graph):
    return sorted({path.partition("/lake/")[2] for path in graph.get_operations()["path"]})


def datasets(graph):
    return dict(graph.get_datasets_info()[["dataset", "tables"]].to_numpy())


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"titanic.zip": ZIP}, []),
        ({"titanic/train.csv": TRAIN}, []),
        ({"titanic/data/train.csv": TRAIN}, []),
        ({"titanic.zip": zipped({"train.csv.zip": ZIP})}, []),
        ({"titanic.zip": ZIP, "n/data/train.csv": TRAIN}, ["n/data/train.csv"]),
        ({"titanic.zip": ZIP, "houses/train.csv": TRAIN}, ["houses/train.csv"]),
        ({"archive (1).zip": ZIP}, ["archive (1).zip/train.csv"]),
    ],
)
def test_an_absent_competition_takes_no_other_one_s_file(graph_of, files, expected):
    code = reading("/kaggle/input/houses-advanced/train.csv")
    assert linked(graph_of(files | {"n/n.py": code})) == expected


def test_a_dataset_without_an_owner_is_found_by_its_slug(graph_of):
    files = {"n/n.py": reading("../input/train.csv"), "other/train.csv": TRAIN}
    files["n/kernel-metadata.json"] = json.dumps({"dataset_sources": ["city/trips"]})
    files["d/dataset-metadata.json"] = json.dumps({"datasetId": 4, "datasetSlug": "trips"})
    assert linked(graph_of(files | {"d/train.csv": TRAIN})) == ["d/train.csv"]


def test_meta_kaggle_s_description_does_not_hide_a_bare_zip(graph_of):
    files = {path: text for path, text in kaggle_dump().items() if path[:4] in ("meta", "code")}
    assert linked(graph_of(files | {"rain.zip": ZIP, "sun.zip": ZIP})) == ["rain.zip/train.csv"]


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"t.csv": TRAIN, "pets.zip": ZIP}, {"cars": 1, "pets": 1}),
        ({"t.csv": TRAIN, "pets/pets.zip": ZIP}, {"cars": 1, "pets": 1}),
        ({"cars.zip": ZIP, "pets.zip": ZIP}, {"cars": 1, "pets": 1}),
        ({"pets.zip": ZIP}, {"pets": 1}),
        ({"t.csv": TRAIN, "train.zip": ZIP, "listed.zip": ZIP}, {"cars": 3}),
    ],
)
def test_metadata_describes_only_its_own_download(graph_of, files, expected):
    about = json.dumps(FLAT | {"resources": [{"path": "listed.zip"}]})
    assert datasets(graph_of(files | {"dataset-metadata.json": about})) == expected


@pytest.mark.parametrize(("current", "kept"), [(1002, "1002.py"), (1009, "1003.py")])
def test_a_notebook_counts_once_and_own_files_stay(graph_of, current, kept):
    files = {f"0000/001/{number}.py": reading("mine.csv") for number in (1001, 1002, 1003)}
    files["KernelVersions.csv"] = "Id,ScriptId\n1001,5\n1002,5\n1003,5\n"
    files["Kernels.csv"] = f"Id,CurrentKernelVersionId,TotalVotes\n5,{current},900\n"
    graph = graph_of(files | {"mine.csv": TRAIN, "Users.tsv": TRAIN, "Teams.csv": TRAIN})
    found = graph.get_pipelines_info()
    assert (found["path"].str[-7:].tolist(), found["votes"].tolist()) == ([kept], [900])
    assert graph.get_tables_info()["table"].tolist() == ["Users", "mine"]


def croissant(slug):
    return json.dumps(
        {
            "@context": {"cr": "http://mlcommons.org/croissant/"},
            "name": slug.title(),
            "url": f"https://www.kaggle.com/datasets/bo/{slug}/versions/2",
            "license": {"name": "CC0"},
            "keywords": ["subject > travel > autos"],
            "distribution": [{"name": "train.csv"}, {"name": "test.csv"}],
        }
    )


@pytest.mark.parametrize(
    "files",
    [
        {"x/croissant.json": croissant("cars"), "x/train.csv": TRAIN},
        {"x/croissant.jsonld": croissant("cars"), "x/train.csv": TRAIN},
        {"x/cars-metadata.json": croissant("cars"), "x/archive.zip": ZIP},
        {"cars-metadata.json": croissant("cars"), "metadata.json": croissant("a"), "cars.zip": ZIP},
    ],
)
def test_a_croissant_file_describes_its_dataset(graph_of, files):
    graph = graph_of(files | {"n/n.py": reading("../input/cars/train.csv")})
    found = graph.get_datasets_info()[["dataset", "tables", "owner", "title", "licence"]]
    assert found.to_numpy().tolist() == [["cars", 1, "bo", "Cars", "CC0"]]
    assert len(linked(graph)) == 1


def test_another_metadata_json_is_still_a_table(graph_of):
    assert datasets(graph_of({"x/metadata.json": '[{"a": 1}, {"a": 2}]'})) == {"x": 1}
