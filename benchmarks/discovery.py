"""Score union search on UGEN-V2, column matching on GDC, and join search on sixteen databases.

    python benchmarks/discovery.py DATA [--only union|match|join]

DATA holds discovery/ugen-v2, discovery/gdc and relational. Everything goes through the public
calls.
"""

import argparse
import json
import random
import shutil
import tarfile
import time
from collections import defaultdict
from pathlib import Path

import numpy as np
import pandas as pd
from timing import fresh_home

import lids


def unpack(benchmark, work):
    with tarfile.open(benchmark / "tables.tar.gz") as archive:
        archive.extractall(work, filter="data")
    return pd.read_csv(benchmark / "truth.csv")


def graph_of(folder):
    graph = lids.KnowledgeGraph(folder.name)
    graph.ingest(folder, jobs=0, progress=False)
    return graph


def score_union(data, work):
    truth = unpack(data / "discovery/ugen-v2", work)
    graph, precisions = graph_of(work / "datalake"), []
    for query, pairs in truth[truth.unionable == 1].groupby("query_table"):
        found = graph.recommend_k_unionable_tables(work / "query" / query, k=10)
        precisions.append(len({f"{name}.csv" for name in found.table} & set(pairs.lake_table)) / 10)
    return f"precision at 10: {with_error(precisions)}"


def score_match(data, work):
    truth, ranks, recalls = unpack(data / "discovery/gdc", work), [], []
    for source, rows in truth.groupby("source_table"):
        wanted = set(zip(rows.source_column, rows.target_column, strict=True))
        found = lids.match_columns(work / "source" / source, work / "target/gdc.csv", k=20)
        pairs = list(zip(found.source_column, found.target_column, strict=True))
        recalls.append(len(wanted.intersection(pairs[: len(wanted)])) / len(wanted))
        reciprocals = []
        for column in set(rows.source_column):
            are_right = [pair in wanted for pair in pairs if pair[0] == column]
            reciprocals.append(1 / (are_right.index(True) + 1) if any(are_right) else 0)
        ranks.append(np.mean(reciprocals))
    return f"MRR: {with_error(ranks)}, recall: {with_error(recalls)}"


def score_join(data, work):
    """All tables go into one folder under numbers, so neither names nor datasets give a hint."""
    files = sorted(data.glob("relational/*/*.parquet"))
    random.Random(0).shuffle(files)
    (lake := work / "relational").mkdir()
    hidden = {file: shutil.copy(file, lake / f"t{n:03d}.parquet") for n, file in enumerate(files)}
    referenced = defaultdict(set)
    for keys in data.glob("relational/*/keys.json"):
        for key in json.loads(keys.read_text())["foreign_keys"]:
            one, other = (keys.with_name(f"{key[end]}.parquet") for end in ("table", "ref_table"))
            if one != other:
                referenced[hidden[one]].add(hidden[other].stem)
    graph, ranks = graph_of(lake), []
    for table, wanted in referenced.items():
        found = graph.recommend_k_joinable_tables(table, k=5).table
        ranks.append(next((at for at, name in enumerate(found) if name in wanted), 5))
    first, five = (np.mean(np.array(ranks) < top) for top in (1, 5))
    return (
        f"of {len(ranks)} tables among {len(files)}, in the top 5: {five:.3f}, first: {first:.3f}"
    )


def with_error(scores):
    return f"{np.mean(scores):.3f} ± {np.std(scores, ddof=1) / len(scores) ** 0.5:.3f}"


def main():
    scorers = {"union": score_union, "match": score_match, "join": score_join}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", choices=scorers)
    arguments = parser.parse_args()
    for name in [arguments.only] if arguments.only else scorers:
        with fresh_home() as home:
            started = time.process_time()
            (work := home / "work").mkdir()
            result = scorers[name](arguments.data, work)
            print(f"{name}: {result} ({time.process_time() - started:.0f} CPU s)")


if __name__ == "__main__":
    main()
