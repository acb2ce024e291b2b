import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

import lids
from tests import servers

SHARED = Path(__file__).resolve().parents[2] / "shared"

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def pytest_make_parametrize_id(val, argname):
    """Packed bytes hold the time, and every worker has to give a test the same name."""
    return argname if isinstance(val, bytes) else None


@pytest.fixture(autouse=True)
def lids_home(tmp_path_factory, monkeypatch):
    """Each test has graphs of its own, away from the user's."""
    home = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("LIDS_HOME", str(home))
    return home


@pytest.fixture(scope="session")
def shared():
    """Return a path below the public test data that lies beside the checkout, or skip."""

    def find(relative):
        if not (SHARED / relative).exists():
            pytest.skip(f"needs the public test data in ../shared/{relative}")
        return SHARED / relative

    return find


@pytest.fixture(scope="session")
def postgresql():
    yield from _running(servers.PostgreSql)


@pytest.fixture(scope="session")
def mariadb():
    yield from _running(servers.MariaDb)


@pytest.fixture(scope="session")
def s3_server():
    yield from _running(servers.S3)


@pytest.fixture
def s3(s3_server, monkeypatch):
    """The S3 server, with this process and its workers pointed at it and at nothing else."""
    for name in [name for name in os.environ if name.startswith("AWS_")]:
        monkeypatch.delenv(name)
    for name, value in s3_server.environment.items():
        monkeypatch.setenv(name, value)
    s3_server.requests.clear()
    yield s3_server
    s3_server.fault = None


def _running(kind):
    if lacking := kind.lacking():
        pytest.skip(f"needs {lacking}")
    with kind() as server:
        yield server


@pytest.fixture
def lake(tmp_path):
    """Write files, given as {relative path: text or bytes}, and return their folder."""

    def write(files, folder="lake"):
        for name, content in files.items():
            path = tmp_path / folder / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / folder

    return write


@pytest.fixture
def graph_of(lake):
    """Write files as `lake` does, and return the graph of them."""

    def build(files, name="lake", **options):
        graph = lids.KnowledgeGraph(name)
        graph.ingest(lake(files, name), jobs=0, **options)
        return graph

    return build
