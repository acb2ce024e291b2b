"""Score the recogniser of secret and personal columns against model-written labels.

python benchmarks/sensitive_columns.py CORPUS test          # or: development
python benchmarks/sensitive_columns.py CORPUS test --draw   # print the columns to label

A column is labelled by what its cells are: a password or key; or the name, user name, email
address, phone number, street address, birth date, national, card or account number, or IP address
of someone. Ages, towns, postcodes, a table's own ids and free text are not.
"""

import argparse
import csv
import random
import re
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

LABELS = Path(__file__).with_suffix(".csv")
PARTS = ("development", "test")
ROWS_READ, CELLS_SHOWN = 200, 3
MOST_OF_ONE_NAME = 12
# Fewer than one column in fifty is sensitive, so two wide nets enrich a uniform draw.
SUGGESTIVE_NAME = re.compile(
    r"name|nom|mail|phone|tel|addr|street|birth|dob|born|user|pass|card|ssn|\bip|author|account"
    r"|key|token|secret|contact|owner|player|person|login",
    re.IGNORECASE,
)
SUGGESTIVE_CELL = re.compile(r".*@|\+?(\d[ ().-]{0,2}){9,19}$|[A-Z][a-z]+,? [A-Z][a-z]+( \S+)?$")
STRATA = {"name": 190, "cells": 130, "any": 80}
NAME_LIST = re.compile(
    r"password|passwd|secret|token|api_?key|e-?mail|phone|ssn|card_?n|birth|dob|address|name",
    re.IGNORECASE,
)


def corpus_columns(corpus: Path, part: str) -> Iterator[tuple[Path, str, list[str]]]:
    """Read cells with the csv module, so that nothing that LiDS concludes is used."""
    seen = set()
    for path in sorted(path for path in corpus.rglob("*.csv") if path.is_file()):
        with path.open(encoding="utf-8-sig", errors="replace", newline="") as file:
            separator = max(",;\t", key=file.readline().count)
            file.seek(0)
            try:
                header, *rows = islice(csv.reader(file, delimiter=separator), ROWS_READ)
            except (csv.Error, ValueError):
                continue
        for place, name in enumerate(header):
            cells = list(dict.fromkeys(c for row in rows if (c := "".join(row[place : place + 1]))))
            # The same few tables recur in many repositories.
            if name.strip() and cells and (name.lower(), cells[0]) not in seen:
                seen.add((name.lower(), cells[0]))
                if PARTS[zlib.crc32(path.stem.lower().encode()) % 2] == part:
                    yield path, name.strip(), cells


def draw(corpus: Path, part: str) -> None:
    columns = list(corpus_columns(corpus, part))
    random.Random(0).shuffle(columns)
    room, taken = Counter(STRATA), Counter()
    for path, name, cells in columns:
        is_float = all(re.fullmatch(r"-?\d*\.\d+", cell) for cell in cells[:5])
        if SUGGESTIVE_NAME.search(name) and not is_float:
            stratum = "name"
        elif 2 * sum(bool(SUGGESTIVE_CELL.match(c)) for c in cells) > len(cells) and not is_float:
            stratum = "cells"
        else:
            stratum = "any"
        if room[stratum] and taken[name.lower()] < MOST_OF_ONE_NAME:
            room[stratum] -= 1
            taken[name.lower()] += 1
            print(path.relative_to(corpus), name, cells[:CELLS_SHOWN], sep="\t")


def score(corpus: Path, part: str) -> None:
    from lids.profiler.encoders import load_encoders
    from lids.profiler.meaning import with_roles
    from lids.profiler.profiling import profile_table
    from lids.tables.readers import open_tables

    labels = defaultdict(dict)
    with LABELS.open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file):
            if row["part"] == part:
                labels[corpus / row["repository"] / row["path"]][row["column"]] = row["label"]
    rows = []
    for path, labelled in labels.items():
        profile = with_roles(profile_table(open_tables(path)[0]), load_encoders())
        columns = {column.name: column for column in profile.columns}
        for name, label in labelled.items():
            found = name in columns and columns[name].sensitive_kind
            rows.append((bool(label), bool(found), bool(NAME_LIST.search(name))))
            if bool(found) != bool(label):
                print("missed" if label else "extra", path.name, name, label or found, sep=" | ")
    wanted = sum(row[0] for row in rows)
    print(f"{len(rows)} columns, {wanted} of them sensitive")
    for place, method in enumerate(("LiDS", "A list of names"), 1):
        found, right = sum(row[place] for row in rows), sum(row[0] & row[place] for row in rows)
        print(f"{method}: recall {right / wanted:.3f}, precision {right / found:.3f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpus", type=Path)
    parser.add_argument("part", choices=PARTS)
    parser.add_argument("--draw", action="store_true")
    options = parser.parse_args()
    (draw if options.draw else score)(options.corpus, options.part)
