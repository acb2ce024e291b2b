"""Kill an ingest at random moments. The graph must always open, and end as an undisturbed one.

python benchmarks/kills.py DUMP [KILLS]
"""

import os
import random
import signal
import subprocess
import sys
import time

from timing import fresh_home

import lids

# Commits come every half second, so that kills land in and around many of them.
EAGER = "import lids.ingest.run as r, lids.cli as c; r.LONGEST_COMMIT_SECONDS = 0.5; c.main()"


def start(dump, name):
    command = [sys.executable, "-c", EAGER, "ingest", dump, "--name", name]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    return subprocess.Popen(command, start_new_session=True, **quiet)


def quads(name):
    graph = lids.KnowledgeGraph(name)
    return {hash(quad) for quad in graph.view().store} if graph.folder.exists() else set()


def main(dump, kills=50):
    rng, done, rounds = random.Random(0), 0, 0
    started = time.perf_counter()
    start(dump, "calm").wait()
    seconds, expected = time.perf_counter() - started, quads("calm")
    while done < int(kills):
        name, size = f"killed-{rounds}", 0
        while True:
            process = start(dump, name)
            try:
                status = process.wait(rng.uniform(0, 0.6 * seconds))
                break
            except subprocess.TimeoutExpired:
                # Half of the kills spare the workers, which must then leave by themselves.
                (os.killpg if done % 2 else os.kill)(process.pid, signal.SIGKILL)
                process.wait()
                done += 1
            before, size = size, len(quads(name))
            assert size >= before, "a commit was lost"
        assert status in (0, 3), f"the ingest failed with status {status}"
        assert quads(name) == expected, "the graphs differ"
        rounds += 1
    print(f"{done} kills in {rounds} ingests; each ended with the same {len(expected):,} triples")


if __name__ == "__main__":
    with fresh_home():
        main(*sys.argv[1:])
