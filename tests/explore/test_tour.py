import ast
import json
import re
from html.parser import HTMLParser
from types import SimpleNamespace

import nbformat
import numpy as np
import pandas as pd
import pytest
from nbclient import NotebookClient

from lids import LidsError, queries
from lids.api.explore import explore_table
from lids.catalog.stored import find_table
from lids.explore.report.captions import _of_values

ODD = [
    "<script>alert(1)</script>",
    '"); import os #',
    "$a^b$ `x` *y* [z](u)",
    "a\nb\\",
    "{{ 7 * 7 }} 日本",
]


def outputs(notebook):
    cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    tables = [
        [out.data["text/html"] for out in c.outputs if "text/html" in out.get("data", {})]
        for c in cells
    ]
    return tables, [sum("image/png" in out.get("data", {}) for out in c.outputs) for c in cells]


def test_the_notebook_reruns_without_lids_and_shows_what_it_came_with(orders, tmp_path):
    path = tmp_path / "orders.csv"
    rows = orders.to_csv(sep=";", decimal=",", index=False, date_format="%d.%m.%Y")
    path.write_bytes(f"Orders of 2024\n\n{rows}".encode("utf-16"))
    tour = explore_table(path, ["wait"])
    written = tour.save(tmp_path / "out")
    path.unlink()
    assert [each.name for each in written[:3]] == ["orders.ipynb", "orders.html", "orders.json"]
    notebook = nbformat.read(written[0], 4)
    nbformat.validate(notebook)
    before = outputs(notebook)
    notebook.cells.insert(0, nbformat.v4.new_code_cell("import sys; sys.modules['lids'] = None"))
    NotebookClient(notebook, resources={"metadata": {"path": tmp_path / "out"}}).execute()
    del notebook.cells[0]
    assert outputs(notebook) == before and sum(before[1]) >= 6
    page = written[1].read_text()
    assert re.findall('<h2 id="(.*?)"', page) == ["table", "findings", "steps"]
    numbers = re.findall(r'<h3 id="step-(\d+)"', page)
    assert numbers == [str(n + 1) for n in range(sum(view is not None for view in tour.views))]
    assert json.loads(written[2].read_text())["steps"] == tour.steps


def test_the_same_seed_gives_the_same_files(orders, tour, tmp_path):
    again = explore_table(orders, "wait")
    for one, other in zip(tour.save(tmp_path / "a"), again.save(tmp_path / "b"), strict=True):
        assert one.read_bytes() == other.read_bytes()
    assert tour._repr_html_() in (tmp_path / "a" / "frame.html").read_text()


def test_a_tour_is_full_and_no_reward_is_under_a_tenth(tour):
    assert len(tour.steps) == 12 and sum(view is not None for view in tour.views) >= 7
    assert {step["op"] for step in tour.steps} == {"filter", "group", "back"}
    assert min(tour.rewards.values()) > 0.1 * sum(tour.rewards.values())


def test_a_caption_owns_up_to_a_small_group_that_lies_further_out(subject):
    keys = [subject.named("region")]
    layout = SimpleNamespace(form=None, value_name="mean", is_rate=False, keys=keys)
    view = pd.DataFrame({"rows": [50, 50, 3], "mean": [1.0, 2.0, 1.5]}, [*"abc"])
    assert next(_of_values(layout, view)).startswith("It is highest")
    view.loc["c", "mean"] = 9
    assert next(_of_values(layout, view)).startswith("Among groups of 10 rows or more, it is")


def test_names_and_cells_stay_text(tmp_path):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({name: rng.choice(ODD, 600) for name in ODD[1:]})
    frame[ODD[0]] = rng.normal(size=600) + sum(frame[name] == name for name in ODD[1:])
    tour = explore_table(frame, ODD[0])
    notebook, page, *_ = tour.save(tmp_path)
    assert set(zip(tour.findings["column"], tour.findings["value"], strict=True)) >= {
        (n, n) for n in ODD[1:]
    }

    class Tags(HTMLParser):
        def handle_starttag(self, tag, attributes):
            assert tag != "script"
            links = [link for name, link in attributes if name in ("src", "href")]
            assert all(link.startswith(("#", "data:image/png")) for link in links)

    Tags().feed(page.read_text())
    assert "&lt;script&gt;alert(1)" in page.read_text()
    for cell in nbformat.read(notebook, 4).cells[2:]:
        if cell.cell_type == "code":
            assert not any(
                isinstance(node, ast.Import) for node in ast.walk(ast.parse(cell.source))
            )
        else:
            assert not re.search(r"[$\[{<\\]", re.sub("</?code>", "", cell.source))


def test_save_replaces_its_own_files_and_nobody_elses(tour, orders, tmp_path):
    notebook, *_ = tour.save(tmp_path)
    tour.save(tmp_path)
    notebook.write_text(edited := notebook.read_text().replace("A first look", "My look"))
    with pytest.raises(LidsError, match="not as LiDS left it"):
        tour.save(tmp_path)
    assert notebook.read_text() == edited
    assert "My look" not in tour.save(tmp_path, overwrite=True)[0].read_text()

    orders[["region", "wait"]].to_json(
        source := tmp_path / "rows.json", orient="records", lines=True
    )
    with pytest.raises(LidsError, match="would replace the table"):
        explore_table(source, steps=1).save(tmp_path, overwrite=True)
    with pytest.raises(LidsError, match="Cannot write"):
        tour.save(source / "out")


def test_a_recorded_tour_is_beside_its_table_and_holds_no_rare_cell(graph_of):
    rng = np.random.default_rng(0)
    words = rng.choice(["zebra", "quokka", "yak"], 400)
    # The rare cells are the extreme ones, and their words are what stands out.
    team = np.array([*rng.choice(["red", "blue"], 392), *["okapi"] * 4, *["narwhal"] * 4])
    score = rng.normal(size=400) + 3 * (words == "zebra") + (team == "red") + 90 * (team == "okapi")
    notes = [f"{word} ticket{n}" for n, word in enumerate(words)]
    frame = pd.DataFrame({"note": notes, "team": team, "score": score})
    graph = graph_of({"games.csv": frame.to_csv(index=False)})
    tour = explore_table("games", "score", operators=["contains"], graph="lake")
    assert "zebra" in " ".join(tour.findings["text"])
    assert any(step.get("operator") == "contains" for step in tour.steps)
    assert tour.record("lake") == tour.record("lake")

    view = graph.view()
    assert not re.search("zebra|quokka|yak|ticket|okapi|narwhal", "".join(map(str, view.store)))
    table = find_table(view, "games")
    steps = queries.run(view, "explore/saved_steps", table=table.node)
    assert [row[1] for row in steps] == list(range(1, len(tour.steps) + 1))
    texts = [row[2] for row in queries.run(view, "explore/saved_findings", table=table.node)]
    assert texts == [re.sub("zebra|quokka|yak", "a certain word", t) for t in tour.findings["text"]]

    frame[:300].to_csv(table.path, index=False)
    with pytest.raises(LidsError, match="ingest it again"):
        explore_table("games", steps=2, graph="lake").record("lake")
    graph.ingest(table.path, jobs=0)
    assert queries.run(graph.view(), "explore/saved_steps", table=table.node).rows == steps.rows
    assert len(queries.run(graph.view(), "pages/outdated", table=table.node)) == 1
    with pytest.raises(LidsError, match="another version"):
        tour.record("lake")
