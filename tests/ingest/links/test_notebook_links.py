import os

import pandas as pd
import pytest

from tests.support import notebook, reading

PANDAS = "import pandas as pd\n"
TABLE = "name,age,won\nAnn,3,0\nBo,,1\n"
TABLES = ["a/data/train.csv", "b/data/train.csv", "b/old/train.csv", "c/My File.csv", "c/z.csv.gz"]


@pytest.mark.parametrize(
    ("where", "spelled", "meant"),
    [
        ("a/code", "../data/train.csv", "a/data/train.csv"),
        ("a", "train.csv", "a/data/train.csv"),
        ("x", "/home/someone/b/old/train.csv", "b/old/train.csv"),
        ("x", "C:\\Users\\me\\my file.CSV", "c/My File.csv"),
        ("x", "https://example.org/raw/My%20File.csv?raw=true", "c/My File.csv"),
        ("x", "z.csv", "c/z.csv.gz"),
        ("x", "../input/c/My File.csv", "c/My File.csv"),
        ("x", "train.csv", None),
        ("b", "train.csv", None),
        ("x", "absent.csv", None),
    ],
)
def test_a_path_resolves_exactly_or_by_an_unambiguous_name(
    graph_of, tmp_path, where, spelled, meant
):
    graph = graph_of(dict.fromkeys(TABLES, TABLE) | {f"{where}/n.py": reading(spelled)})
    found = {os.path.relpath(path, tmp_path / "lake") for path in graph.get_operations()["path"]}
    assert found == ({meant} if meant else set())


def test_a_notebook_may_come_before_its_table_and_outlive_it(graph_of, lake):
    graph = graph_of(
        {"n.ipynb": notebook("!pip install x\n%time y = 1", "def (", reading("t.csv"))}
    )
    assert graph.get_operations().empty
    folder = lake({"t.csv": TABLE})
    assert graph.ingest(jobs=0).read == 1
    assert graph.get_operations().drop(columns="table").to_numpy().tolist() == [
        [str(folder / "n.ipynb"), str(folder / "t.csv"), "Fillna", ["age"]],
        [str(folder / "n.ipynb"), str(folder / "t.csv"), "StandardScaler", ["age"]],
    ]
    targets = graph.query("SELECT ?name { ?s pipeline:predictsColumn/schema:name ?name }")
    assert targets["name"].tolist() == ["won"]
    (folder / "t.csv").unlink()
    graph.ingest(jobs=0)
    assert graph.get_operations().empty


def test_selections_become_real_columns(graph_of):
    code = PANDAS + "d = pd.read_csv('t.csv')\nd.select_dtypes('number').interpolate()\nd.fillna(0)"
    found = graph_of({"t.csv": TABLE, "n.py": code}).get_operations()
    assert found["columns"].tolist() == [["name", "age", "won"], ["age", "won"]]


def test_after_a_merge_the_operation_goes_to_the_table_with_the_column(graph_of):
    code = PANDAS + "m = pd.read_csv('t.csv').merge(pd.read_csv('u.csv'))\nm['age'].fillna(0)"
    graph = graph_of({"t.csv": TABLE, "u.csv": "name,town\nAnn,Oslo\n", "n.py": code})
    assert graph.get_operations()["table"].tolist() == ["t.csv"]


def test_sheets_are_told_apart(graph_of, tmp_path):
    (tmp_path / "lake").mkdir()
    with pd.ExcelWriter(tmp_path / "lake" / "b.xlsx") as book:
        for sheet in ("z", "y"):
            pd.DataFrame({"age": [1]}).to_excel(book, sheet_name=sheet, index=False)
    code = PANDAS + "pd.read_excel('b.xlsx').fillna(0)\npd.read_excel('b.xlsx', 'y').interpolate()"
    found = graph_of({"n.py": code}).get_operations()
    assert dict(zip(found["operation"], found["table"], strict=True)) == {
        "Fillna": "z",
        "Interpolate": "y",
    }


def test_statements_calls_and_libraries_are_as_in_kglids(graph_of):
    graph = graph_of(
        {"n.py": "from sklearn.svm import SVC\nfor c in range(3):\n    m = SVC(C=c)\n"}
    )
    found = graph.query(
        """SELECT ?text ?library ?context ?value ?next { GRAPH ?pipeline {
          ?s pipeline:callsClass ?class ; pipeline:hasText ?text ; pipeline:hasParameter "C" ;
            pipeline:inControlFlow ?context ;
            pipeline:hasArgument/pipeline:withParameterValue ?value .
          ?loop pipeline:hasDataFlowTo ?s ; pipeline:hasNextStatement ?next }
        ?class kglids:isPartOf [ a kglids:Package ; kglids:isPartOf ?library ] }"""
    )
    base = "http://kglids.org/resource/"
    assert found.to_numpy().tolist() == [
        ["m = SVC(C=c)", f"{base}library/sklearn", f"{base}loop", "c", f"{base}lake/lake/n.py/s3"]
    ]
