"""Arrange a corpus of repositories as a Kaggle dump of the size that KGLiDS published.

    python benchmarks/make_dump.py CORPUS OUT [--share 0.1]

Each dataset holds a table that some notebooks of the corpus read, renamed train.csv, and other
tables of the corpus. Rows are drawn anew for each copy, and each copy of a notebook gets a cell of
its own. The datasets go in turn into KGLiDS's folders, zips of the CLI, the kagglehub cache, and
unpacked downloads with Meta Kaggle Code. All metadata is made up.
"""

import argparse
import csv
import json
import random
import re
import sys
import zipfile
from collections import defaultdict
from pathlib import Path

DATASETS, TABLES, NOTEBOOKS = 1085, 3226, 10349
READ = re.compile(r"""read_csv\(\s*r?(["'])([^"'\n]*?([^"'/\\\n]+\.csv))\1""")
TAGS = ["classification", "regression", "deep learning", "clustering", "beginner", "nlp"]


def find_pairs(corpus):
    """Return the corpus's tables, and for some of them the notebooks that read them."""
    tables, readers = [], defaultdict(list)
    for repository in sorted(corpus.iterdir()):
        own = {
            p.name: p
            for p in sorted(repository.rglob("*.csv"))
            if p.is_file() and p.stat().st_size > 200
        }
        tables += own.values()
        for path in sorted(repository.rglob("*.ipynb")):
            try:
                cells = json.loads(path.read_bytes())["cells"]
            except (ValueError, KeyError, OSError):
                continue
            code = ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"]
            names = [found[3] for found in READ.finditer("\n".join(code)) if found[3] in own]
            if names:
                readers[own[names[0]]].append(code)
    return tables, readers


def vary(table, rng):
    header, *rows = table.read_bytes().splitlines(keepends=True)
    if any(row.count(b'"') % 2 for row in rows):
        return header + b"".join(rows)  # cells span lines
    return header + b"".join(row for row in rows if rng.random() < 0.9)


def as_notebook(code, name, path, number):
    code = [READ.sub(lambda m: f'read_csv("{path}"' if m[3] == name else m[0], c) for c in code]
    return [f"SEED = {number}", *code]


def ipynb(code):
    cells = [{"cell_type": "code", "metadata": {}, "outputs": [], "source": c} for c in code]
    return json.dumps({"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 4})


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())


def write_dataset(out, number, owner, slug, files):
    facts = {"ownerUser": owner, "datasetSlug": slug, "title": f"Dataset {number}"}
    folder = [
        out / "kglids" / f"{owner}.{slug}" / "data",
        out / "cli" / "datasets" / owner / slug,
        out / "kagglehub" / "datasets" / owner / slug / "versions" / "1",
        out / "unpacked" / slug,
    ][number % 4]
    if number % 2:
        write(folder / "dataset-metadata.json", json.dumps({"info": facts}))
    if number % 4 == 1:
        with zipfile.ZipFile(folder / f"{slug}.zip", "w", zipfile.ZIP_DEFLATED) as archive:
            for name, content in files.items():
                archive.writestr(name, content)
    else:
        for name, content in files.items():
            write(folder / name, content)


def write_notebook(out, meta, dataset, number, handle, code, rng):
    author, tags = f"user{rng.randrange(3000)}", rng.sample(TAGS, 2)
    title, votes = f"Notebook {number}", rng.randrange(200)
    if dataset % 4 == 0:
        folder = out / "kglids" / handle.replace("/", ".") / "notebooks" / f"{author}-n{number}"
        write(folder / f"n{number}.py", "\n\n# %%\n".join(code).encode(errors="replace"))
        date = f"202{number % 5}-0{1 + number % 9}-1{number % 10}T12:00:00"
        facts = {"title": title, "author": author, "votes": votes, "tags": tags, "date": date}
        write(folder / "pipeline_info.json", json.dumps(facts | {"score": rng.random()}))
    elif dataset % 4 == 3:
        key = 100_000 + number
        padded = f"{key:010}"
        write(out / "meta-kaggle-code" / padded[:4] / padded[4:7] / f"{key}.ipynb", ipynb(code))
        meta["KernelVersions"].append({"Id": key, "ScriptId": key, "Title": title})
        meta["Kernels"].append({"Id": key, "CurrentUrlSlug": f"n{number}", "TotalVotes": votes})
        meta["KernelVersionDatasetSources"].append(
            {"Id": key, "KernelVersionId": key, "SourceDatasetVersionId": dataset}
        )
    else:
        folder = out / "cli" / "kernels" / author / f"n{number}"
        write(folder / f"n{number}.ipynb", ipynb(code))
        facts = {"id": f"{author}/n{number}", "title": title, "code_file": f"n{number}.ipynb"}
        facts |= {"language": "python", "keywords": tags, "dataset_sources": [handle]}
        write(folder / "kernel-metadata.json", json.dumps(facts))


def make_dump(corpus, out, share=1.0):
    tables, readers = find_pairs(corpus)
    rng, meta = random.Random(0), defaultdict(list)
    if not tables:
        sys.exit(f"{corpus} has no repository with a CSV file.")
    if not readers:
        print("No notebook of the corpus reads a table of it: the dump has tables alone.")
    mains = sorted(readers) or tables
    mains = rng.sample(mains, len(mains))
    for number in range(round(DATASETS * share)):
        main, owner, slug = mains[number % len(mains)], f"owner{number % 400}", f"set-{number}"

        def numbers(total, number=number):
            return range(number * total // DATASETS, (number + 1) * total // DATASETS)

        others = [rng.choice(tables) for _ in numbers(TABLES)[1:]]
        files = {f"{n}-{table.name}": vary(table, rng) for n, table in enumerate(others)}
        write_dataset(out, number, owner, slug, {"train.csv": vary(main, rng)} | files)
        meta["DatasetVersions"].append({"Id": number, "DatasetId": number, "Slug": slug})
        meta["Datasets"].append({"Id": number, "OwnerUserId": number})
        meta["Users"].append({"Id": number, "UserName": owner})
        for each in numbers(NOTEBOOKS) if readers else ():
            path = rng.choice([f"../input/{slug}", f"/kaggle/input/{slug}", "../input"])
            code = as_notebook(rng.choice(readers[main]), main.name, f"{path}/train.csv", each)
            write_notebook(out, meta, number, each, f"{owner}/{slug}", code, rng)
    (out / "meta-kaggle").mkdir(parents=True)
    for name, rows in meta.items():
        with (out / "meta-kaggle" / f"{name}.csv").open("w", newline="") as stream:
            writer = csv.DictWriter(stream, rows[0])
            writer.writeheader()
            writer.writerows(rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("corpus", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--share", type=float, default=1.0, help="of the full size")
    make_dump(**vars(parser.parse_args()))
