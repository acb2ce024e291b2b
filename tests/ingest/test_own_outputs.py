import json

import pytest

import lids
from lids.exchange.formats import FORMATS
from lids.outputs import digest_cells, writing
from tests.support import notebook, zipped

TABLE = "age,won\n3,0\n4,1\n"


def output(path, text=TABLE):
    with writing(path, []) as draft:
        draft.write_text(text)
    return path


def ingested(*paths):
    graph = lids.KnowledgeGraph("lake")
    report = graph.ingest(*paths, jobs=0)
    held = graph.query("SELECT ?path { [] a kglids:File ; data:hasFilePath ?path }")["path"]
    return sorted(path.rpartition("/")[2] for path in held), report


def test_outputs_are_passed_over_until_they_are_named_or_edited(lake):
    folder = lake({"t.csv": TABLE})
    named, edited = output(folder / "named.csv"), output(folder / "edited.csv")
    output(folder / "code.py", "import pandas\n")
    ingested(folder)
    held, report = ingested(folder)
    assert held == ["t.csv"]
    assert "Passed over: code.py, edited.csv, named.csv" in repr(report)
    ingested(named)
    edited.write_text(TABLE + "5,1\n")
    output(named, TABLE + "6,0\n")
    assert ingested(folder)[0] == ["edited.csv", "named.csv", "t.csv"]


def test_an_output_does_not_stand_in_for_its_deleted_source(lake):
    folder = lake({"t.csv": TABLE})
    ingested(folder)
    output(folder / "same.csv")
    (folder / "t.csv").unlink()
    assert ingested(folder)[0] == []


def test_an_export_is_passed_over_and_as_private_as_the_files(lake):
    folder = lake({"t.csv": TABLE})
    (folder / "t.csv").chmod(0o600)
    ingested(folder)
    for suffix in FORMATS:
        lids.KnowledgeGraph("lake").export(path := folder / f"graph{suffix}")
        assert path.stat().st_mode & 0o077 == 0
    assert ingested(folder)[0] == ["t.csv"]


def test_a_folder_of_nothing_but_outputs_is_read_when_it_is_named(tmp_path):
    (tmp_path / "fixed").mkdir()
    assert ingested(output(tmp_path / "fixed/t.csv").parent)[0] == ["t.csv"]


@pytest.mark.parametrize("is_zipped", [False, True])
@pytest.mark.parametrize("state", ["as saved", "edited", "without record"])
def test_an_exploration_of_the_last_release_is_passed_over(lake, state, is_zipped):
    saved = notebook("# A first look at t", "import pandas")
    record = {"table": "t", "notebook_digest": digest_cells(json.loads(saved)["cells"])}
    files = {
        "t.json": json.dumps(record, indent=1),
        "t.ipynb": saved.replace("pandas", "polars") if state == "edited" else saved,
        "t.data.parquet": "never opened",
    }
    if state == "without record":
        del files["t.json"]
    folder = lake({"t.csv": TABLE} | ({"tour.zip": zipped(files)} if is_zipped else files))
    assert ingested(folder)[0] == ["t.csv"] + ["t.ipynb"] * (state != "as saved")


def test_an_exploration_as_it_is_saved_today_is_passed_over(lake):
    folder = lake({"t.csv": "kind,n\n" + "".join(f"{'ab'[n % 2]},{n % 7}\n" for n in range(40))})
    (folder / "t.csv").chmod(0o600)
    saved = lids.explore_table(folder / "t.csv", focus=["n"], steps=1).save(folder)
    assert ingested(folder)[0] == ["t.csv"]
    assert {path.stat().st_mode & 0o077 for path in saved} == {0}
