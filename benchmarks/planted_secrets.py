"""Plant fake secrets in code and cells, and seek them in everything that LiDS writes or serves.

python benchmarks/planted_secrets.py

Each round of 50 shapes in planted_secrets.toml was written after the code that it was first
scored on. In a shape, ¤ stands for a made-up password.
"""

import csv
import json
import os
import subprocess
import sys
import tempfile
import tomllib
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import quote
from urllib.request import urlopen

import numpy as np
import pandas as pd

import lids

ROWS = 120
SHAPES = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))


def password(number: int) -> str:
    """Alternate between letters alone and letters with a digit, as weak passwords are."""
    letters = "".join("bcdfghjklm"[int(digit)] + "a" for digit in f"{number:03}")
    return f"zu{letters}" + "7" * (number % 2)


def plant(shapes: dict, lake: Path) -> dict[str, list[str]]:
    """Write a notebook or a table for each shape. Return what to seek for each."""
    rng, sought = np.random.default_rng(0), {}
    for number, code in enumerate(shapes["code"]):
        cell = {"cell_type": "code", "source": code.replace("¤", password(number))}
        (lake / f"code{number}.ipynb").write_text(json.dumps({"cells": [cell]}))
        sought[code] = [password(number)]
    for number, (name, *shown) in enumerate(shapes["cells"]):
        words = [password(100 + 3 * number + at) for at in range(3)]
        cells = [each.replace("¤", w) for each, w in zip((shown * 3)[:3], words, strict=True)]
        who = np.arange(ROWS) % 3
        table = {name: np.array(cells)[who], "seconds": rng.normal(9 + 5 * (who == 2)).round(2)}
        table["device"] = rng.choice(["phone", "laptop"], ROWS)
        pd.DataFrame(table).to_csv(lake / f"table{number}.csv", index=False, quoting=csv.QUOTE_ALL)
        sought[f"{name}: {shown[0]}"] = words if "¤" in shown[0] else cells
    return sought


def outputs(lake: Path) -> Iterator[tuple[str, str]]:
    graph = lids.KnowledgeGraph(lake.name)
    report = graph.ingest(lake, progress=False, jobs=0)
    assert not report.failed, report.failed
    yield "warnings", repr(report.warnings)
    for table in sorted(lake.glob("*.csv")):
        tour = lids.explore_table(table, focus="seconds", steps=3, graph=graph.name)
        tour.record(graph.name)
        *texts, data = tour.save(lake.parent / "tours")
        yield "exploration", "".join(path.read_text("utf-8") for path in texts)
        yield "data copy", pd.read_parquet(data).to_csv()
    for name, backup in (("graph.ttl", False), ("graph.owl", False), ("backup.nq", True)):
        graph.export(lake.parent / name, backup=backup)
        yield name, (lake.parent / name).read_text("utf-8")
    files = (path for path in graph.folder.path.rglob("*") if path.is_file())
    yield "the graph's files", "".join(path.read_bytes().decode("latin-1") for path in files)
    command = [sys.executable, "-m", "lids", "serve", graph.name, "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            line = server.stdout.readline()
            url = next(word for word in line.split() if word.startswith("http")).rstrip("/.,")
            pages = [f"sparql?query={quote('SELECT * { ?s ?p ?o }')}"]
            for page, kind in (("table", "Table"), ("notebook", "Pipeline")):
                iris = graph.query(f"SELECT ?each {{ ?each a kglids:{kind} }}")["each"]
                pages += [f"{page}?id={quote(iri.partition('/resource/')[2])}" for iri in iris]
            for page in pages:
                with urlopen(f"{url}/{page}") as response:
                    yield page.partition("?")[0], response.read().decode()
        finally:
            server.terminate()


if __name__ == "__main__":
    for name in sys.argv[1:] or SHAPES:
        with tempfile.TemporaryDirectory() as folder:
            os.environ["LIDS_HOME"] = f"{folder}/home"
            (lake := Path(folder, "lake")).mkdir()
            sought, found = plant(SHAPES[name], lake), {}
            for output, text in outputs(lake):
                for shape, secrets in sought.items():
                    if any(secret in text for secret in secrets):
                        found.setdefault(shape, {})[output] = None
        print(f"{name}: {len(found)} of {len(sought)} shapes found")
        for shape, where in found.items():
            print(f"  {shape!r} in {', '.join(where)}")
