"""Score the seven column types against model-written labels of corpus columns.

python benchmarks/column_types.py CORPUS                    # score column_types.csv
python benchmarks/column_types.py CORPUS --draw TABLES.txt  # print columns to label
"""

import argparse
import csv
import random
from collections import Counter, defaultdict
from pathlib import Path

from lids.profiler.encoders import load_encoders
from lids.profiler.encoders.entities import LABELS_OF_KIND
from lids.profiler.meaning import with_roles
from lids.profiler.profiling import profile_table
from lids.tables.readers import open_tables
from lids.training.columns import header_key, is_held_out

LABELS = Path(__file__).with_suffix(".csv")
ROWS_SHOWN, VALUES_SHOWN = 2000, 5


def draw(corpus: Path, tables: Path, seed: int = 0) -> None:
    """Print, per held-out table, a random column and a random one with more than digits in it.

    The second keeps the rarer types from being drowned by numbers. Cells are read with the csv
    module, so nothing that LiDS concludes is shown.
    """
    rng = random.Random(seed)
    for path in map(Path, tables.read_text("utf-8").splitlines()):
        table = open_tables(path)[0]
        if not is_held_out(header_key(table.columns)):
            continue
        with path.open(encoding="utf-8-sig", errors="replace", newline="") as file:
            reader = csv.DictReader(file, delimiter=(table.separator or ",")[0])
            rows = [row for _, row in zip(range(ROWS_SHOWN), reader, strict=False)]
        values = {
            name: cells
            for name in table.columns
            if (cells := sorted({(row.get(name) or "").strip() for row in rows} - {""}))
        }
        wordy = [n for n, cells in values.items() if any(c.strip("-.0123456789") for c in cells)]
        for name in dict.fromkeys(rng.choice(names) for names in (list(values), wordy) if names):
            shown = rng.sample(values[name], min(VALUES_SHOWN, len(values[name])))
            print(path.relative_to(corpus), name, len(values[name]), shown, sep="\t")


def score(corpus: Path) -> None:
    by_path = defaultdict(dict)
    with LABELS.open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file):
            label = "named_entity" if row["label"] in LABELS_OF_KIND else row["label"]
            by_path[row["path"]][row["column"]] = label
    right, total = Counter(), Counter()
    for path, labels in by_path.items():
        profile = with_roles(profile_table(open_tables(corpus / path)[0]), load_encoders())
        found = {column.name: column.type for column in profile.columns}
        for name, label in labels.items():
            total[label] += 1
            right[label] += found.get(name) == label
            if found.get(name) != label:
                print(f"{path} {name!r}: {found.get(name)}, labelled {label}")
    for label, count in total.most_common():
        print(f"{label:22} {right[label]:3} of {count:3}")
    print(f"{'all':22} {right.total():3} of {total.total():3}: {right.total() / total.total():.1%}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpus", type=Path, help="folder of repositories, named OWNER+NAME")
    parser.add_argument("--draw", type=Path, help="tables.txt from scripts/gather_open_data.py")
    arguments = parser.parse_args()
    if arguments.draw:
        draw(arguments.corpus, arguments.draw)
    else:
        score(arguments.corpus)
