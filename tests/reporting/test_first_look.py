import html
import re
import shlex
import sqlite3
import stat

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import lids
from lids.cli import lids as command
from lids.quality.table import CheckedTable
from lids.reporting import checking, exploring

HOSTILE = '<script>alert("x")</script>'


def customers(size=60):
    numbers = range(1, size + 1)
    return pd.DataFrame(
        {
            "customer_id": [f"C{n:04}" for n in numbers],
            "email": [f"person{n % 6}@example.org" for n in numbers],
            "birth_date": [f"1971-03-{n % 5 + 11}" for n in numbers],
            "plan": ["basic", "gold"] * (size // 2),
        }
    )


def orders(size=300):
    rng = np.random.default_rng(0)
    owners = rng.integers(1, 61, size)
    frame = pd.DataFrame({"order_id": range(size), "customer_id": [f"C{n:04}" for n in owners]})
    frame["amount"] = (60 + 30 * (owners % 2 == 0) + rng.normal(0, 12, size)).round(2)
    frame.loc[7, "amount"] = -999
    return frame


@pytest.fixture
def shop(lake, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    tables = {"customers.csv": customers(), "orders.csv": orders()}
    return lake({name: frame.to_csv(index=False) for name, frame in tables.items()}, "shop")


def text_of(page, section):
    part = re.search(rf'(?s)<section[^>]* id="{section}".*?</section>', page)[0]
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", part)).split())


def commands_of(page):
    return [html.unescape(each) for each in re.findall(r'(?s)<pre class="sql">(.*?)</pre>', page)]


def run(*arguments):
    return CliRunner().invoke(command, list(map(str, arguments)), standalone_mode=False)


def test_the_page_tells_the_first_day_and_its_commands_run(shop):
    done = run("report", shop, "--jobs", 0, "--focus", "orders::amount")
    assert done.return_value == 0, done.exception
    assert "2 tables, 1 foreign key" in done.output
    page = (shop.parent / "shop-report.html").read_text()
    assert "orders 300 rows 3 columns" in text_of(page, "tables")
    assert "orders customer_id → customers customer_id" in text_of(page, "keys")
    assert re.search(r"orders.amount placeholder.*row 7 -999", text_of(page, "problems"))
    assert re.search(r"orders : amount .* customers.plan", text_of(page, "findings"))
    assert "data:image/png" in page
    assert not re.findall(r'(?:src|href)="(?!#|data:)|url\((?!#)|@import|<script', page)
    assert set(re.findall(r'href="#([^"]*)', page)) <= set(re.findall(r' id="([^"]*)', page))
    assert str(shop.parent) not in page
    assert "example.org" not in page
    assert "1971" not in text_of(page, "tables")
    assert lids.KnowledgeGraph("shop").query("SELECT * { ?t data:hasRule ?r }").empty
    steps = [shlex.split(each)[1:] for each in commands_of(page)]
    assert {"check", "sind", "explore", "prepare", "serve"} == {step[0] for step in steps}
    for step in steps:
        if step[0] in ("check", "sind"):
            assert run(*step).exception is None
        else:
            command.commands[step[0]].make_context(step[0], step[1:])


def test_a_frame_keeps_its_text_as_text_and_its_personal_cells_to_itself():
    frame = customers().assign(plan=[HOSTILE, "gold"] * 30, **{HOSTILE: [1.5, 9, 2, 8.5] * 15})
    report = lids.report(frame, focus=HOSTILE)
    page = report.to_html()
    assert "<script" not in page
    assert HOSTILE in text_of(page, "tables")
    assert HOSTILE in text_of(page, "findings")
    assert "example.org" not in page
    assert "1971" not in text_of(page, "tables")
    assert commands_of(page)[-1] == f"lids.explore_table(frame, focus={HOSTILE!r})"
    framed = re.fullmatch(
        r'(?s)<iframe sandbox [^<>]* srcdoc="([^"<]*)"></iframe>', report._repr_html_()
    )
    assert html.unescape(framed[1]).endswith(page.partition("<head>")[2])


def test_a_label_in_the_graph_holds_for_the_page(shop, graph_of):
    graph = graph_of({"plans.csv": customers()[["plan"]].to_csv(index=False)})
    assert "gold" in text_of(lids.report("lake").to_html(), "tables")
    graph.label_column("plans", "plan", "personal")
    assert "gold" not in text_of(lids.report("lake").to_html(), "tables")
    assert "gold" not in text_of(lids.report("plans", graph="lake").to_html(), "tables")


def test_tables_that_cannot_be_read_are_named_and_the_rest_is_shown(shop, monkeypatch):
    (shop / "broken.parquet").write_bytes(b"PAR1 not quite")
    read = CheckedTable.from_open

    def fail_on_customers(opened, name=None):
        if name == "customers":
            raise lids.LidsError(f"Cannot read {opened.table.path}: the drive went away.")
        return read(opened, name)

    monkeypatch.setattr(CheckedTable, "from_open", fail_on_customers)
    monkeypatch.setattr(exploring, "MOST_TABLES", 0)
    assert run("report", shop, "--jobs", 0, "--out", "out/page.html").return_value == 3
    page = (shop.parent / "out/page.html").read_text()
    assert "customers.csv: the drive went away" in text_of(page, "tables")
    assert "shop/broken.parquet " in text_of(page, "tables")
    assert "-999" in text_of(page, "problems")
    assert str(shop) not in page


def test_a_graph_whose_sources_have_gone_still_shows_its_tables_and_keys(shop):
    lids.get_foreign_keys(shop, jobs=0)
    shop.rename(shop.with_name("elsewhere"))
    with pytest.warns(lids.LidsWarning):
        report = lids.report("shop")
    assert "→ customers" in text_of(report.to_html(), "keys")
    assert "No table could be checked" in text_of(report.to_html(), "problems")
    assert set(report.unread) == {"orders", "customers"}


def test_what_is_left_out_is_said_with_the_way_to_get_it(tmp_path, monkeypatch):
    with sqlite3.connect(path := tmp_path / "my shop.sqlite") as connection:
        orders().to_sql("orders", connection, index=False)
        customers().to_sql("customers", connection, index=False)
    connection.close()
    monkeypatch.setattr(checking, "MOST_CELLS", 35_000)
    monkeypatch.setattr("lids.api.report.MOST_COLUMNS_FOR_KEYS", 3)
    monkeypatch.setattr(exploring, "MOST_TABLES", 0)
    page = lids.report(path, jobs=0).to_html()
    assert "no keys were sought" in text_of(page, "keys")
    assert "Not checked, to stay quick: customers." in text_of(page, "problems")
    assert "Not explored, to stay quick: orders and customers." in text_of(page, "findings")
    assert "lids report 'my shop' --everything" in html.unescape(page)
    assert "to stay quick" not in lids.report("my shop", everything=True).to_html().lower()


@pytest.mark.parametrize("text", ["a,b\n", "a,b\n1,\n", "a\n" + "same\n" * 40])
@pytest.mark.filterwarnings("error")
def test_a_table_with_next_to_nothing_in_it_gets_a_page(lake, text):
    assert "0 findings" in lids.report(lake({"t.csv": text}) / "t.csv").summary


def test_saving_replaces_only_a_page_and_is_as_private_as_the_source(lake, tmp_path, monkeypatch):
    monkeypatch.chdir(folder := lake({"t.csv": "a,b\n1,2\n", "notes.txt": "mine"}))
    (folder / "t.csv").chmod(0o600)
    report = lids.report("t.csv")
    assert report.save() == report.save(".")
    out = folder / "t-report.html"
    assert stat.S_IMODE(out.stat().st_mode) == 0o600
    assert lids.KnowledgeGraph("g").ingest(folder, jobs=0).tables == 1
    out.write_text("edited")
    for path in (None, "t.csv", "notes.txt"):
        with pytest.raises(lids.LidsError, match="is there already"):
            report.save(path)
    assert out.read_text() == "edited"
    with pytest.raises(lids.LidsError, match="no column 'c'"):
        lids.report("t.csv", focus="c")
