import os
import re
import subprocess
import sys
from pathlib import Path

import nbclient
import nbformat
import pytest

import lids
from lids.cli import lids as commands

ROOT = Path(__file__).resolve().parents[1]
MANUAL = [*sorted(ROOT.glob("*.md")), *sorted((ROOT / "docs").rglob("*.md"))]
PAGES = [*MANUAL, *(ROOT / "lids").rglob("*.md")]


def follow(tutorial, folder):
    """Run a tutorial's blocks as the cells of a notebook, and return all that they show."""
    subprocess.run([sys.executable, ROOT / "examples/tutorial_data.py", folder], check=True)
    text = (ROOT / "docs/tutorials" / f"{tutorial}.md").read_text()
    cells = [
        nbformat.v4.new_code_cell(code if language == "python" else f"%%bash\nset -e\n{code}")
        for language, code in re.findall(r"(?s)```(\w+)\n(.*?)```", text)
    ]
    notebook = nbformat.v4.new_notebook(cells=cells)
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    nbclient.NotebookClient(notebook).execute(cwd=folder, env=os.environ | {"PATH": path})
    outputs = [output for cell in notebook.cells for output in cell.outputs]
    shown = [o.get("text") or o.data.get("text/html") or o.data["text/plain"] for o in outputs]
    return "\n".join(shown)


def test_joining_exports(tmp_path):
    import pandas as pd

    assert "chef_special" in follow("join-exports", tmp_path)
    sales = pd.read_parquet(tmp_path / "sales.parquet")
    assert len(sales) == len(pd.read_csv(tmp_path / "exports/sales.csv"))
    assert sales["orders.date"].notna().all()
    assert (sales["menu._match"] == "typo").mean() > 0.025
    assert sales["menu.type"].notna().mean() > 0.995


def test_asking_a_lake(tmp_path):
    shown = follow("ask-a-lake", tmp_path)
    for expected in ("gibraltar", "countrypops", "KNNImputer", "pop_change_2016_2021_pct"):
        assert expected in shown


def test_from_a_table_to_a_model(tmp_path):
    shown = follow("table-to-model", tmp_path)
    assert "<svg" in shown or "<img" in shown
    assert "from sklearn" in shown
    assert float(re.search(r"(?m)^-?\d\.\d{6,}$", shown)[0]) > 0
    assert (tmp_path / "exploration/weather.ipynb").exists()


def test_the_reference_names_every_call_and_command():
    reference = (ROOT / "docs/reference.md").read_text()
    methods = [name for name in dir(lids.KnowledgeGraph) if not name.startswith("_")]
    inner = {"run_stored", "search_rows", "view"}
    names = [*lids.__all__, *set(methods) - inner, *(f"lids {name}" for name in commands.commands)]
    assert [name for name in names if not re.search(rf"[`.]{name}\b", reference)] == []


def test_the_manual_shows_the_query_that_the_demo_runs():
    query = (ROOT / "examples/queries/one-graph.rq").read_text().partition("\n")[2]
    assert query in (ROOT / "docs/graph.md").read_text()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#\s]*)#?([^)\s]*)\)", page.read_text()):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", path.read_text().lower())
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings], anchor


@pytest.mark.parametrize("page", MANUAL, ids=lambda page: str(page.relative_to(ROOT)))
def test_the_commands_shown_have_the_options_shown(page):
    for name, arguments in re.findall(r"(?m)(?:^|`)lids ([a-z]+)([^`#\n]*)", page.read_text()):
        parameters = commands.commands[name].params
        known = {option for p in parameters for option in [*p.opts, *p.secondary_opts]}
        assert set(re.findall(r"--[a-z-]+", arguments)) <= known, f"lids {name}{arguments}"
