"""Compare the shape of each CSV file in a folder of repositories with the one that pandas gives.

python benchmarks/corpus_shapes.py FOLDER [--half development|held-out] [--cache FILE]
"""

import argparse
import json
import time
import warnings
import zlib
from collections import Counter
from pathlib import Path

import pandas as pd
import pyarrow.compute as pc

from lids import LidsError
from lids.tables.readers import open_tables, wrap_library_errors

HALVES = ("development", "held-out")


def pandas_shape(path, separator=","):
    """Return None where pandas complains."""
    with warnings.catch_warnings(action="error"):
        try:
            return list(pd.read_csv(path, sep=separator, dtype=str).shape)
        except (ValueError, Warning):
            return None


def lids_shape(path):
    """Return the shape, and what the user is told."""
    try:
        tables = open_tables(path)
        table = next(t for t in tables if not t.is_secondary)
        rows, notes, names = 0, Counter(), dict.fromkeys(table.columns)
        with wrap_library_errors():
            for batch in table.batches():
                rows, notes = rows + batch.rows, notes + batch.notes
                extra = {n: c for n, c in batch.columns.items() if n not in names}
                names |= {n: None for n, c in extra.items() if pc.any(pc.not_equal(c, "")).as_py()}
    except LidsError as error:
        return None, [str(error)], ","
    told = [*table.warnings, *(f"{note}: {count}" for note, count in notes.items())]
    told = [text for text in told if "encoding" not in text and "share a name" not in text]
    return [rows, len(names)], told, table.separator or ","


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("folder", type=Path)
    parser.add_argument("--half", choices=HALVES, default=HALVES[0])
    parser.add_argument("--cache", type=Path, help="keeps pandas' shapes")
    options = parser.parse_args()
    known = (
        json.loads(options.cache.read_text()) if options.cache and options.cache.exists() else {}
    )
    counts, seconds = Counter(), 0.0
    for repository in sorted(options.folder.iterdir()):
        if HALVES[zlib.crc32(repository.name.encode()) % 2] != options.half:
            continue
        for path in sorted(p for p in repository.rglob("*.csv") if p.is_file()):
            if str(path) not in known:
                known[str(path)] = pandas_shape(path)
            if known[str(path)] is None:
                continue
            started = time.process_time()
            shape, told, separator = lids_shape(path)
            seconds += time.process_time() - started
            if shape == known[str(path)]:
                verdict = "same"
            elif separator in "\t;|" and shape == pandas_shape(path, separator):
                verdict = "same, once pandas is given the separator"
            else:
                verdict = "reason stated" if told else "silent"
            counts[verdict] += 1
            if not verdict.startswith("same"):
                print(f"{verdict}\t{path}\t{known[str(path)]}\t{shape}\t{'; '.join(told)}")
    if options.cache:
        options.cache.write_text(json.dumps(known))
    print(f"{counts.total():,} files in {seconds:.1f} CPU seconds: {dict(counts)}")


if __name__ == "__main__":
    main()
