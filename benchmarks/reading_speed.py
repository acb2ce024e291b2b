"""CPU seconds to find a file's table and read its cells as text, on files of several kinds.

python benchmarks/reading_speed.py FOLDER

It writes the files into FOLDER if they are not there, so that two releases can read the same ones.
"""

import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

import lids

# An editable install would lend release 0.1 the newer package, so an ImportError is no test.
if Path(lids.__file__).with_name("tables").is_dir():
    from lids.tables.readers import open_tables
else:
    from lids.ingest.readers import open_tables

ROWS, REPEATS = 500_000, 3


def write_files(folder):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(ROWS, 4)).round(4), columns=list("abcd"))
    frame = frame.assign(id=range(ROWS), town=rng.choice(["Rome", "Oslo", "Lima"], ROWS))

    def with_text(*texts):
        return frame.assign(text=rng.choice(texts, ROWS))

    folder.mkdir(parents=True)
    frame.to_csv(folder / "plain.csv", index=False)
    (folder / "titled.csv").write_bytes(b"Report\n\n" + (folder / "plain.csv").read_bytes())
    frame.to_csv(folder / "all-quoted.csv", index=False, quoting=1)
    with_text("one, two", "three").to_csv(folder / "some-quoted.csv", index=False)
    with_text("one\ntwo", "three").to_csv(folder / "multiline.csv", index=False)
    with_text("Köln", "Zürich").to_csv(folder / "utf-8.csv", index=False)
    with_text("Köln", "Zürich").to_csv(folder / "cp1252.csv", index=False, encoding="cp1252")
    frame[: ROWS // 5].to_csv(folder / "spaced.txt", index=False, sep=" ")
    frame[: ROWS // 5].to_json(folder / "lines.jsonl", orient="records", lines=True)
    frame[: ROWS // 25].to_excel(folder / "sheet.xlsx", index=False)
    frame.to_parquet(folder / "columns.parquet")
    pd.DataFrame(rng.normal(size=(1000, 2400)).round(4)).add_prefix("c").to_csv(folder / "wide.csv")
    (folder / "200-small").mkdir()
    for number in range(200):
        frame[number * 500 :][:500].to_csv(folder / "200-small" / f"{number}.csv", index=False)


def seconds(paths):
    started = time.process_time()
    for path in paths:
        for table in open_tables(path):
            for _ in table.batches():
                pass
    return time.process_time() - started


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    if not folder.exists():
        write_files(folder)
    pa.set_cpu_count(1)
    for path in sorted(folder.iterdir()):
        paths = sorted(path.iterdir()) if path.is_dir() else [path]
        print(f"{path.name:18}{min(seconds(paths) for _ in range(REPEATS)):.3f}")
