"""Add one table to a served graph, and time how soon the endpoint and the pages show it.

    python benchmarks/endpoint_updates.py NAME FOLDER [--rounds 3]

FOLDER is one that the graph was built from, such as a dump from make_dump.py. Each round copies
one of its CSV files under a new name, ingests, and asks at once for a query, the table's page, the
front page and a search, each from a client of its own. Times count from the end of `lids ingest`.
The copies are removed afterwards.
"""

import argparse
import random
import shutil
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median

from endpoint import Client, seconds, serving
from timing import lids

from lids.server.pages.wording import address

PAUSE_SECONDS = 3  # between rounds, for the server to finish getting ready


def ingest(name, folder):
    done = subprocess.run(lids("ingest", folder, "--name", name), capture_output=True, text=True)
    assert done.returncode in (0, 3), done.stderr


def time_update(url, name, folder, added):
    times = {"the ingest": seconds(ingest, name, folder)}
    ended = time.perf_counter()
    ((found,),) = map(
        dict.values, Client(url).rows(f'SELECT ?t {{ ?t schema:name "{added.name}" }}')
    )
    times["a query"] = time.perf_counter() - ended

    def visit(path, expected):
        assert expected in Client(url).get(path), path
        return time.perf_counter() - ended

    visits = {
        "its page": (address(found["value"], "table"), added.name),
        "the front page": ("/", "Tables"),
        "a search": (f"/?q={added.stem}", added.name),
    }
    with ThreadPoolExecutor(len(visits)) as clients:
        futures = {label: clients.submit(visit, *each) for label, each in visits.items()}
    return times | {label: future.result() for label, future in futures.items()}


def main(name, folder, rounds):
    originals = random.Random(0).sample(
        sorted(folder.rglob("train.csv")) or [*folder.rglob("*.csv")], rounds
    )
    copies, results = [folder / f"newcomer{number}.csv" for number in range(rounds)], []
    assert not any(map(Path.exists, copies)), "the folder has files called newcomer"
    ingest(name, folder)  # so that each round adds one table and nothing else
    try:
        with serving(name) as (url, _):
            for original, added in zip(originals, copies, strict=True):
                shutil.copyfile(original, added)
                results.append(time_update(url, name, folder, added))
                print(", ".join(f"{k} {v:.2f} s" for k, v in results[-1].items()), flush=True)
                time.sleep(PAUSE_SECONDS)
    finally:
        for added in copies:
            added.unlink(missing_ok=True)
        ingest(name, folder)
    for label in results[0]:
        times = [each[label] for each in results]
        print(f"{label}: median {median(times):.2f} s, {min(times):.2f} to {max(times):.2f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("name")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--rounds", type=int, default=3)
    main(**vars(parser.parse_args()))
