"""Ingest on a standalone Spark cluster of two workers on loopback, and kill one of them midway.

python benchmarks/cluster.py DUMP
"""

import os
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pyspark
from timing import fresh_home, lids, measure

import lids as package

HOME = Path(pyspark.__file__).parent


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return str(probe.getsockname()[1])


def daemon(kind, *arguments):
    command = [HOME / "bin" / "spark-class", f"org.apache.spark.deploy.{kind}", *arguments]
    command += ["--host", "127.0.0.1", "--webui-port", free_port()]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    return subprocess.Popen(command, start_new_session=True, **quiet)


def python_seconds(worker):
    """How long the worker's Python processes have computed."""
    family = psutil.Process(worker.pid).children(recursive=True)
    with suppress(psutil.NoSuchProcess):
        return sum(sum(each.cpu_times()[:2]) for each in family if "python" in each.name())
    return 0


def kill(process):
    with suppress(psutil.NoSuchProcess):
        for each in [*psutil.Process(process.pid).children(recursive=True), process]:
            each.send_signal(signal.SIGKILL)


def main(dump, scratch):
    os.environ.update(SPARK_HOME=str(HOME), SPARK_LOCAL_IP="127.0.0.1", SPARK_SCALA_VERSION="2.13")
    os.environ["SPARK_MASTER_OPTS"] = "-Dspark.master.rest.enabled=false"
    port = free_port()
    master = f"spark://127.0.0.1:{port}"
    daemons = [daemon("master.Master", "--port", port)]
    try:
        time.sleep(8)
        for name in "ab":
            folder = f"{scratch}/{name}"
            daemons.append(daemon("worker.Worker", master, "--cores", "1", "--work-dir", folder))
        time.sleep(10)
        ingest = subprocess.Popen(lids("ingest", dump, "--name", "spark", "--spark", master))
        while min(map(python_seconds, daemons[1:])) < 1.5:
            assert ingest.poll() is None, "it ended before both workers had worked"
            time.sleep(0.2)
        kill(daemons[2])
        print(f"killed one worker; the ingest ended with status {ingest.wait()}")
    finally:
        for process in daemons:
            kill(process)
    measure(lids("ingest", dump, "--name", "local"))
    on_spark, local = (
        set(package.KnowledgeGraph(name).view().store) for name in ("spark", "local")
    )
    print(f"{len(local):,} triples locally; {len(on_spark ^ local)} differ on Spark")


if __name__ == "__main__":
    with fresh_home(), tempfile.TemporaryDirectory() as work:
        main(sys.argv[1], work)
