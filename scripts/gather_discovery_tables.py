"""Copy the first rows of the corpus's tables that the shipped rankers learn from.

    python scripts/gather_discovery_tables.py CORPUS DATA OUT
    lids ingest OUT --name corpus
    lids train corpus --model discovery --out lids/models

DATA holds the scoring sets. A table that has most of its header from one of them is left out.
"""

import io
import random
import re
import sys
import tarfile
from pathlib import Path

import pandas as pd
from corpus_tables import choose_tables

from lids.training.columns import header_words
from lids.training.discovery.sources import FEWEST_ROWS, ROWS_READ, is_same_header

TABLES, WIDEST = 480, 16
# Most of the corpus is numbers alone, which would teach nothing about words.
SHARE_WITHOUT_TEXT = 0.15


def archived_headers(data):
    """`choose_tables` does not look into archives."""
    for archive in [*data.glob("discovery/*/*.tar.*"), *data.glob("keys/spider/*.tar.*")]:
        with tarfile.open(archive) as files:
            for member in files:
                if member.isfile() and member.name.endswith(".csv"):
                    line = io.TextIOWrapper(files.extractfile(member), errors="replace").readline()
                    yield header_words(re.split("[,;\t]", line))


def main(corpus, data, out):
    draw, paths = random.Random(0), choose_tables(corpus, data, set())
    taken, count = [names for names in set(archived_headers(data)) if len(names) >= 3], 0
    for path in draw.sample(paths, len(paths)):
        try:
            table = pd.read_csv(path, nrows=ROWS_READ, dtype=str)
        except ValueError:
            continue
        names = header_words(table.columns)
        if len(table) < FEWEST_ROWS or len(names) < 4 or sum(map(str.isdigit, names)) > 1:
            continue
        has_text = [cells.head(20).str.contains("[A-Za-z]{3}").any() for _, cells in table.items()]
        if not any(has_text) and draw.random() > SHARE_WITHOUT_TEXT:
            continue
        if any(is_same_header(names, other) for other in taken):
            continue
        taken.append(names)
        kept = sorted(range(table.shape[1]), key=lambda at: draw.random() - has_text[at] / 2)
        (copy := out / path.relative_to(corpus)).parent.mkdir(parents=True, exist_ok=True)
        table.iloc[:, sorted(kept[:WIDEST])].to_csv(copy.with_suffix(".csv"), index=False)
        if (count := count + 1) == TABLES:
            break
    print(f"{count} tables")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
