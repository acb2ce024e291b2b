"""PySpark tasks. Spark only schedules: each task is a job of its own, so results stream back."""

import os
import re
import shutil
import socket
import sys
import tempfile
import threading
import time
import uuid
from contextlib import suppress
from importlib.util import find_spec
from typing import Any

from ...errors import LidsError
from ...tables.failures import cause
from ...tables.sources import Place, Remote
from .base import Scheduler, Task, WorkerLostError
from .local import WORKER_ENVIRONMENT

_MASTER = re.compile(
    r"local(\[(\*|[1-9]\d*)(, ?\d+)?\])?|local-cluster\[[\d, ]+\]|spark://[^\s/]+|yarn|k8s://\S+"
)
_SECONDS_TO_FIND_WORKERS = 90
# Where the object store is. Credentials stay here, since Spark shows its settings to others.
_PASSED_ON = (
    *("AWS_ENDPOINT_URL", "AWS_ENDPOINT_URL_S3", "AWS_REGION", "AWS_DEFAULT_REGION"),
    "AWS_EC2_METADATA_DISABLED",
)


class SparkTasks(Scheduler):
    task_seconds = 2.0  # a job costs Spark about a tenth of a second

    def __init__(self, master: str, paths: tuple[Place, ...] = ()) -> None:
        from pyspark import SparkContext

        self._is_closed = self._is_checked = False
        self._scratch = tempfile.mkdtemp(prefix="lids-")
        self._context = SparkContext._active_spark_context
        self._is_borrowed = self._context is not None
        if self._is_borrowed and self._context.master != master:
            raise LidsError(f"Spark already runs on {self._context.master} in this process.")
        try:
            self._context = self._context or _start(master, self._scratch)
            self._check_workers(paths)
            self._is_checked = True
        except BaseException:
            self.close()
            raise

    def slots(self) -> int:
        """Follow the executors as they come and go."""
        from py4j.protocol import Py4JError

        try:
            cores = self._context.defaultParallelism
            allocation = self._context.getConf().get("spark.dynamicAllocation.enabled", "false")
        except (Py4JError, AttributeError):
            return 1  # Spark has stopped, as the next task will say
        # Spark asks for more executors only while tasks are waiting.
        return int(cores * (2 if allocation.lower() == "true" else 1))

    def call(self, task: Task) -> Any:
        from py4j.protocol import Py4JError, Py4JJavaError

        context, group = self._context, uuid.uuid4().hex
        context.setJobGroup(group, "lids ingest", interruptOnCancel=True)
        started = time.monotonic()
        # A task may first have to wait for another to end.
        timer = threading.Timer(
            task.seconds * (1 + self._is_checked), context.cancelJobGroup, [group]
        )
        timer.daemon = True
        timer.start()
        try:
            return context.parallelize([task], 1).map(Task.__call__).collect()[0]
        except Py4JError as error:
            if self._is_closed:
                raise WorkerLostError from None
            if not isinstance(error, Py4JJavaError) or context._jsc.sc().isStopped():
                raise LidsError("Spark has stopped. Run the command again to finish.") from error
            is_late = time.monotonic() - started >= task.seconds
            raise WorkerLostError(task.seconds if is_late else None) from error
        finally:
            timer.cancel()

    def close(self) -> None:
        self._is_closed = True
        if self._context and not self._is_borrowed:
            with suppress(Exception):  # Ctrl-C may have reached Java first
                self._context.stop()
        shutil.rmtree(self._scratch, ignore_errors=True)

    def _check_workers(self, paths: tuple[Place, ...]) -> None:
        """Fail once and clearly, where otherwise every file would."""
        try:
            missing = self.call(Task(_missing, (paths,), _SECONDS_TO_FIND_WORKERS))
        except WorkerLostError as error:
            if "No module named" in str(error.__cause__):
                raise LidsError(
                    f"Spark's workers lack LiDS. Install it for {self._context.pythonExec} on "
                    "each of them, or set PYSPARK_PYTHON to a Python that has it."
                ) from None
            raise LidsError(
                f"No worker of {self._context.master} could run a task. Check that one is "
                f"registered, has a free core, and can run {self._context.pythonExec}."
            ) from None
        if missing:
            raise LidsError(f"Spark's workers cannot see {missing[0]}.")


def _missing(paths: tuple[Place, ...]) -> list[str]:
    missing = []
    for path in paths:
        if isinstance(path, Remote):
            try:
                path.fetch_status()
            except (OSError, LidsError) as error:
                reason = cause(error).rstrip(".")
                missing.append(f"{path} ({reason}); they need credentials of their own")
        elif not os.access(path, os.R_OK):
            missing.append(f"{path}; they need the same path")
    return missing


def check_setup(master: str) -> None:
    """Say what is missing, without the cost of starting Spark."""
    if not _MASTER.fullmatch(master):
        raise LidsError(f"{master!r} is no Spark master. Try 'local[*]' or spark://HOST:7077.")
    if find_spec("pyspark") is None:
        raise LidsError("Spark needs PySpark. Install LiDS with its extra: pip install '.[spark]'.")
    home = os.environ.get("JAVA_HOME")
    if not shutil.which("java", path=f"{home}{os.sep}bin" if home else None):
        raise LidsError("Spark needs Java 17 or later. Install it, or set JAVA_HOME.")
    if master.startswith("spark://") and not any(map(_answers, master[8:].split(","))):
        # Spark itself would keep trying for a minute.
        raise LidsError(f"No Spark master answers at {master}.")


def _answers(address: str) -> bool:
    host, _, port = address.rpartition(":")
    try:
        socket.create_connection((host.strip("[]"), int(port)), timeout=5).close()
    except (OSError, ValueError, OverflowError):
        return False
    return True


def _start(master: str, scratch: str) -> Any:
    from pyspark import SparkConf, SparkContext

    settings = {
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.log.level": "OFF",
        # A part's summary travels with the task's result, not through the block store.
        "spark.rpc.message.maxSize": "1024",
        "spark.task.maxDirectResultSize": "1000m",
        "spark.driver.memory": "2g",
        **{f"spark.executorEnv.{name}": value for name, value in WORKER_ENVIRONMENT.items()},
        **{f"spark.executorEnv.{n}": os.environ[n] for n in _PASSED_ON if n in os.environ},
    }
    defaults = {"PYSPARK_PYTHON": sys.executable}
    if master.startswith("local"):
        defaults["SPARK_LOCAL_IP"] = "127.0.0.1"  # nothing needs to reach it from outside
        settings["spark.executorEnv.TMPDIR"] = scratch
    added = {name: value for name, value in defaults.items() if name not in os.environ}
    os.environ.update(added)
    try:
        return SparkContext(master, "lids ingest", conf=SparkConf().setAll(list(settings.items())))
    except Exception as error:
        reason = " ".join(line.strip() for line in str(error).splitlines()[:2])
        raise LidsError(f"Spark did not start on {master} (it needs Java 17): {reason}") from error
    finally:
        for name in added:
            del os.environ[name]
