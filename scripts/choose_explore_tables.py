"""Copy the tables that the shipped explorer learns from, with notebooks that read them.

python scripts/choose_explore_tables.py CORPUS SCORING FOLDER
lids ingest FOLDER --name tours && lids train tours --model explore --out lids/models
"""

import argparse
import random
import re
import shutil
from collections import Counter
from pathlib import Path

from corpus_tables import choose_tables

from lids.training.columns import header_words

TABLES, TABLES_A_REPOSITORY, NOTEBOOKS_A_TABLE = 700, 50, 5
LARGEST_FILE = 3_000_000
# The benchmarks' tables are of flights, packets and incidents, so none of those sorts is learnt.
SCORING_SUBJECTS = re.compile(
    r"flight|airline|carrier|packet|protocol|\bip\b|_ip\b|incident|opened_at", re.IGNORECASE
)


def header(path: Path) -> list[str] | None:
    """Return the column names, if the table is of a size and kind that one would explore."""
    lines = path.read_text("utf-8", errors="replace").splitlines()
    names = re.split("[,;\t]", lines[0])
    is_named = sum(bool(re.search(r"[^\W\d_]{2}", name)) for name in names) > 0.7 * len(names)
    is_fit = len(lines) > 40 and 4 <= len(names) <= 90 and "\ufffd" not in lines[0]
    return names if is_named and is_fit and not SCORING_SUBJECTS.search(lines[0]) else None


def readers(table: Path, repository: Path) -> list[Path]:
    """Return notebooks near a table that mention it."""
    near = table.parent if table.parent == repository else table.parent.parent
    notebooks = (path for path in sorted(near.rglob("*.ipynb"))[:200] if path.is_file())
    found = [path for path in notebooks if table.name.encode() in path.read_bytes()]
    return found[:NOTEBOOKS_A_TABLE]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="folder of repositories, named OWNER+NAME")
    parser.add_argument("scoring", type=Path, help="folder of tables that must not be learnt")
    parser.add_argument("out", type=Path)
    arguments = parser.parse_args()
    corpus = arguments.corpus
    tables = choose_tables(corpus, arguments.scoring, set())
    random.Random(0).shuffle(tables)
    taken: list[frozenset[str]] = []
    uses: Counter[Path] = Counter()
    for table in tables:
        repository = corpus / table.relative_to(corpus).parts[0]
        if uses[repository] == TABLES_A_REPOSITORY or table.stat().st_size > LARGEST_FILE:
            continue
        names = header_words(header(table) or ())
        # Variants of one table would fall on both sides of the split.
        if not names or any(
            2 * len(names & other) > min(len(names), len(other)) for other in taken
        ):
            continue
        if not (notebooks := readers(table, repository)):
            continue
        for path in (table, *notebooks):
            copy = arguments.out / path.relative_to(corpus)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, copy)
        taken.append(names)
        uses[repository] += 1
        if len(taken) == TABLES:
            break
    print(f"{len(taken)} tables from {len(uses)} repositories")


if __name__ == "__main__":
    main()
