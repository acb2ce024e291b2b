"""Cells for a CSV file that someone may open in a spreadsheet."""

import json
import re
from typing import Any

FORMULA = re.compile(r"^(\s*[=+\-@]|[\t\r])")


def for_spreadsheet(cell: Any) -> Any:
    """Put an apostrophe before a text that would be run as a formula. Numbers stay numbers."""
    if isinstance(cell, list):
        return json.dumps(cell, ensure_ascii=False)
    return f"'{cell}" if isinstance(cell, str) and FORMULA.match(cell) else cell
