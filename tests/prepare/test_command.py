import json
import runpy
import shutil

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import lids
from lids.cli.prepare import prepare
from lids.models import SHIPPED
from lids.prepare.described import Described
from lids.prepare.recipe import Builder, Recipe


def run(*arguments):
    return CliRunner().invoke(prepare, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture
def file(people, tmp_path):
    frame = people.assign(tall=people["tall"].map({0: "no", 1: "yes"}))
    frame.to_csv(tmp_path / "people.csv", index=False, sep=";", decimal=",")
    return tmp_path / "people.csv"


def test_it_prints_the_plan_and_writes_the_table_and_its_code(file, people, tmp_path):
    out, code = tmp_path / "new" / "out.csv", tmp_path / "plan.py"
    result = run(file, "--target", "tall", "--trials", 0, "--out", out, "--code", code)
    assert result.stdout.startswith("cleaning 1: ")
    written = pd.read_csv(out)
    assert list(written.columns) == list(people.columns)
    assert list(written.columns[written.isna().any()]) == ["person_id", "smokes", "born", "tall"]
    assert set(written["tall"].dropna()) == {"yes", "no"}
    assert written["born"].dropna().str.fullmatch(r"\d{4}-\d\d-\d\d").all()
    by_code = runpy.run_path(code)["pipeline"].fit_transform(people)
    assert np.corrcoef(by_code["weight"], written["weight"])[0, 1] > 0.99


@pytest.mark.parametrize("operation", ["Fillna", "KNNImputer", "IterativeImputer"])
def test_the_table_and_the_code_fill_from_the_same_columns(people, operation):
    row = {"Cleaning Operation": operation}
    filled = lids.apply_cleaning_operations(row, people, "tall")
    pipeline = Builder(Described.open(people, "tall")).pipeline(
        Recipe(operation, scales_flags=False)
    )
    scaled = (filled["weight"] - filled["weight"].mean()) / filled["weight"].std(ddof=0)
    np.testing.assert_allclose(pipeline.fit_transform(people)["weight"], scaled, atol=1e-9)


def test_a_folder_of_other_models_leaves_the_shipped_recommenders(file, tmp_path):
    shutil.copytree(SHIPPED / "explore", tmp_path / "models" / "explore")
    assert run(file, "--models", tmp_path / "models").stdout == run(file).stdout


def test_all_choices_as_json(file):
    rows = json.loads(run(file, "--all", "--format", "json").stdout)
    assert [row["rank"] for row in rows if row["kind"] == "cleaning"] == [1, 2, 3]


@pytest.mark.parametrize("option", ["--out", "--code"])
@pytest.mark.parametrize("way", ["itself", "symlink_to", "hardlink_to"])
def test_the_input_is_never_overwritten(file, option, way):
    before, other = file.read_bytes(), file if way == "itself" else file.with_name("link.csv")
    if other != file:
        getattr(other, way)(file)
    with pytest.raises(lids.LidsError, match="is the input"):
        run(file, option, other)
    assert file.read_bytes() == before


def test_a_destination_that_cannot_be_written_is_explained(file):
    with pytest.raises(lids.LidsError, match="Cannot tell how"):
        run(file, "--out", "a.docx")
    (folder := file.with_name("folder.csv")).mkdir()
    with pytest.raises(lids.LidsError, match="Cannot write"):
        run(file, "--out", folder)


def test_a_table_of_a_graph_is_given_by_its_name(file, tmp_path):
    lids.KnowledgeGraph("lake").ingest(file, jobs=0, progress=False)
    run("people", "--graph", "lake", "--out", tmp_path / "out.csv")
    assert len(pd.read_csv(tmp_path / "out.csv")) == len(pd.read_csv(file, sep=";"))
    with pytest.raises(lids.LidsError, match="is the input"):
        run("people", "--graph", "lake", "--out", file)
    with pytest.raises(lids.LidsError, match="no table 'peple'"):
        run("peple", "--graph", "lake")


def test_only_numbers_are_said_to_be_filled_by_the_operation(tmp_path):
    rows = {"kg": [1.5, 2.5, None, 4.5], "city": ["Oslo", None, "Lima", "Oslo"]}
    rows["seen"] = ["2024-01-05", "2024-02-15", "2024-03-25", None]
    pd.DataFrame(rows).to_csv(tmp_path / "t.csv", index=False)
    title = run(tmp_path / "t.csv").stdout.splitlines()[0]
    assert " on kg (confidence " in title
    assert title.endswith("; the level 'missing' in city; no guess in seen")
