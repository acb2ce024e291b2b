"""Run a command and measure it, worker processes included."""

import os
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import psutil


@dataclass
class Run:
    wall: float
    cpu: float
    peak_gb: float  # of all its processes together
    output: str

    def __str__(self):
        return f"{self.wall:.2f} s ({self.cpu:.1f} CPU s, {self.peak_gb:.2f} GB)"


def lids(*arguments):
    return [sys.executable, "-m", "lids", *map(str, arguments)]


def measure(command):
    started, peak, cpu = time.perf_counter(), 0, {}
    before = os.times()
    with tempfile.TemporaryFile("w+") as output:
        process = psutil.Popen(command, stdout=output, stderr=subprocess.STDOUT)
        while True:
            memory = 0
            with suppress(psutil.Error):
                for each in [process, *process.children(recursive=True)]:
                    memory += each.memory_info().rss
                    cpu[each.pid] = sum(each.cpu_times()[:2])
            peak = max(peak, memory)
            with suppress(psutil.TimeoutExpired):
                status = process.wait(0.05)
                break
        wall, after = time.perf_counter() - started, os.times()
        output.seek(0)
        text = output.read()
    if status not in (0, 3, 4):
        sys.exit(f"{command} failed:\n{text}")
    # The system's count misses Spark's processes, and sampling misses the last moments.
    waited = sum(after[2:4]) - sum(before[2:4])
    return Run(wall, max(waited, sum(cpu.values())), peak / 1e9, text)


@contextmanager
def fresh_home():
    with tempfile.TemporaryDirectory(prefix="lids-benchmark-") as home:
        os.environ["LIDS_HOME"] = home
        yield Path(home)


def size_on_disk(folder):
    files = {path.stat().st_ino: path.stat().st_size for path in folder.rglob("*")}
    return sum(files.values())
