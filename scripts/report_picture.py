"""Make the README's picture from the report that `make demo` writes. It needs Chromium.

python scripts/report_picture.py .demo/report.html docs/images/report.png
"""

import io
import shutil
import sys
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright

WIDTH = 1000  # of each of the two halves, in pixels
COLOURS = 256  # which keeps the file small
# The page is long, so the picture has it in two columns, and only the start of each list.
SIDE_BY_SIDE = """
main { max-width: none; columns: 2; column-gap: 20px; padding: 20px }
.stack { display: block }
.stack > section { margin-bottom: 14px; break-inside: avoid }
#keys { break-before: column }
#next, #keys > :is(.entries, details), #problems > details, #findings > .empty,
.issue:nth-of-type(n + 5), figure:nth-child(n + 5) { display: none }
"""


def main(page: Path, out: Path) -> None:
    with sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
        tab = browser.new_page(viewport={"width": 2 * WIDTH, "height": 600})
        tab.goto(page.resolve().as_uri())
        tab.add_style_tag(content=SIDE_BY_SIDE)
        picture = Image.open(io.BytesIO(tab.screenshot(full_page=True)))
    picture.quantize(COLOURS, Image.Quantize.MAXCOVERAGE).save(out, optimize=True)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
