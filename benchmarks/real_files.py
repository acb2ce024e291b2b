"""How many published files give the tables that real_files.csv expects of them.

python benchmarks/real_files.py FOLDER

FOLDER holds the listed files, from their repositories on GitHub. A table is right if one of its
first three columns has the name, and it has one of the numbers of rows and of columns.
"""

import csv
import sys
from collections import Counter, defaultdict
from pathlib import Path

from lids import LidsError
from lids.tables.readers import open_tables


def read(path):
    """Return each table's names and number of rows, and what the user is told of the layout."""
    tables, told = [], []
    try:
        for table in open_tables(path, is_named=True):
            batches, names = list(table.batches()), {}
            told += [*table.warnings, *(note for batch in batches for note in batch.notes)]
            for name, cells in (pair for batch in batches for pair in batch.columns.items()):
                if not name.startswith("Unnamed") or any(str(c).strip() for c in cells.to_pylist()):
                    names[name] = None
            tables.append((list(names), sum(batch.rows for batch in batches)))
    except LidsError as error:
        told.append(str(error))
    return tables, [text for text in told if "encoding" not in text]


def is_right(table, answer):
    names, rows = table
    has_shape = str(rows) in answer["rows"].split() and str(len(names)) in answer["columns"].split()
    return has_shape and any(answer["name"] in name for name in names[:3])


if __name__ == "__main__":
    answers, verdicts = defaultdict(list), Counter()
    with Path(__file__).with_suffix(".csv").open(encoding="utf-8") as stream:
        for row in csv.DictReader(stream):
            answers[row["file"]].append(row)
    for file, expected in answers.items():
        tables, told = read(Path(sys.argv[1], file))
        if len(tables) == len(expected) and all(map(is_right, tables, expected)):
            verdicts["right"] += 1
        else:
            verdicts["wrong, with a message" if told else "wrong in silence"] += 1
            print(f"{file}: {'; '.join(told)}")
    print(dict(verdicts))
