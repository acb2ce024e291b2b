import json
import sys
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import lids
from lids.cli.search import search as search_command
from lids.discovery.lake import Lake
from lids.discovery.search import Search
from lids.discovery.sentences import load_sentence_model
from tests.support import run_lids


@pytest.mark.parametrize(
    ("words", "table", "match"),
    [
        ("product", "products", "the table"),
        ("occupation", "staff", "occupation"),
        ("ocupation", "staff", "occupation"),
        ("voltage", "readings", "volts #1, Süd"),
        ("süd", "readings", "volts #1, Süd"),
        ("nairobi", "customers", "cells of city"),
        ("00042", "products", "cells of sku"),
        ("customer_id article", "orders", "customer_id"),
        ("people wages", "workers", "the dataset"),
    ],
)
def test_words_find_tables(shop, words, table, match):
    best = shop.search(words).iloc[0]
    assert best.table == table
    assert match in best.matches
    assert 0 < best.score <= 1


def test_the_word_itself_ranks_above_a_synonym(shop):
    assert shop.search("salary").table.tolist() == ["staff", "workers"]
    assert shop.search("xylophone").empty
    with pytest.raises(lids.LidsError, match="at least one word"):
        shop.search("?!")


def test_a_subject_that_nothing_is_called_finds_what_is_related(graph_of):
    graph = graph_of({"a.csv": "humidity,wind\n1,2\n", "b.csv": "price,rooms\n1,2\n"})
    assert graph.search("weather").table.tolist() == ["a"]


def test_the_command_finds_titles_and_tags(graph_of):
    metadata = {"id": "ann/set", "title": "Penguin census", "keywords": ["antarctica"]}
    files = {"set/dataset-metadata.json": json.dumps(metadata), "set/t.csv": "a,b\n1,2\n"}
    graph_of(files | {"u.csv": "a,b\n1,2\n"})
    done = run_lids("search", "lake", "penguins", "Antarctica", "--format", "json")
    (row,) = json.loads(done.stdout)
    assert (row["table"], row["matches"]) == ("t", ["the dataset"])
    assert row["why"] == "title Penguin census; tag antarctica"


@pytest.mark.parametrize(
    ("conditions", "tables"),
    [
        (["^age", ["wage", "salary"]], {"staff", "workers"}),
        (["age years", "job"], {"workers"}),
        ("volts #1, Süd", {"readings"}),
        (["sku", "age"], set()),
        ("(", set()),
    ],
)
def test_conditions_are_and_of_or(shop, conditions, tables):
    assert set(shop.search_tables_on(conditions).table) == tables


def test_no_rare_word_is_stored_as_text(graph_of):
    graph = graph_of({"t.csv": "note,n\nmet Zebulon,1\nran home,2\n"})
    assert graph.search("zebulon").table.tolist() == ["t"]
    assert "zebulon" not in "".join(map(str, graph.view().store)).lower()
    for path in (graph.view().folder / "columns").iterdir():
        assert b"zebulon" not in path.read_bytes().lower()


MIXED = {
    "league/players.csv": "name,club,goals\nA,Ajax,3\nB,Porto,5\n",
    "league/matches.csv": "player_id,stadium,attendance\n1,Arena,900\n2,Dragao,800\n",
    "homes/housing.csv": "rooms,median_house_value,saleprice\n3,200,210\n4,300,330\n",
    "homes/stock.csv": "ticker,price,volume\nAB,2.5,10\nCD,3.5,20\n",
    "tales/stories.csv": "text,n\nWhich of the tables in the old house have teeth?,1\nA goal.,2\n",
    "Müller/firms.csv": "firm,年间销售额,lifespan\nZenith,1,4\nBakery Nord,2,9\n",
    "tales/dataset-metadata.json": json.dumps(
        {"id": "ann/tales", "description": "Told by lighthouse keepers. Ask ann@example.com"}
    ),
    "titanic/week 1/model.py": "from sklearn.linear_model import LogisticRegression\n"
    "LogisticRegression().fit([[1]], [1])\n",
    "titanic/week 2/model.py": "from sklearn.ensemble import RandomForestClassifier\n"
    "import pandas as pd\nRandomForestClassifier().fit(pd.read_csv('voyages.csv'), [1])\n",
}


@pytest.fixture(scope="module")
def mixed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("outside") / "mixed"
    for name, text in MIXED.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, "utf-8")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LIDS_HOME", str(tmp_path_factory.mktemp("home")))
        graph = lids.KnowledgeGraph("mixed")
        graph.ingest(folder, jobs=0)
    return graph


@pytest.mark.parametrize(
    ("question", "table", "why"),
    [
        ("Which tables have house prices?", "housing", "column median_house_value"),
        ("How many goals did each player score?", "players", "table players"),
        ("player", "players", "table players"),
        ("plyers", "players", "table players (“players” for “plyers”)"),
        ("muller", "firms", "Müller"),
        ("life span", "firms", "column lifespan"),
        ("housevalue", "housing", "column median_house_value"),
        ("销售", "firms", "column 年间销售额"),
        ("bakeyr", "firms", "cells of firm (“bakery” for “bakeyr”)"),
        ("lighthouses", "stories", "description (“lighthouse”)"),
    ],
)
def test_questions_as_typed_find_tables_and_say_why(mixed, question, table, why):
    best = mixed.search(question).iloc[0]
    assert best.table == table
    assert why in best.why


def test_a_synonym_is_named(shop):
    assert shop.search("salary").why[1] == "column Wage (“wage” for “salary”)"


@pytest.mark.parametrize(
    ("question", "folders"),
    [
        ("titanic", ["week 1", "week 2"]),
        ("regresion", ["week 1"]),
        ("Random Forests", ["week 2"]),
        ("notebooks about voyages", ["week 2"]),
    ],
)
def test_notebooks_are_found_by_folders_classes_and_inputs(mixed, question, folders):
    found = mixed.search_pipelines(question, k=len(folders))
    assert sorted(path.split("/")[-2] for path in found.path) == folders
    assert set(found.pipeline) == {"model"}


def test_folders_tell_notebooks_apart_but_those_above_the_lake_find_nothing(mixed):
    search = Search(Lake(mixed.view()))
    folders = {hit.folder for hit in search.pipelines("model")}
    assert folders == {"mixed/titanic/week 1", "mixed/titanic/week 2"}
    assert not any("folder" in why for hit in search.tables("outside") for why in hit.why)


def test_datasets_are_found_by_descriptions_which_are_masked(mixed):
    assert mixed.search_datasets("lighthouse keeper").matches.tolist() == [["the description"]]
    ((stored,),) = mixed.view().query("SELECT ?text { ?dataset dcterms:description ?text }")
    assert "keepers" in stored and "ann@" not in stored


def test_without_cells_no_hash_is_read(mixed, monkeypatch):
    lake = Lake(mixed.view())
    assert [hit.name for hit in Search(lake).tables("dragao")] == ["matches"]
    monkeypatch.setattr(lake.index, "find", None)
    assert Search(lake, cells=False).tables("dragao") == []


def test_a_very_long_question_is_refused(mixed):
    with pytest.raises(lids.LidsError, match="up to 2,000 characters"):
        mixed.search("goal " * 500)


def test_a_sentence_model_has_a_say_and_needs_its_extra(shop, monkeypatch, request):
    class LikesWages:
        max_seq_length = 128

        def __init__(self, name):
            pass

        def encode(self, texts, **options):
            return np.eye(2)[[int(text == "salary" or "wage" in text) for text in texts]]

    request.addfinalizer(load_sentence_model.cache_clear)
    monkeypatch.setitem(sys.modules, "sentence_transformers", None)
    with pytest.raises(lids.LidsError, match=r"\[sentences\]"):
        shop.search("salary", sentence_model="any")
    library = SimpleNamespace(SentenceTransformer=LikesWages)
    monkeypatch.setitem(sys.modules, "sentence_transformers", library)
    plain, helped = (shop.search("salary", sentence_model=m) for m in (None, "any"))
    gains = helped.set_index("table").score - plain.set_index("table").score
    assert gains["workers"] > 0 > gains["staff"]
    ours, theirs = pd.DataFrame(columns=["salary"]), pd.DataFrame(columns=["wage", "income"])
    plain, helped = (
        lids.match_columns(ours, theirs, sentence_model=m).set_index("target_column").score
        for m in (None, "any")
    )
    assert helped["wage"] > plain["wage"] and helped["income"] < plain["income"]


def test_the_command_takes_a_folder_as_other_commands_do(lake):
    folder = lake({"staff.csv": "name,salary\nAnn,1\n", "towns.csv": "town,area\nOslo,2\n"})
    found = CliRunner().invoke(search_command, [str(folder), "salary", "--format", "csv"])
    assert [line.split(",")[1] for line in found.stdout.splitlines()] == ["table", "staff"]
