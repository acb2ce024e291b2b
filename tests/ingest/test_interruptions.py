"""The real command, stopped while it runs."""

import os
import signal
import subprocess
import sys
import time

import psutil
import pytest

import lids
from tests.support import quads, reading, run_lids

# The command line, with a commit after every few files so that a small lake has several.
EAGER = "import lids.ingest.run as r, lids.cli as c; r.FIRST_COMMIT_SECONDS = 0.2; c.main()"


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.mark.parametrize("how", ["kill", "ctrl-c"])
def test_a_stopped_ingest_leaves_a_graph_and_no_process_and_resumes(lake, graph_of, how):
    files = {f"n{n:03}.py": reading("t.csv") * 4 + f"x = {n}" for n in range(300)}
    folder, graph = lake(files), lids.KnowledgeGraph("stopped")
    arguments = ["ingest", str(folder), "--name", "stopped", "--jobs", "1"]
    process = psutil.Popen(
        [sys.executable, "-c", EAGER, *arguments], start_new_session=True, stderr=subprocess.PIPE
    )
    while not graph.folder.exists():
        assert process.poll() is None
        time.sleep(0.01)
    process.suspend()
    assert "Another process is writing" in run_lids(*arguments).stderr
    family = process.children(recursive=True)
    process.resume()
    if how == "kill":
        process.kill()
    else:
        os.killpg(process.pid, signal.SIGINT)
    _, complaints = process.communicate(timeout=30)
    assert process.returncode == (-signal.SIGKILL if how == "kill" else 130)
    assert how == "kill" or b"Traceback" not in complaints
    deadline = time.monotonic() + 10
    while any(map(is_alive, family)):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    committed = graph.show_graph_info()["pipelines"][0]
    assert 0 < committed < 300
    assert graph.ingest(folder, jobs=0).unchanged >= committed
    assert quads(graph) == quads(graph_of({}))
