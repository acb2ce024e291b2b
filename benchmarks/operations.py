"""Score the operations that the abstractor finds against model-made labels, and time it.

python benchmarks/operations.py CORPUS            # precision, recall and F1
python benchmarks/operations.py CORPUS --draw     # list the notebooks that the seed picks
python benchmarks/operations.py CORPUS --speed    # CPU time and failures over every notebook

CORPUS holds one folder per repository, named OWNER+NAME.
"""

import argparse
import csv
import random
import re
import time
from collections import Counter, defaultdict
from pathlib import Path

from lids.errors import UnreadableFileError
from lids.ingest.abstractor import abstract
from lids.ingest.abstractor.cells import read_cells

LABELS = Path(__file__).with_name("operations_labels.csv")
LABELLED = ("cleaning", "scaling", "unary")  # the families that the labels cover
SEED = 0
SAMPLE_SIZE = 50
READS = re.compile(r"read_(csv|table|excel|parquet|json)\(")
PREPARES = re.compile(
    r"fillna|[fb]fill|Imputer|interpolate|(Standard|MinMax|Robust)Scaler|\blog(1p|2|10)?\(|sqrt"
)

Triple = tuple[str, str, str]  # notebook, the table's file name, operation


def notebooks(corpus: Path) -> list[Path]:
    return sorted(path for path in corpus.rglob("*.ipynb") if path.is_file())


def draw(corpus: Path) -> list[Path]:
    """Pick notebooks that read a table and mention a preparation step, by their text alone."""
    paths = [path for path in notebooks(corpus) if ".ipynb_checkpoints" not in path.parts]
    random.Random(SEED).shuffle(paths)
    chosen = []
    for path in paths:
        try:
            code = "\n".join(read_cells(path.read_bytes(), path.suffix)[1].values())
        except UnreadableFileError:
            continue
        if READS.search(code) and PREPARES.search(code):
            chosen.append(path)
        if len(chosen) == SAMPLE_SIZE:
            break
    return chosen


def find(corpus: Path, notebook: str) -> dict[Triple, set[str]]:
    """Return each triple in a notebook, with the columns that the code names for it."""
    result = abstract((corpus / notebook).read_bytes(), ".ipynb")
    found = defaultdict(set)
    for statement in result.statements:
        for operation in (each for each in statement.operations if each.family in LABELLED):
            file = re.split(r"[/\\]", result.inputs[operation.columns.input].path)[-1]
            found[notebook, file, operation.name].update(operation.columns.names or ())
    return found


def show(title: str, expected: set, found: set) -> None:
    right = len(expected & found)
    print(
        f"{title}: {len(expected)} labelled, {len(found)} found, {right} right; "
        f"precision {right / len(found):.3f}, recall {right / len(expected):.3f}, "
        f"F1 {2 * right / (len(expected) + len(found)):.3f}"
    )
    for sign, wrong in (("missed", expected - found), ("extra", found - expected)):
        for item in sorted(wrong):
            print(f"  {sign}", *item, sep=" | ")


def score(corpus: Path) -> None:
    with LABELS.open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    expected = {
        (row["notebook"], row["table"], row["operation"]): row["columns"]
        for row in rows
        if row["operation"]
    }
    found = {}
    for notebook in sorted({row["notebook"] for row in rows}):
        found |= find(corpus, notebook)
    show("Operations", set(expected), set(found))
    named = {triple: columns.split("|") for triple, columns in expected.items() if columns}
    show(
        "Named columns",
        {(*triple, column) for triple, columns in named.items() for column in columns},
        {(*triple, column) for triple in named for column in found.get(triple, ())},
    )


def speed(corpus: Path) -> None:
    counts: Counter[str] = Counter()
    seconds = []
    for path in notebooks(corpus):
        content, start = path.read_bytes(), time.process_time()
        try:
            result = abstract(content, ".ipynb")
        except UnreadableFileError as error:
            counts[f"failed: {str(error).partition(' (')[0]}"] += 1
        else:
            counts["statements"] += len(result.statements)
            calls = (call for each in result.statements for call in each.calls)
            texts = {
                "paths": [each.path for each in result.inputs],
                "columns": [name for each in result.statements for _, name in each.columns],
                "parameters": [value for call in calls for _, value in call.parameters if value],
            }
            for kind, some in texts.items():
                counts[kind] += len(some)
                counts[f"{kind} that are masked"] += sum("***" in text for text in some)
            counts["notebooks with a cell that does not parse"] += bool(result.unparsed_cells)
            counts["notebooks in another language"] += result.language != "python"
        seconds.append(time.process_time() - start)
    mean = sum(seconds) / len(seconds)
    print(f"{len(seconds)} notebooks: mean {mean * 1000:.1f} ms of CPU, most {max(seconds):.2f} s")
    for name, count in sorted(counts.items()):
        print(f"{count:9} {name}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--draw", action="store_true")
    parser.add_argument("--speed", action="store_true")
    options = parser.parse_args()
    if options.draw:
        print(*(path.relative_to(options.corpus) for path in draw(options.corpus)), sep="\n")
    else:
        (speed if options.speed else score)(options.corpus)
