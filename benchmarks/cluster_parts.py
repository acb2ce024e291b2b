"""Have a Spark cluster with dynamic allocation turn a bucket into parts, and serve them apart.

python benchmarks/cluster_parts.py [DUMP]     # by default the tests' small dump, and 600 notebooks

All runs on loopback: moto's S3, a standalone cluster whose workers join one by one, and `oxigraph`.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path
from urllib.parse import urlencode
from urllib.request import ProxyHandler, Request, build_opener

from cluster import HOME, daemon, free_port, kill
from timing import fresh_home

import lids
from lids.ingest import parts
from lids.ingest.schedulers.spark import SparkTasks, check_setup
from lids.ontology.terms import SKETCHES

sys.path.append(str(Path(__file__).parents[1]))
from tests.servers import HOST, S3
from tests.support import kaggle_dump, notebook, reading

ALLOCATION = {
    "enabled": "true",
    "shuffleTracking.enabled": "true",
    "initialExecutors": "1",
    "maxExecutors": "3",
}
COUNTS = "SELECT ?g (COUNT(*) AS ?n) { GRAPH ?g { ?s ?p ?o } } GROUP BY ?g"


def write_on_spark(source, destination, scratch, is_writing):
    os.environ.update(SPARK_HOME=str(HOME), SPARK_LOCAL_IP=HOST, SPARK_SCALA_VERSION="2.13")
    os.environ["SPARK_MASTER_OPTS"] = "-Dspark.master.rest.enabled=false"
    settings = [f"--conf spark.dynamicAllocation.{k}={v}" for k, v in ALLOCATION.items()]
    os.environ["PYSPARK_SUBMIT_ARGS"] = " ".join([*settings, "pyspark-shell"])
    master = f"spark://{HOST}:{(port := free_port())}"
    daemons, seen, count = [daemon("master.Master", "--port", port)], [], SparkTasks.slots

    def add_worker(name, cores):
        options = "--cores", cores, "--work-dir", f"{scratch}/{name}"
        daemons.append(daemon("worker.Worker", master, *options))

    def noting(scheduler):
        if (slots := count(scheduler)) not in seen[-1:]:
            seen.append(slots)
            print(f"slots: {slots}", flush=True)
        if len(daemons) == 2 and is_writing():
            add_worker("late", "2")
        return slots

    SparkTasks.slots, parts.SECONDS_A_PART = noting, 0.2
    try:
        add_worker("first", "1")
        while not answers(master):
            time.sleep(1)
        print(lids.write_parts(source, to=destination, spark=master, progress=False))
    finally:
        for process in daemons:
            kill(process)


def answers(master):
    try:
        check_setup(master)
    except lids.LidsError:
        return False
    return True


def served_counts(files, scratch):
    store, address = f"{scratch}/store", f"{HOST}:{free_port()}"
    subprocess.run(["oxigraph", "load", "--location", store, "--file", *files], check=True)
    server = subprocess.Popen(["oxigraph", "serve-read-only", "-l", store, "--bind", address])
    try:
        time.sleep(5)
        url = f"http://{address}/query?{urlencode({'query': COUNTS})}"
        request = Request(url, headers={"Accept": "application/sparql-results+json"})
        rows = json.load(build_opener(ProxyHandler({})).open(request))["results"]["bindings"]
        return {row["g"]["value"]: int(row["n"]["value"]) for row in rows}
    finally:
        server.kill()


def files_of(dump=None):
    if dump:
        return {p.relative_to(dump): p.read_bytes() for p in Path(dump).rglob("*") if p.is_file()}
    code = notebook(reading("/kaggle/input/rain/train.csv"))
    return kaggle_dump() | {f"more/{number}.ipynb": code for number in range(600)}


def main(files, s3, scratch):
    os.environ.update(s3.environment, AWS_MAX_ATTEMPTS="5")
    bucket = s3.create({f"dump/{name}": content for name, content in files.items()})

    def is_writing():
        return any("/parts/notebooks-" in each["PATH_INFO"] for each in s3.requests[-200:])

    write_on_spark(f"s3://{bucket}/dump", f"s3://{bucket}/parts", scratch, is_writing)
    pages = s3.client.get_paginator("list_objects_v2").paginate(Bucket=bucket, Prefix="parts/")
    keys = [key for key in pages.search("Contents[].Key") if key.endswith(".nq.gz")]
    fetched = [Path(scratch, Path(key).name) for key in keys]
    for key, path in zip(keys, fetched, strict=True):
        path.write_bytes(s3.client.get_object(Bucket=bucket, Key=key)["Body"].read())
    served = served_counts(fetched, scratch)
    graph = lids.KnowledgeGraph("local")
    graph.ingest(f"s3://{bucket}/dump", jobs=0, progress=False)
    local = Counter(q.graph_name.value for q in graph.view().store if q.predicate not in SKETCHES)
    differing = Counter(name.rpartition("/")[2] for name, _ in served.items() ^ local.items())
    print(f"{len(keys)} parts; the server has {sum(served.values()):,} triples")
    print(f"a local graph has {local.total():,}; named graphs that differ: {dict(differing)}")


if __name__ == "__main__":
    with fresh_home(), S3() as store, tempfile.TemporaryDirectory() as work:
        main(files_of(*sys.argv[1:]), store, work)
