from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pytest
import requests
from fastapi.testclient import TestClient

from crag_cli.agents import operations
from crag_cli.agents.door import Door
from crag_cli.agents.http_server import application


@pytest.fixture
def client(make):
    def client(config="", read_only=False):
        owner = make({"a.md": "kiln"}, config)
        door = Door(application(make(), read_only=read_only), make())
        return owner, TestClient(door, headers={"Authorization": f"Bearer {owner.create_token('scribe').token}"})

    return client


def test_no_request_is_served_without_a_live_token(client, root):
    owner, http = client()
    paths = ["/openapi.json", "/mcp", "/docs", "/nowhere", *http.get("/openapi.json").json()["paths"]]
    token = http.headers["Authorization"].split()[1]
    assert not any(token.encode() in file.read_bytes() for file in (root / ".crag").iterdir())
    assert http.get("/v1/status").json()["actor"] == "scribe"
    owner.revoke_token("scribe")
    for header in ("", "Bearer", "Bearer wrong", f"Bearer {token}"):
        for path in paths:
            assert {
                http.request(method, path, headers={"Authorization": header}).status_code for method in ("GET", "POST")
            } == {401}
    assert [entry.outcome for entry in owner.audit(action="token").entries] == ["revoked", "created"]


def test_routes_answer_with_fitting_statuses(client):
    _, http = client("serve.max_kilobytes = 1")
    assert http.get("/v1/search", params={"query": "kiln"}).json()["hits"][0]["path"] == "a.md"
    for path, given, status, said in [
        ("merge", {"json": {"note": "a", "text": "It is hot."}}, 202, "queued"),
        ("read", {"json": {"note": "b"}}, 404, "no_such_note"),
        ("read", {"json": {"note": "/etc/hostname"}}, 400, "outside_vault"),
        ("new", {"json": {"path": "../x"}}, 403, "refused"),
        ("search", {"json": {"query": "x", "as": "owner"}}, 400, "no such argument"),
        ("search", {"content": "{", "headers": {"Content-Type": "application/json"}}, 400, "not valid JSON"),
        ("search", {"content": iter([b"x" * 600] * 2)}, 413, "too_large"),
        ("sleep", {}, 404, "openapi"),
        ("status", {}, 200, "scribe"),
    ]:
        reply = http.post(f"/v1/{path}", **given)
        assert (reply.status_code, said in reply.text) == (status, True), reply.text


def test_read_only_has_no_route_that_writes(client):
    assert client(read_only=True)[1].post("/v1/remove", json={"note": "a"}).status_code == 404


def test_429_when_critical_and_busy(client, monkeypatch):
    _, http = client("energy.costs.search = 75\nserve.busy_requests = 1")
    entered, leave = Event(), Event()
    monkeypatch.setattr(operations.Map, "run", lambda *_: {"waited": entered.set() or leave.wait(60)})
    http.get("/v1/search", params={"query": "kiln"})
    with ThreadPoolExecutor() as pool:
        slow = pool.submit(http.get, "/v1/map")
        entered.wait(60)
        refused = http.get("/v1/read", params={"note": "a"})
        leave.set()
    assert (refused.status_code, refused.headers["Retry-After"], slow.result().status_code) == (429, "5", 200)
    assert http.get("/v1/read", params={"note": "a"}).status_code == 200


def test_503_when_protective_and_then_it_sleeps_and_recovers(process, write, served, until):
    write({"a.md": "kiln", ".crag/config.toml": "energy.costs.search = 31\nserve.idle_seconds = 3"})
    token = process("token", "create", "looper").out.strip()
    with requests.Session() as http:
        http.trust_env, http.headers["Authorization"], url = False, f"Bearer {token}", served()
        refused = until(lambda: next(([r] for r in [http.get(f"{url}/v1/search?query=kiln")] if not r.ok), None))[0]
        assert (refused.status_code, int(refused.headers["Retry-After"]) > 0) == (503, True)
        until(lambda: http.get(f"{url}/v1/status").json()["energy"]["state"] == "optimal")
        assert http.get(f"{url}/v1/search?query=kiln").ok
    assert "throttled" in process("audit").out
    assert "can't be listened on" in process("serve", "--port", url.rpartition(":")[2]).err
