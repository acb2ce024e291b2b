import csv
import io
import re
from html import unescape

import pytest
import rdflib

from lids import ontology
from lids.server.pages.wording import short_name
from tests.server.running import EMAIL, HOSTILE, KEY, PEOPLE_PAGE, SHOP_PAGE, section, text_of


@pytest.fixture(scope="module")
def crawled(site):
    """Every page that links lead to, but for those of single resources, which lead no further."""
    pages, waiting = {}, ["/"]
    while waiting:
        if (address := waiting.pop()) in pages:
            continue
        response = site.client.get(address)
        assert response.status_code == 200, address
        pages[address] = response.text
        if not address.startswith(("/item", "/query?")):
            links = map(unescape, re.findall(r'(?:href|src)="([^"#]+)', response.text))
            waiting += [
                link
                for link in links
                if not re.search(r"\.csv/c\d\d|^/query.*a\+(class|prop)", link)
            ]
    return pages


def test_every_link_leads_to_this_server_and_works(crawled):
    assert all(address.startswith("/") and not address.startswith("//") for address in crawled)
    kinds = {address.partition("?")[0] for address in crawled}
    assert kinds >= {
        "/",
        "/dataset",
        "/table",
        "/notebook",
        "/column",
        "/item",
        "/query",
        "/ontology",
    }


def test_planted_secrets_are_on_no_page(crawled, site):
    everything = "".join(crawled.values()) + site.ask("SELECT * { ?s ?p ?o }").text
    assert "API_KEY" in everything
    assert "Lisbon" in everything
    assert not re.search(rf"zq\.planted|{KEY[3:]}|member\d+@", everything)


def test_search_confirms_no_guess_at_a_rare_cell(site):
    assert "cells of email" in site.graph.search(EMAIL)["matches"][0]
    found, missed = (
        text_of(site.client.get("/", params={"q": guess}).text).replace(guess, "")
        for guess in (EMAIL, EMAIL.replace("zq", "qz"))
    )
    assert found == missed
    assert "people.csv" not in found


def test_names_and_cells_stay_text(crawled, site):
    pages = [*crawled.values()]
    pages += [
        site.client.get(path, params={name: f"</textarea>{HOSTILE}"}).text
        for path, name in [("/", "q"), ("/query", "query"), ("/table", "id")]
    ]
    assert sum(HOSTILE in unescape(page) for page in pages) >= 4
    for page in pages:
        assert not re.search(r"<script>|<img src=x|<b>odd|<i>", page)


@pytest.mark.parametrize(
    ("words", "kind", "expected"),
    [
        ("shop", "Datasets", "shop.db"),
        ("custmers", "Tables", "customers"),
        ("peo", "Tables", "people.csv"),
        ("product code", "Columns", "product_code"),
        ("oslo", "Columns", "often holds “Oslo”"),
        ("MODEL", "Notebooks", "model.ipynb"),
        ("muller", "Columns", "often holds “Müller”"),
        ("prodcts", "Columns", "product_code"),
        ("lattitude", "Columns", "latitude"),
        ("clients", "Tables", "“customers” for “clients”"),
        ("Random Forests", "Notebooks", "RandomForest"),
        ("regresor", "Notebooks", "Regressor"),
        ("sales", "Notebooks", "lake/sales/model.ipynb"),
        ("model", "Notebooks", "lake/club/model.ipynb"),
        ("#?", "Tables", "<img src=x>#?.csv"),
    ],
)
def test_search(site, words, kind, expected):
    assert expected in section(site.client.get("/", params={"q": words}).text, kind)


def test_a_table(crawled):
    page = crawled[PEOPLE_PAGE]
    assert "90 rows 5 columns" in text_of(page)
    assert "age int · quantity 11.1%" in section(page, "Columns")
    assert "Lisbon 33.3%" in section(page, "Columns")
    assert "Histogram of age" in page
    assert "guests.csv 5 of 5 columns alike" in section(page, "Similar tables")
    assert "guests.csv no known key; 100% of values" in section(page, "Joins")
    assert "model Fillna, StandardScaler" in section(page, "Notebooks that read it")
    assert "# The profiles of a table" in page
    wide = next(html for address, html in crawled.items() if "wide.csv&page=2" in address)
    assert "Columns 51 to 60" in text_of(wide)


def test_preparation_is_worked_out_unless_it_was_saved(crawled):
    fresh = section(crawled[PEOPLE_PAGE], "Recommended preparation")
    assert re.search(r"missing values .* age .*Scale ", fresh)
    saved = section(crawled[PEOPLE_PAGE.replace("people", "guests")], "Recommended preparation")
    assert re.search(r"missing values .* age ", saved)
    assert "Scale " not in saved


def test_a_saved_exploration(crawled, site):
    stored = site.graph.query(
        "SELECT ?text { ?step pipeline:hasCaption|pipeline:hasFindingText ?text }"
    )
    shown = section(crawled[PEOPLE_PAGE], "Saved explorations")
    assert len(stored) >= 2
    assert all(text in shown for text in stored["text"])


def test_a_database(crawled):
    page = crawled[SHOP_PAGE]
    assert sorted(re.findall(r'class="edge (\w+)"[^>]*marker-end', page)) == [
        "confirmed",
        "declared",
        "inferred",
    ]
    keys = section(page, "Keys and their evidence")
    assert "orders customer_id customers customer_id Declared in the schema" in keys
    assert re.search(r"products product_code Inferred.{20,60}[01]\.\d\d 100% of filled rows", keys)
    assert "40 distinct values in 40 rows" in keys


def test_a_notebook(crawled):
    page = next(html for address, html in crawled.items() if re.match(r"/notebook.*club", address))
    assert re.findall(r"<title>Statement \d+: (.*?)</title>", page) == [
        "people.csv",
        "Fillna; age",
        "RandomForestClassifier; predicts won; with StandardScaler",
    ]
    assert page.count("marker-end") == 2


def test_the_reference_has_every_term(crawled):
    source = rdflib.Graph().parse(ontology.SOURCE)
    terms = {str(s) for s in source.subjects(rdflib.RDFS.domain)}
    terms |= {str(s) for s in source.subjects(rdflib.RDF.type, rdflib.OWL.Class) if ":" in s}
    assert len(terms) > 100
    assert {short_name(term) for term in terms} <= set(
        re.findall(r'id="(.*?)"', crawled["/ontology"])
    )


def test_a_download_for_spreadsheets_holds_no_formula(site):
    query = 'SELECT * { VALUES ?x { "=1+1" " @a" "-2" -2 "é" "=a"^^xsd:integer <urn:x> } }'
    response = site.client.get("/result.csv", params={"query": query})
    cells = [cell for (cell,) in csv.reader(io.StringIO(response.content.decode("utf-8-sig")))]
    assert cells == ["x", "'=1+1", "' @a", "'-2", "-2", "é", "'=a", "urn:x"]
    assert "attachment" in response.headers["content-disposition"]
    assert "\r\n=1+1\r\n" in site.ask(query, "text/csv").text, "the standard's CSV is not altered"


def test_the_editor_says_when_it_shows_a_part(site):
    page = site.client.get("/query", params={"query": "SELECT * { ?s ?p ?o }"}).text
    assert "The first 500 rows" in text_of(page)


@pytest.mark.parametrize(
    ("address", "status"),
    [
        ("/table", 404),
        ("/table?id=lake/club", 404),
        ("/notebook?id=a%3E%20%7D", 404),
        ("/item?id=%00%ff", 404),
        (f"{PEOPLE_PAGE}&page=2", 404),
        (f"{PEOPLE_PAGE}&page=0", 400),
        ("/?kind=tables&page=%C2%B2", 400),
        ("/?kind=tables&page=999999&q=%00", 200),
        ("/query?query=SELEC", 400),
        ("/result.exe?query=ASK{}", 404),
    ],
)
def test_a_wrong_address_gets_a_page_that_says_so(site, address, status):
    response = site.client.get(address)
    assert (response.status_code, "<h1>" in response.text) == (status, True)
