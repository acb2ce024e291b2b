"""How many files of the Pollock sample load as their published clean tables.

python benchmarks/formats.py ../shared/data/formats/pollock-sample
"""

import csv
import io
import sys
from pathlib import Path

from lids import LidsError
from lids.profiler.profiling import profile_table
from lids.tables.encoding import decode
from lids.tables.readers import open_tables


def body(rows):
    """Trim the cells, and drop blank rows and the blank cells that end a row."""
    joined = ("\0".join(cell.strip() for cell in row).rstrip("\0") for row in rows)
    return [row for row in joined if row]


def compare(path):
    """Return whether the rows are right, and what the user is told."""
    clean = decode((path.parents[1] / "clean" / path.name).read_bytes())
    expected = body(csv.reader(io.StringIO(clean, newline="")))
    try:
        (table,) = open_tables(path)
    except LidsError as error:
        return not expected, str(error)
    columns = [batch.columns.values() for batch in table.batches()]
    found = body(
        row for each in columns for row in zip(*(c.to_pylist() for c in each), strict=True)
    )
    # The clean file starts with a header, except where the original has none and none was made up.
    has_header = table.columns[0] != "column_1" or expected[0].startswith("col_0")
    return found == expected[has_header:], "; ".join(profile_table(table).warnings)


if __name__ == "__main__":
    results = {path.name: compare(path) for path in sorted(Path(sys.argv[1], "csv").iterdir())}
    for name, (is_right, message) in results.items():
        if not is_right:
            print(f"{name}: differs; {message}")
    print(f"{sum(is_right for is_right, _ in results.values())} of {len(results)} right")
