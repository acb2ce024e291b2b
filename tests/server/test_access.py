import socket

import httpx
import pytest
from starlette.responses import PlainTextResponse
from starlette.testclient import TestClient

from lids.server.access import Access
from tests.server.running import serving, store
from tests.support import run_lids


def status_of(headers, *, token=None, hosts=(), is_public=False):
    app = Access(PlainTextResponse("in"), token=token, hosts=hosts, is_public=is_public)
    return TestClient(app).get("/", headers={"host": "localhost"} | headers).status_code


@pytest.mark.parametrize(
    ("host", "on_loopback", "in_public"),
    [
        ("localhost:9", 200, 200),
        ("LocalHost.", 200, 200),
        ("127.0.0.1:9", 200, 200),
        ("[::1]:9", 200, 200),
        ("graph.test", 200, 200),
        ("192.0.2.1", 403, 200),
        ("other.test", 403, 403),
        ("localhost.other.test", 403, 403),
        ("127.0.0.1.other.test", 403, 403),
        ("localhost:9@other.test", 403, 403),
        ("[127.0.0.1]", 403, 403),
        ("", 403, 403),
    ],
)
def test_the_host_header_must_name_the_server(host, on_loopback, in_public):
    assert status_of({"host": host}, hosts=["Graph.test"]) == on_loopback
    assert status_of({"host": host}, hosts=["Graph.test"], is_public=True) == in_public


@pytest.mark.parametrize(
    ("authorization", "status"),
    [
        ("Bearer open-sesame", 200),
        ("Basic YW55Om9wZW4tc2VzYW1l", 200),
        ("Bearer open", 401),
        ("open-sesame", 401),
        ("Basic !", 401),
        ("Basic a", 401),
        ("", 401),
    ],
)
def test_the_token(authorization, status):
    assert status_of({"authorization": authorization}, token="open-sesame") == status


def test_another_site_may_link_here_and_nothing_else():
    foreign = {"sec-fetch-site": "cross-site"}
    assert status_of(foreign | {"sec-fetch-dest": "document", "sec-fetch-user": "?1"}) == 200
    assert status_of(foreign | {"sec-fetch-dest": "document"}) == 403
    assert status_of(foreign | {"sec-fetch-dest": "image"}) == 403


def test_the_defaults_are_closed(site):
    assert site.client.base_url.host == "127.0.0.1"
    for path in ("/", "/sparql", "/static/lids.css", "/absent"):
        assert site.client.get(path, headers={"host": "other.test"}).status_code == 403
        for method in ("GET", "OPTIONS"):
            headers = site.client.request(method, path, headers={"origin": "http://a.test"}).headers
            assert not [name for name in headers if name.startswith("access-control")]
            assert "default-src 'none'" in headers["content-security-policy"]
    assert "POST" in site.client.put("/sparql").headers["allow"]


def test_a_running_server_asks_for_its_token_everywhere():
    store("g", {"urn:g": ["<urn:s> <urn:p> <urn:o>"]})
    with serving("g", LIDS_TOKEN="open-sesame") as server:
        for path in ("/", "/sparql", "/query", "/result.csv?query=ASK{}", "/static/lids.css"):
            assert server.client.get(path).status_code == 401
            assert server.client.get(path, auth=httpx.BasicAuth("", "open-sesame")).is_success


def test_what_stops_the_command_is_said_plainly(monkeypatch):
    monkeypatch.delenv("LIDS_TOKEN", raising=False)
    store("g", {"urn:g": ["<urn:s> <urn:p> <urn:o>"]})
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        for arguments, status, message in [
            (["absent"], 1, "The graphs are: g"),
            (["g"], 1, "--port 0 picks"),
            # Refused before it listens; and the port is taken, so it never could.
            (["g", "--host", "0.0.0.0", "--token", " "], 2, "needs a token"),
        ]:
            result = run_lids("serve", *arguments, "--port", port, timeout=60)
            assert (result.returncode, result.stdout) == (status, "")
            assert message in result.stderr
            assert "Traceback" not in result.stderr
