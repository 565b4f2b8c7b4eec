import socket
import tomllib
from pathlib import Path

import pytest

from crag_cli import Vault
from crag_cli.indexing import mirrors


def test_meilisearch_killed_during_an_index_ends_with_exactly_the_chunks(own_meilisearch, make, root, monkeypatch):
    monkeypatch.setattr(mirrors, "_BATCH", 20)
    vault = make({f"{n}.md": f"# Kiln {n}\n\nFired.\n\n## More\n\nCooled." for n in range(60)})

    def kill(step, done, total):
        if step == "Filling Meilisearch" and 20 <= done < total:
            own_meilisearch.kill()

    with Vault.open(root, progress=kill) as first:
        assert "Meilisearch" in first.index().warnings[0]
    assert vault.edit("1", "Marzipan.", append=True).status == vault.remove("2").status == "written"
    result = vault.search("marzipan")
    assert (result.hits[0].path, "doesn't answer" in result.warnings[0]) == ("1.md", True)
    assert not Vault.doctor(root).ok
    own_meilisearch.start()
    report = vault.index()
    assert (report.warnings, len(vault._space.mirrors["keyword"].versions())) == ([], report.chunks)
    assert vault.search("marzipan").warnings == [] and Vault.doctor(root).ok


def test_a_wrong_key_is_named_and_never_printed(own_meilisearch, crag, write, monkeypatch):
    write({"a.md": "kiln"})
    monkeypatch.setenv("CRAG_MEILISEARCH_URL", own_meilisearch.url.replace("//", "//me:hunter2@"))
    for key in ("hunter2", "hunter2\nx"):
        monkeypatch.setenv("CRAG_MEILISEARCH_KEY", key)
        runs = [
            crag(*command)
            for command in (["index"], ["search", "kiln"], ["doctor"], ["status"], ["schedule"], ["sleep"])
        ]
        assert "hunter2" not in repr(runs) and "Meilisearch" in runs[0].err and "a.md" in runs[1].out


def test_servers_that_hang_are_given_up_on(make, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        for name in ("CRAG_MEILISEARCH_URL", "CRAG_QDRANT_URL"):
            monkeypatch.setenv(name, f"http://127.0.0.1:{silent.getsockname()[1]}")
        result = make({"a.md": "kiln"}, "engines.answer_seconds = 0.05").search("kiln")
    assert (result.mode, len(result.hits), [warning.split()[0] for warning in result.warnings]) == (
        "hybrid",
        1,
        ["Meilisearch", "Qdrant"],
    )


def test_qdrants_folder_serves_one_process_and_the_other_falls_back(make):
    first = make({"a.md": "kiln"}, "engines.qdrant.url = '.crag/qdrant'")
    first.index()
    result = make().search("kiln")
    assert result.hits and "is in use" in result.warnings[0]


def test_shards_replicas_and_the_key_reach_a_qdrant_server(make, stand_in, monkeypatch):
    def answer(request):
        result = {"exists": False} if request.path.endswith("exists") else True
        return (200, {"result": result, "status": "ok", "time": 0}, {}) if request.command != "POST" else (500, {}, {})

    server = stand_in(answer)
    server.RequestHandlerClass.do_PUT = server.RequestHandlerClass.do_POST
    monkeypatch.setenv("CRAG_QDRANT_KEY", "k")
    make({"a.md": "kiln"}, f"engines.qdrant = {{ url = '{server.url}', shards = 3, replicas = 2 }}").index()
    made = next(request for request in server.requests if request.command == "PUT")
    assert (made.body["shard_number"], made.body["replication_factor"], made.headers["api-key"]) == (3, 2, "k")


@pytest.mark.parametrize("url", ["localhost:7700", "ftp://localhost"])
def test_an_address_that_is_none_says_so(make, url):
    assert (
        "Begin it with http" in make({"a.md": "kiln"}, f"engines.meilisearch.url = '{url}'").search("kiln").warnings[0]
    )


def test_the_team_settings_are_valid(make):
    text = (Path(__file__).parents[2] / "configs/team.toml").read_text()
    assert make(config=text)._space.settings.engines.qdrant.shards == tomllib.loads(text)["engines"]["qdrant"]["shards"]
