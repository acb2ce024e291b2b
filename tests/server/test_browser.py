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
    assert not troubles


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
    page.get_by_role("link", name="Open in the editor").nth(2).press("Enter")
    playwright.expect(page.locator("#result")).to_contain_text("person_id")


def test_the_editor_runs_and_downloads(page):
    page.goto("/query")
    assert page.locator("#examples a").count() >= 10
    page.get_by_label("SPARQL").fill('SELECT ?name { ?c schema:name ?name FILTER(?name = "=1+1") }')
    page.keyboard.press("Control+Enter")
    playwright.expect(page.locator("#result td")).to_have_text("=1+1")
    with page.expect_download() as download:
        page.get_by_role("link", name="CSV").click()
    assert download.value.path().read_text("utf-8-sig").split() == ["name", "'=1+1"]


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
    for address in (page.url, "/", "/?q=id", PEOPLE_PAGE, SHOP_PAGE, notebook, query, "/ontology"):
        page.goto(address)
        assert page.evaluate("document.documentElement.scrollWidth") <= 340, address
