"""What a visitor must be able to learn from the pages of a mixed lake."""

import re
from datetime import date, timedelta
from html import unescape
from urllib.parse import urlencode
from urllib.request import ProxyHandler, build_opener

import lids
from lids.server.pages.joins import find_joins
from lids.server.pages.naming import find_table
from lids.server.pages.reading import Reader
from tests.server.running import PEOPLE_PAGE, SHOP_PAGE, section, text_of

CALLS, STORES = "/table?id=lake/sales/calls.csv", "/table?id=lake/sales%252Fstores.xlsx/Sheet1"
ORDERS, CUSTOMERS = (f"/table?id=lake/shop.db/{name}" for name in ("orders", "customers"))
MODELS = "/notebook?id=lake/sales/model.ipynb"


def test_a_dataset_lists_its_tables_before_the_diagram(site):
    assert re.findall(r"<h2>(Tables|How the)", site.page(SHOP_PAGE)) == ["Tables", "How the"]


def test_joins_come_best_first_with_their_certainty_and_effect(site):
    joins = section(site.page(ORDERS), "Joins")
    declared = "customers declared key customer_id → customer_id adds no rows"
    assert re.search(rf"{declared}.* products inferred key, \d+% sure", joins)
    children = section(site.page(CUSTOMERS), "Joins")
    assert "orders declared key customer_id ← customer_id multiplies rows: about 5.0" in children


def test_quantities_that_overlap_are_no_join(site):
    joins = section(site.page(PEOPLE_PAGE), "Joins") + section(site.page(CALLS), "Joins")
    assert "guests.csv no known key" in joins
    assert not re.search(r"\b(age|duration)\b", joins)


def test_strangers_that_count_from_one_or_share_days_are_no_join(tmp_path):
    days = [date(2024, 1, 1) + timedelta(n) for n in range(60)]
    for file, header in (
        ("a/users", "user_id,seen"),
        ("a/visits", "user_id,x"),
        ("b/u", "user_id,y"),
    ):
        (path := tmp_path / "lake" / f"{file}.csv").parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"{header}\n" + "".join(f"{n},{day}\n" for n, day in enumerate(days, 1)))
    (graph := lids.KnowledgeGraph("lake")).ingest(tmp_path / "lake", jobs=0, progress=False)
    reader = Reader(graph.view())
    joins = find_joins(reader, find_table(reader, "users").iri)
    assert [join.there.table.name for join in joins] == ["visits.csv"]


def test_both_ends_of_a_key_name_the_other_dataset(site):
    assert "customers in shop.db confirmed key caller →" in section(site.page(CALLS), "Joins")
    assert "calls.csv in sales confirmed key" in section(site.page(CUSTOMERS), "Joins")
    assert "calls.csv in sales caller" in section(site.page(SHOP_PAGE), "Keys and")
    assert "customers in shop.db" in section(site.page("/dataset?id=lake/sales"), "Keys and")


def test_damaged_files_issues_and_personal_columns_are_named(site):
    front, sales, club = map(site.page, ("/", "/dataset?id=lake/sales", "/dataset?id=lake/club"))
    for page in (front, sales):
        assert re.search(r"broken\.parquet: it", section(page, "Files that could not be read"))
        assert re.search(r"calls\.csv \d (error|warning)", section(page, "Tables with issues"))
    for page in (front, club):
        assert "email (email address)" in section(page, "Tables with personal")
    assert "broken" not in text_of(club)


def test_advice_is_in_plain_words_and_spares_keys(site):
    advice = section(site.page(CALLS), "Recommended preparation")
    assert re.search(r"missing values .* cost", advice)
    assert not re.search(r"caller|unary|% sure", advice)


def test_a_sheet_has_its_workbook_and_narrow_ranges_their_digits(site):
    page = site.page(STORES)
    assert "<h1>stores.xlsx › Sheet1</h1>" in page
    assert "12,345.01 12,345.99 12,345.50" in section(page, "Columns")
    assert re.search(r"40\.71210\d* 40\.71234\d*", section(page, "Columns"))


def test_a_column_has_a_page(site):
    duration = site.page("/item?id=lake/sales/calls.csv/duration")
    assert "Histogram of duration" in duration
    assert "duration type · 1 row" in section(duration, "Issues")
    assert "duration" not in section(site.page("/column?id=lake/sales/calls.csv/cost"), "Issues")
    key = site.page("/column?id=lake/shop.db/orders/customer_id")
    assert "customers declared key" in section(key, "Keys and joins")
    assert "products" not in section(key, "Keys and joins")
    assert "orders → spend by revenue 1 column customer_id → buyer" in section(key, "Lineage")
    age = site.page("/column?id=lake/club/people.csv/age")
    assert "age by name and values club · guests.csv" in section(age, "Similar columns")


def test_lineage_leads_through_tables_that_are_only_in_code(site):
    page = site.page(ORDERS)
    for name in ("spend", "best"):
        page = site.page(unescape(re.search(rf'href="([^"]*)">{name}<', page)[1]))
    assert re.search(r"spend → best .* n → points .*orders → spend", section(page, "Lineage"))
    assert "Sheet1 → prices by model" in section(site.page(STORES), "Lineage")


def test_a_page_past_the_end_gives_the_number_of_pages(site):
    assert "this list has 1 page" in text_of(site.page(q="orders", kind="tables", page=9))
    assert "this list has 2 pages" in text_of(site.page(kind="columns", page=3))


def test_a_notebook_names_its_inputs_and_models_and_keeps_its_indentation(site):
    page = site.page(MODELS)
    models = "GradientBoostingRegressor", "RandomForestRegressor", "Ridge"
    assert re.findall(r'class="box (\w+)"[^>]*><title>Statement \d+: (.*?)</title>', page) == [
        ("read", "tips; comes with seaborn"),
        ("read", "stores.xlsx › Sheet1"),
        ("model", f"{', '.join(models)}; predicts price"),
        ("prepare", "TargetEncoder; owner"),
        ("model", "OLS; predicts price"),
        ("write", "prices.csv"),
    ]
    assert all(f">{name}</text>" in page for name in models)
    assert "<pre>    else:\n        stats.norm.fit" in page


def test_every_named_graph_has_a_page(site):
    graphs = site.rows("SELECT DISTINCT ?g { GRAPH ?g {} }")
    assert any("/@" in iri for (iri,) in graphs)
    for (iri,) in graphs:
        assert "<h1>" in site.page("/item", id=iri)


def test_long_lists_have_a_total_and_more_pages(site):
    graph = "lake/club/people.csv"
    first, second = (site.page("/item", id=graph, triples=1, list="contents", page=n) for n in "12")
    count = "SELECT (COUNT(*) AS ?n) { GRAPH <http://kglids.org/resource/%s> { ?s ?p ?o } }"
    ((total,),) = site.rows(count % graph)
    assert section(first, "The triples of this named graph").startswith(total)
    assert "Page 2 of 2" in section(second, "The triples of")
    assert (first + second).count("<tr><td") - 2 * first.partition('id="contents"')[0].count(
        "<tr><td"
    ) == int(total)
    column_class = site.page("/item", id="http://kglids.org/ontology/Column")
    assert re.match(r"\d+ Subject", section(column_class, "What points to it"))


def test_a_statement_leads_to_its_notebook(site):
    page = site.page("/item?id=lake/club/model.ipynb/s5")
    assert 'href="/item?id=lake/club/model.ipynb#s5">model.ipynb</a>' in page


def test_a_long_query_is_answered_however_it_is_sent(site):
    query = f"SELECT (COUNT(*) AS ?n) {{ VALUES ?x {{ {'<urn:é#> ' * 7000} }} }}"
    assert "7000" in section(site.client.post("/query", data={"query": query}).text, "1 row")
    assert site.client.post("/result.csv", data={"query": query}).text.split()[-1] == "7000"
    address = f"{site.endpoint}?{urlencode({'query': query})}"
    assert len(address) > 100_000
    with build_opener(ProxyHandler({})).open(address) as response:
        assert b'"7000"' in response.read()
