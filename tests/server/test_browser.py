import shutil

import pytest

from tests.server.running import HOSTILE, PEOPLE_PAGE, SHOP_PAGE

playwright = pytest.importorskip("playwright.sync_api", reason="pip install playwright")
CHROMIUM = next(
    filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None
)
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs a browser: apt-get install chromium")


@pytest.fixture(scope="module")
def browser():
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def page(browser, site):
    """A page that must run no dialog, break no policy and load nothing from elsewhere."""
    opened, troubles = browser.new_page(base_url=site.url), []
    opened.on("dialog", lambda dialog: troubles.append(dialog.message))
    opened.on("pageerror", troubles.append)
    opened.on("console", lambda message: troubles.append(message.text))
    opened.on("request", lambda sent: sent.url.startswith(site.url) or troubles.append(sent.url))
    yield opened
    opened.close()
    assert not [each for each in troubles if "status of 400" not in str(each)]


def test_the_keyboard_leads_from_a_search_to_a_table_and_its_queries(page):
    page.goto("/")
    page.keyboard.press("/")
    page.keyboard.type("people\n")
    page.wait_for_url("**/?q=people")
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")  # skips the header
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    playwright.expect(page.locator("h1")).to_have_text("people.csv")
    page.get_by_text("Show the SPARQL").press("Enter")
    page.get_by_role("link", name="Open in the editor").first.press("Enter")
    playwright.expect(page.locator("#result")).to_contain_text("people.csv")


def test_the_editor_runs_and_downloads(page):
    page.goto("/query")
    assert page.locator("#examples a").count() >= 10
    page.get_by_label("SPARQL").fill('SELECT ?name { ?c schema:name ?name FILTER(?name = "=1+1") }')
    page.keyboard.press("Control+Enter")
    playwright.expect(page.locator("#result td")).to_have_text("=1+1")
    page.get_by_label("SPARQL").fill('SELECT ("=2+2" AS ?edited) {}')
    with page.expect_download() as download:
        page.get_by_role("button", name="CSV").click()
    assert download.value.path().read_text("utf-8-sig").split() == ["edited", "'=2+2"]


def test_the_editor_numbers_its_lines_and_goes_to_a_mistake(page):
    page.goto("/query")
    page.get_by_label("SPARQL").fill("SELECT * {\n  ?s ?p ?r\n  FILTER(?r == 5)\n}")
    assert page.locator("#lines").inner_text().split() == ["1", "2", "3", "4"]
    page.keyboard.press("Control+Enter")
    playwright.expect(page.locator("#lines mark")).to_have_text("3")
    page.wait_for_load_state()
    page.keyboard.press("Backspace")  # the cursor is on the mistake
    page.keyboard.press("Control+Enter")
    playwright.expect(page.locator("#result")).to_be_visible()


def test_choosing_a_table_shows_its_neighbours_and_then_the_sql_of_a_join(page):
    page.goto(SHOP_PAGE)
    page.locator(".box", has_text="products").click()
    playwright.expect(page.locator(".box .name")).to_have_text(["orders", "products"])
    page.locator(".box", has_text="orders").press("Enter")
    playwright.expect(page.locator(".box.chosen .name")).to_have_text("orders")
    playwright.expect(page.locator(".box")).to_have_count(3)
    page.locator(".box.chosen").press("Enter")
    page.locator("#joins summary").first.click()
    playwright.expect(page.locator("#joins pre").first).to_contain_text('LEFT JOIN "customers"')
    page.get_by_label("The table to reach").fill("calls")
    page.keyboard.press("Enter")
    playwright.expect(page.locator("pre.sql")).to_contain_text('"calls"."caller"')


def test_declared_and_inferred_keys_differ_by_more_than_colour(page):
    page.goto(SHOP_PAGE)
    playwright.expect(page.locator(".arrow .declared")).to_have_css("stroke-dasharray", "none")
    playwright.expect(page.locator(".arrow .inferred")).not_to_have_css("stroke-dasharray", "none")


def test_no_page_overflows_a_narrow_window_or_runs_a_name(page):
    page.set_viewport_size({"width": 340, "height": 640})
    page.goto("/?q=img")
    page.get_by_role("link", name="<img src=x>").click()
    playwright.expect(page.locator("tbody th a").first).to_have_text(HOSTILE)
    notebook, query = (
        "/notebook?id=lake/club/model.ipynb",
        "/query?query=DESCRIBE+?s+{?s+a+kglids:Table}",
    )
    others = "/", "/?q=id", "/ontology", "/column?id=lake/club/people.csv/age"
    for address in (page.url, PEOPLE_PAGE, SHOP_PAGE, notebook, query, *others):
        page.goto(address)
        assert page.evaluate("document.documentElement.scrollWidth") <= 340, address
