import csv
import io
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import command, run_lids

ROOT = Path(__file__).parents[2]


def test_a_graph_is_built_listed_queried_and_removed(lake):
    folder = lake({"t.csv": "=cmd(),\x1b[2Jb\n" + "1,2\n" * 50, "bad.csv": ""})
    built = run_lids("ingest", folder)
    assert (built.returncode, "1 table and 0 notebooks" in built.stdout) == (3, True)
    assert f"{folder / 'bad.csv'}: it is empty" in built.stderr
    assert json.loads(run_lids("list", "--format", "json").stdout) == [
        {"name": "lake", "tables": 1, "notebooks": 0, "failed": 1, "paths": [str(folder)]}
    ]
    query = "SELECT ?name { [] a kglids:Column ; schema:name ?name } ORDER BY DESC(?name)"
    (folder / "q.rq").write_text(query, encoding="utf-16")
    as_csv = run_lids("query", "lake", folder / "q.rq", "--format", "csv").stdout
    assert next(csv.DictReader(io.StringIO(as_csv))) == {"name": "'=cmd()"}
    assert "\\x1b[2Jb" in run_lids("query", "lake", query).stdout
    assert run_lids("remove", "lake").returncode == 0
    gone = run_lids("query", "lake", query)
    assert (gone.returncode, gone.stdout, "no graph called 'lake'" in gone.stderr) == (1, "", True)


def test_profile_prints_valid_json_and_warns_apart(lake):
    path = lake({"t.csv": "x,x,day\n1,inf,01/02/2024\n,2,02/02/2024\n"}) / "t.csv"
    done = run_lids("profile", path, "--type", "day=day-first", "--format", "json")
    rows = json.loads(done.stdout, parse_constant=int)
    assert [(row["missing"], row["min"]) for row in rows] == [(1, 1), (0, 2), (0, "2024-02-01")]
    assert done.stderr.startswith("warning: columns share a name")


def test_files_that_fail_for_one_reason_are_counted(lake):
    folder = lake({"t.csv": "a,b\n1,2\n"} | {f"{n}.csv": "" for n in range(9)})
    lines = run_lids("ingest", folder).stderr.splitlines()
    assert (len(lines), lines[-1]) == (4, "failed: 6 more files for the same reason")


def test_wrong_usage_is_status_2():
    assert run_lids("ingest").returncode == 2


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full and a shell")
@pytest.mark.parametrize("redirection", [">/dev/full", ">&-", ""], ids=["full", "closed", "pipe"])
@pytest.mark.parametrize("output_format", ["csv", "json"])
def test_a_standard_output_that_takes_nothing(redirection, output_format):
    reading_end, writing_end = os.pipe()
    os.close(reading_end)
    arguments = [
        "sh",
        "-c",
        f'"$@" {redirection}',
        "sh",
        *command("list", "--format", output_format),
    ]
    done = subprocess.run(arguments, stdout=writing_end, stderr=subprocess.PIPE, text=True)
    os.close(writing_end)
    assert done.returncode == 1
    assert re.fullmatch(r"error: Cannot write to standard output: [\w ]+\.\n", done.stderr)


@pytest.mark.skipif(not shutil.which("setpriv"), reason="needs setpriv, to make root heed modes")
def test_questions_are_answered_afresh_on_a_read_only_home(graph_of, lake, lids_home):
    graph_of({"t.csv": "id,n\n1,5\n2,5\n3,6\n"})
    folder = lake({"added.csv": "id,m\n7,1\n8,1\n9,2\n"})
    before = {path: path.stat().st_mode for path in (lids_home, *lids_home.rglob("*"))}
    for path, mode in before.items():
        path.chmod(mode & ~0o222)
    unprivileged = ["setpriv", "--bounding-set=-dac_override"] * (os.geteuid() == 0)
    asked, decided = (
        subprocess.run([*unprivileged, *command("sind", folder, *flags)], capture_output=True)
        for flags in (["--keys"], ["--confirm", "t::id"])
    )
    after = {lids_home, *lids_home.rglob("*")}
    for path, mode in before.items():
        path.chmod(mode)
    assert (asked.returncode, b"added" in asked.stdout, after) == (0, True, set(before))
    assert (decided.returncode, b"Permission denied" in decided.stderr) == (1, True)


def test_help_and_import_load_nothing_heavy():
    code = "import sys, lids, lids.cli; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout
    assert "lids.cli" in loaded.split()
    assert not {"numpy", "pandas", "pyarrow", "pyoxigraph", "torch", "spacy"} & set(loaded.split())


def test_the_demo_answers_a_question_across_tables_and_notebooks(tmp_path):
    done = subprocess.run(
        [sys.executable, ROOT / "examples" / "demo.py", tmp_path], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    rows = [line.split() for line in done.stdout.splitlines()]
    assert ["weather.csv", "pressure", "2729", "Interpolate", "weather.ipynb"] in rows
    spanning = done.stdout.partition("one-graph.rq")[2]
    assert re.search(r"tailnum +2512 +planes.csv +\w+", spanning)
    assert re.search(r"dep_delay +8255 +SimpleImputer +\w+ +dep_delay \w+", spanning)
    assert (tmp_path / "prepared.parquet").exists()
    assert (tmp_path / "exploration" / "flights.ipynb").exists()


def test_training_everything_leaves_alone_what_the_graph_cannot_teach(
    graph_of, tmp_path, monkeypatch
):
    from click.testing import CliRunner

    from lids.cli import train

    graph_of({"t.csv": "a,b\n1,2\n3,4\n"})
    monkeypatch.setattr(train, "_ENCODERS", ())
    done = CliRunner().invoke(train.train, ["lake", "--out", tmp_path / "models"])
    assert done.exit_code == 0, done.output
    for model in ("sind", "preparation", "explore"):
        assert f"the {model} model stays as shipped" in done.stderr
    assert not list((tmp_path / "models").glob("*/*"))
