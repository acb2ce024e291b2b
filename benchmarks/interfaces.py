"""Time each feature as a cold command and as a warm call, and again on ten times the input.

python benchmarks/interfaces.py [FEATURE...] [--shapes long wide numeric textual] [--scale 10]

Beside each stands the time that pandas takes only to read the same file. A feature that has no
command is started as a Python program of one call. `sind` starts from an ingested graph, and
`features`, `enrich` and `report` from one whose keys are known. A last line names whatever grew
more than twelve times.
"""

import argparse
import compileall
import shutil
import sys
import tempfile
import time
import warnings
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from shapes import orders
from tabulate import tabulate
from timing import fresh_home, lids, measure

import lids as package

MOST_GROWTH = 12  # at ten times the input
QUERY = "SELECT ?name ?missing { [] data:hasMissingValueCount ?missing ; schema:name ?name }"
SYLLABLES = [first + vowel for first in "bdfgklmnprstvz" for vowel in ("a", "e", "i", "o", "ur")]
WORDS = (
    "the a was is and but not very too again late early broken fine parcel box order price "
    "service quality arrived returned works fits looks small large cheap good bad after days"
)
KEYS_AND_TARGETS = ["order_id", "sku", "price", "paid"]


def made_up_names(rng, count, words=2):
    parts = rng.choice(SYLLABLES, (count, words, 3))
    return pd.Series([" ".join(map("".join, name)).title() for name in parts])


def wide(rng, columns):
    frame = orders(500)
    more = {
        f"reading_{n}": rng.lognormal(n % 7, 1, 500).round(3)
        if n % 4
        else rng.choice(["low", "mid", "high", f"level {n}"], 500)
        for n in range(columns - frame.shape[1])
    }
    return frame.join(pd.DataFrame(more))


def numeric(rng, rows):
    """Twenty readings that go with each other and with both targets. A twentieth are missing."""
    frame = orders(rows)[KEYS_AND_TARGETS]
    causes = np.column_stack([np.log(frame["price"]), rng.normal(size=(rows, 3))])
    values = causes @ rng.normal(size=(4, 20)) + rng.normal(size=(rows, 20))
    readings = pd.DataFrame(values.round(4)).mask(rng.random(values.shape) < 0.05)
    paid = causes[:, 1] + rng.normal(size=rows) > -1
    return frame.assign(paid=paid).join(readings.add_prefix("reading_"))


def textual(rng, rows):
    def drawn(count, words):
        return made_up_names(rng, count, words).sample(rows, replace=True, random_state=rng).array

    return orders(rows)[[*KEYS_AND_TARGETS, "city", "email"]].assign(
        customer=drawn(rows // 3, 2),
        street=drawn(rows // 10, 1) + " Road " + rng.integers(1, 200, rows).astype(str),
        brand=drawn(40, 1),
        review=[" ".join(words) for words in rng.choice(WORDS.split(), (rows, 14))],
    )


# Each shape's table, and the smaller of its two sizes: columns if it is wide, and otherwise rows.
SHAPES = {
    "long": (lambda _rng, rows: orders(rows), 10_000),
    "wide": (wide, 20),
    "numeric": (numeric, 2000),
    "textual": (textual, 1000),
}


def write_database(folder, frame):
    """The table, the products that it refers to, and outside the folder their names with typos."""
    rng, skus = np.random.default_rng(1), frame["sku"].unique()
    names = made_up_names(rng, len(skus))
    products = pd.DataFrame({"sku": skus, "name": names, "weight": rng.random(len(skus)).round(3)})
    billed = names.sample(len(frame) // 10, replace=True, random_state=rng)
    folder.mkdir()
    frame.to_csv(folder / "orders.csv", index=False)
    products.to_csv(folder / "products.csv", index=False)
    billed.str.slice_replace(3, 4).rename("name").to_csv(folder.parent / "bills.csv", index=False)


def one_call(module, name, *arguments):
    arguments = tuple(map(str, arguments))
    program = f"import {module.__name__}; {module.__name__}.{name}(*{arguments!r})"
    return [sys.executable, "-c", program], lambda: getattr(module, name)(*arguments)


def features(folder):
    """Each as a command and a call. What is called `new` is removed before every run."""
    file, graph, out = folder / "orders.csv", package.KnowledgeGraph("kept"), folder.parent

    def prepare():
        frame = pd.read_csv(file)
        return package.Preparer().fit_transform(frame.drop(columns="paid"), frame["paid"])

    return {
        "pandas": one_call(pd, "read_csv", file),
        "read_table": one_call(package, "read_table", file),
        "profile": (lids("profile", file), partial(package.profile, file)),
        "ingest": (
            lids("ingest", folder, "--name", "new"),
            lambda: package.KnowledgeGraph("new").ingest(folder, progress=False),
        ),
        "query": (lids("query", "kept", QUERY), partial(graph.query, QUERY)),
        "search": (lids("search", "kept", "price"), partial(graph.search, "price")),
        "sind": (lids("sind", "new"), partial(package.get_sIND, "new")),
        "enrich": one_call(package, "enrich", "kept", "orders"),
        "fuzzy_join": one_call(
            package, "fuzzy_join", out / "bills.csv", folder / "products.csv", "name"
        ),
        "features": (
            lids("features", "kept", "products", "--out", out / "new.parquet"),
            partial(package.build_features, "kept", "products"),
        ),
        "check": (lids("check", file), partial(package.check, file)),
        "prepare": (lids("prepare", file, "--target", "paid", "--out", out / "new.csv"), prepare),
        "explore": (
            lids("explore", file, "--focus", "price", "--out", out / "new"),
            partial(package.explore_table, file, focus="price"),
        ),
        "report": (
            lids("report", "kept", "--out", out / "new.html"),
            partial(package.report, "kept"),
        ),
        "export": (lids("export", "kept", out / "new.nq"), partial(graph.export, out / "new.nq")),
        "import": (
            lids("import", out / "kept.nq", "--name", "new"),
            partial(package.import_graph, out / "kept.nq", "new"),
        ),
    }


def start_afresh(feature, folder):
    if (new := package.KnowledgeGraph("new")).folder.exists():
        new.remove()
    for path in folder.parent.glob("new*"):
        shutil.rmtree(path) if path.is_dir() else path.unlink()
    if feature == "sind":
        package.import_graph(folder.parent / "kept.nq", "new").ingest(jobs=0, progress=False)


def time_table(frame, wanted, warmed):
    """Yield each feature's name, cold run and warm seconds. Those in `warmed` have run before."""
    with tempfile.TemporaryDirectory() as scratch, fresh_home():
        write_database(folder := Path(scratch, "shop"), frame)
        graph = package.KnowledgeGraph("kept")
        graph.ingest(folder, jobs=0, progress=False)
        graph.export(Path(scratch, "kept.nq"), backup=True)
        if not wanted or {"enrich", "features", "report"} & set(wanted):
            package.get_sIND("kept")
        for name, (command, call) in features(folder).items():
            if wanted and name not in (*wanted, "pandas"):
                continue
            start_afresh(name, folder)
            cold, warm = measure(command), []
            while len(warm) < 1 + (name not in warmed) or (len(warm) < 3 and sum(warm) < 0.3):
                start_afresh(name, folder)
                started = time.perf_counter()
                call()
                warm.append(time.perf_counter() - started)
            warmed.add(name)
            yield name, cold, min(warm)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("features", nargs="*")
    parser.add_argument("--shapes", nargs="+", choices=list(SHAPES), default=list(SHAPES))
    parser.add_argument("--scale", type=int, default=1, help="Multiply all sizes by this.")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    compileall.compile_dir(Path(package.__file__).parent, quiet=1)  # as installing it does
    warmed, too_steep = set(), []
    headers = ["command, s", "GB", "call, s"]
    headers = ["", *headers, *headers, "command grew", "memory grew", "call grew"]
    for shape in options.shapes:
        make_table, size = SHAPES[shape]
        sizes, figures = [], {}
        for times in (options.scale, 10 * options.scale):
            frame = make_table(np.random.default_rng(1), size * times)
            sizes.append("{:,} x {:,}".format(*frame.shape))
            for name, cold, warm in time_table(frame, options.features, warmed):
                figures.setdefault(name, []).append(np.array([cold.wall, cold.peak_gb, warm]))
        lines = [[name, *one, *ten, *ten / one] for name, (one, ten) in figures.items()]
        too_steep += [f"{line[0]} ({shape})" for line in lines[1:] if max(line[-3:]) > MOST_GROWTH]
        print(f"\n{shape}: {sizes[0]}, and then {sizes[1]}")
        print(tabulate(lines, headers, floatfmt=".3g"), flush=True)
    if too_steep:
        print(f"\nGrew more than {MOST_GROWTH} times: {', '.join(too_steep)}")


if __name__ == "__main__":
    main()
