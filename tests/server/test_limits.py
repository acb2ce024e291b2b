import asyncio
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from lids.server.answers import Answer
from lids.server.limits import RefusedError
from lids.server.protocol import Outbox
from tests.server.running import MANY_ROWS, ONE, eventually, is_gone, serving, start_runaway, store


@pytest.fixture
def graph():
    store("g", {"urn:g": ["<urn:s> <urn:p> <urn:o>"]})


def test_a_query_past_a_limit_is_stopped_and_others_go_on(graph):
    with (
        serving("g", "--timeout", 3, "--max-memory", 150, "--max-result", 0.5) as server,
        ThreadPoolExecutor() as threads,
    ):
        future, worker = start_runaway(server, threads)
        assert server.rows(ONE) == [("urn:o",)]
        assert (future.result().status_code, "time limit" in future.result().text) == (504, True)
        eventually(lambda: is_gone(worker), seconds=2)

        doublings = " ".join(f"BIND(CONCAT(?x{n}, ?x{n}) AS ?x{n + 1})" for n in range(31))
        response = server.ask(f'SELECT (STRLEN(?x31) AS ?n) {{ BIND("a" AS ?x0) {doublings} }}')
        assert (response.status_code, "memory limit" in response.text) == (507, True)

        for accept in ("text/csv", "application/xml"):
            response = server.ask(f"SELECT * {{ {MANY_ROWS} }}", accept)
            assert (response.status_code, "size limit" in response.text) == (507, True)
        triples = f"CONSTRUCT {{ [] <urn:p> ?a }} {{ {MANY_ROWS} }}"
        assert server.ask(triples).status_code == 507
        assert server.client.get("/result.csv", params={"query": triples}).status_code == 507

        large = server.ask(f"SELECT * {{ {MANY_ROWS} }} LIMIT 25000", "text/csv")
        assert len(large.content) > 300_000
        assert len(large.text.splitlines()) == 25_001


def test_a_runaway_ends_with_its_client_its_worker_or_the_server(graph, tmp_path):
    with serving("g", TMPDIR=str(tmp_path)) as server, ThreadPoolExecutor() as threads:
        future, worker = start_runaway(server, threads, timeout=1.5)
        assert isinstance(future.exception(), httpx.ReadTimeout)
        eventually(lambda: is_gone(worker), seconds=10)

        assert server.rows(ONE) == [("urn:o",)]
        future, worker = start_runaway(server, threads)
        worker.kill()
        assert future.result().status_code == 500

        assert server.rows(ONE) == [("urn:o",)]
        future, _ = start_runaway(server, threads)
        workers = server.workers()
        assert list(tmp_path.iterdir())
        server.process.terminate()
        assert future.result().status_code == 503
        assert server.process.wait(20) == 0
        assert all(map(is_gone, workers))
        assert not list(tmp_path.iterdir())


def test_answers_that_wait_for_slow_clients_are_bounded():
    outbox, large = Outbox(room_mb=1.5), Answer("text/csv", b"x" * 1_000_000)

    async def stall():
        stalled = asyncio.create_task(
            outbox.response(large, {})({}, None, lambda _: asyncio.sleep(9))
        )
        await asyncio.sleep(0)
        with pytest.raises(RefusedError, match="still sending"):
            outbox.response(large, {})
        assert outbox.response(Answer("text/csv", b"small"), {}).body == b"small"
        stalled.cancel()

    asyncio.run(stall())
    assert outbox.response(large, {}).body == large.body
