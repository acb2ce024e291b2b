"""Damage sample files at random, and report each error that is not a message for the user.

python benchmarks/fuzz.py [--seconds 60] [--seed 0] [--notebooks FOLDER]
"""

import argparse
import gzip
import json
import random
import sqlite3
import tempfile
import time
import traceback
import warnings
from collections import Counter
from contextlib import closing
from pathlib import Path

import pandas as pd
import pyreadstat

import lids
from lids.catalog.resolve import open_table
from lids.ingest.abstractor import abstract
from lids.tables.opening import open_readers

EXAMPLES = Path(__file__).resolve().parents[1] / "examples"
ARFF = "@relation r\n@attribute a numeric\n@attribute b {x,y}\n@data\n1,x\n?,y\n{0 2, 1 y}\n"
PIECES = [
    *[
        '"',
        "'",
        ",",
        ";",
        "|",
        "\\",
        "#",
        "{",
        "}",
        "[",
        "]",
        "(",
        ")",
        ":",
        "=",
        "*",
        "-",
        "+",
        ".",
        "%",
        "$",
        "e",
        "E",
        "T",
        "Z",
        "/",
        "NA",
        "inf",
        "nan",
        "0",
        "00",
        "1e999",
        "1e-999",
    ],
    *(
        "\n",
        "\r",
        "\r\n",
        "\t",
        " ",
        "\0",
        "\ufeff",
        "\u2028",
        "é",
        "٣",
        "²",
        "😀",
        "Total",
        "9" * 25,
    ),
    *("0001-01-01", "9999-12-31", "2024-02-30", "31/12/99", "25:61", "+14:00", "1,234", "1.234,5"),
]


def write_tables(folder):
    frame = pd.DataFrame(
        {
            "id": range(8),
            "price": [1.5, None, 1234.25, -3, 0, 7, 7, 1e6],
            "day": pd.date_range("2024-01-10 08:30", periods=8, freq="53h"),
            "paid": [True, False] * 4,
            "note": ["a, b", 'c "d"', "e\nf", "", "NA", "007", "Ünal", "g"],
        }
    )
    frame.to_csv(folder / "a.csv", index=False)
    frame.to_csv(folder / "b.csv", index=False, sep=";", decimal=",", date_format="%d.%m.%Y")
    frame[["price"]].to_csv(folder / "c.csv", index=False)
    frame[["day"]].to_csv(folder / "d.csv", index=False, date_format="%m/%d/%y %I:%M %p")
    frame.to_json(folder / "e.jsonl", orient="records", lines=True, date_format="iso")
    frame.to_parquet(folder / "f.parquet", compression=None)
    frame.to_excel(folder / "g.xlsx", index=False)
    (folder / "h.csv.gz").write_bytes(gzip.compress((folder / "a.csv").read_bytes()))
    with closing(sqlite3.connect(folder / "i.sqlite")) as database:
        database.execute("pragma page_size = 512")
        frame.to_sql("t", database, index=False)
    frame.to_json(folder / "l.json", orient="records", date_format="iso")
    frame.to_json(folder / "m.json", date_format="iso")
    frame.to_feather(folder / "n.feather", compression="uncompressed")
    frame.to_stata(folder / "o.dta", write_index=False, version=118)
    pyreadstat.write_sav(frame, folder / "p.sav")
    (folder / "q.txt").write_text(f"Prices\n\n{frame.drop(columns='note').to_string()}\n\nNet.\n")
    (folder / "r.csv").write_text(f"Sold\n{frame.to_csv()}\nKept\n{frame.iloc[:, :3].to_csv()}")
    (folder / "s.arff").write_text(ARFF)
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def damage(content, rng):
    content = bytearray(content)
    for _ in range(rng.choice([1, 1, 2, 4, 12])):
        at, size = rng.randrange(len(content) + 1), rng.choice([0, 1, 1, 2, 5, 30])
        other = rng.randrange(len(content) + 1)
        piece = rng.choice(
            [b"", rng.randbytes(size), content[other : other + size]]
            + [rng.choice(PIECES).encode()] * 5
        )
        content[at : at + rng.choice([size, len(piece)])] = piece
    return bytes(content)


def read_table(path):
    member = open_readers(path)[-1].member
    profile, frame = lids.profile(path, member=member), lids.read_table(path, member=member)
    open_table(path, for_search=True, member=member)
    assert frame.isna().sum().tolist() == profile["missing"].tolist(), "missing values differ"


def shuffle_code(notebook, rng):
    """Most damage only makes a syntax error, so whole words change places too."""
    cells = [c for c in json.loads(notebook)["cells"] if c["cell_type"] == "code"]
    lines = "\n".join("".join(cell["source"]) for cell in cells).splitlines()[:150] or [""]
    words = [word for line in lines for word in line.replace("(", " ").replace(")", " ").split()]
    for _ in range(8 * bool(words)):
        at = rng.randrange(len(lines))
        if own := [word for word in words if word in lines[at]]:
            lines[at] = lines[at].replace(rng.choice(own), rng.choice(words), 1)
    return "\n".join(lines).encode(errors="replace")


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--seconds", type=float, default=60, help="of CPU time")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--notebooks", type=Path, default=EXAMPLES)
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    rng, folder = random.Random(options.seed), Path(tempfile.mkdtemp(prefix="fuzz-"))
    tables, notebooks = write_tables(folder), sorted(options.notebooks.rglob("*.ipynb"))
    tried, faults = Counter(), set()
    while time.process_time() < options.seconds:
        name = rng.choice([*tables, "j.ipynb", "k.py", "k.py"])
        content = tables.get(name) or rng.choice(notebooks).read_bytes()
        if name == "k.py" and b'"cells"' not in content[:100]:
            continue
        content = shuffle_code(content, rng) if name == "k.py" else damage(content, rng)
        (path := folder / name).write_bytes(content)
        tried[path.suffix] += 1
        try:
            read_table(path) if name in tables else abstract(content, path.suffix)
        except lids.LidsError:
            pass
        except BaseException as error:  # noqa: BLE001 - a panic in Rust is no Exception
            frames = traceback.extract_tb(error.__traceback__)
            place = next(
                f
                for f in reversed(frames)
                if "site-packages" not in f.filename and f.filename.endswith(".py")
            )
            if (fault := (type(error), place.filename, place.lineno)) not in faults:
                faults.add(fault)
                kept = path.rename(folder / f"{len(faults)}-{name}")
                print(f"{kept}: {error!r:.150} at {Path(place.filename).name}:{place.lineno}")
    print(f"{tried.total():,} files, {len(faults)} faults: {dict(tried)}")
    raise SystemExit(bool(faults))


if __name__ == "__main__":
    main()
