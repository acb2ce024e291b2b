"""What Windows and macOS lack or refuse, imitated here."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from lids.graph import GraphFolder, Writer
from lids.graph.scratch import Scratch
from tests.server.running import ONE, eventually, is_gone, serving, start_runaway, store

# As sitecustomize, this runs first in the server and in each of its workers.
WITHOUT_POSIX = """
import asyncio, os, signal, sys, filelock, psutil, shutil, tempfile
def refuse(*_, **__): raise PermissionError(1, "Operation not permitted")
os.link = os.symlink = refuse
for name in ("SIGHUP", "SIGPIPE", "SIGALRM", "alarm", "setitimer", "pthread_kill"):
    delattr(signal, name)
for name in ("fork", "getuid", "killpg", "setsid"):
    delattr(os, name)
sys.modules.update(resource=None, fcntl=None, pwd=None, uvloop=None)
"""
ON_ANOTHER_DISK = """
import os
def link(source, target, real=os.link):
    if "snapshots" in str(source): raise OSError(18, "Invalid cross-device link")
    real(source, target)
os.link = link
"""


def test_it_serves_without_posix_and_a_kill_leaves_no_worker_and_no_files(tmp_path, monkeypatch):
    (tmp_path / "sitecustomize.py").write_text(WITHOUT_POSIX)
    (temporary := tmp_path / "temporary").mkdir()
    variables = {"PYTHONPATH": os.pathsep.join([str(tmp_path), *sys.path])}
    probe = [sys.executable, "-c", "import resource"]
    assert subprocess.run(probe, env=os.environ | variables, capture_output=True).returncode
    store("g", {"urn:g": ["<urn:s> <urn:p> <urn:o>"]})
    with serving("g", TMPDIR=str(temporary), **variables) as server, ThreadPoolExecutor() as pool:
        store("g", {"urn:g": ["<urn:s> <urn:p> <urn:new>", "<urn:k> <urn:q> <urn:new>"]})
        assert server.rows(ONE) == [("urn:new",)] * 2
        assert server.rows("SELECT ?k { ?k a data:Key }") == []
        monkeypatch.setattr("tempfile.tempdir", str(temporary))
        Scratch("lids-serve-").close()
        assert server.rows(ONE)
        assert len(list(temporary.glob("*/*"))) >= 1, "a folder in use must stay"

        start_runaway(server, pool)
        workers = server.workers()
        server.process.kill()
        eventually(lambda: all(map(is_gone, workers)))
    Scratch("lids-serve-").close()
    assert not list(temporary.iterdir())


def test_a_commit_replaces_no_file_that_a_reader_may_have_open(monkeypatch):
    """Windows refuses that, under any of the file's names."""
    graph, replace, refusals = GraphFolder("g"), os.replace, [PermissionError()] * 2

    def strictly(source, target):
        if Path(target).name == "current.json":
            if refusals:  # a reader has it open for a moment
                raise refusals.pop()
        elif Path(target).exists() and Path(target).stat().st_nlink > 1:
            pytest.fail(f"{target} is part of a snapshot")
        replace(source, target)

    monkeypatch.setattr(os, "replace", strictly)
    with Writer(graph) as writer:
        for name in ("kept", "changed", "deleted"):
            writer.write_file(f"index/{name}", b"old")
        writer.commit()
    before = graph.view()
    with Writer(graph) as writer:
        writer.write_file("index/deleted", None)
        for content in (b"newer", b"newest"):
            writer.write_file("index/changed", content)
            assert writer.file_names("index") == ["index/changed", "index/kept"]
            writer.commit()
    for view, contents in ((before, [b"old"] * 3), (graph.view(), [b"newest", b"old"])):
        assert [view.file(name).read_bytes() for name in view.file_names("index")] == contents


def test_symbolic_links_to_a_graph_on_another_disk_outlast_its_commits(tmp_path):
    (tmp_path / "sitecustomize.py").write_text(ON_ANOTHER_DISK)
    store("g", {"urn:g": ["<urn:s> <urn:p> <urn:o>"]})
    variables = {"PYTHONPATH": os.pathsep.join([str(tmp_path), *sys.path]), "TMPDIR": str(tmp_path)}
    with serving("g", **variables) as server:
        for number in range(3):
            store("g", {"urn:h": [f"<urn:s> <urn:p> <urn:o{number}>"]})
            assert sorted(server.rows(ONE)) == [("urn:o",), (f"urn:o{number}",)]
        eventually(lambda: len(list(tmp_path.glob("lids-serve-*/*"))) == 1)
        store("g", {"urn:h": []})  # which sweeps the snapshots that nobody holds
        assert server.rows(ONE) == [("urn:o",)]
        eventually(lambda: len(list(tmp_path.glob("lids-serve-*/*"))) == 1)
        links = [path for path in tmp_path.glob("lids-serve-*/*/*") if path.is_symlink()]
        assert links
        assert all(map(Path.exists, links))
