import json
import os
import subprocess
from contextlib import nullcontext

import httpx2
import pytest
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

from crag_cli.agents.mcp_server import mcp_server

pytestmark = pytest.mark.anyio


def in_process(vault, read_only=False):
    return Client(mcp_server(vault, lambda request: nullcontext(), vault.guide(), read_only=read_only))


async def call(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert json.loads(result.content[0].text) == result.structured_content
    assert result.is_error == ("error" in result.structured_content)
    return result.structured_content


@pytest.mark.parametrize("handshake", ["auto", "legacy"])
@pytest.mark.parametrize("transport", ["stdio", "http"])
async def test_orient_search_read_merge_queued_approved_visible(process, command, root, served, transport, handshake):
    process("init", "--example")
    if transport == "stdio":
        server = StdioServerParameters(
            command=str(command), args=["mcp", "--as", "scribe"], cwd=root, env=dict(os.environ)
        )
    else:
        http = httpx2.AsyncClient(
            headers={"Authorization": f"Bearer {process('token', 'create', 'scribe').out.strip()}"},
            timeout=60,
            trust_env=False,
        )
        server = streamable_http_client(f"{served()}/mcp", http_client=http)
    async with Client(server, mode=handshake) as client:
        assert "Agent guide" in client.instructions
        assert "level 1" in (await call(client, "context"))["text"]
        found = await call(client, "search", query="who leads the booking site?")
        assert (found["mode"], len(found["hits"]), len(json.dumps(found)) < 5000) == ("hybrid", 10, True)
        note = await call(client, "read", note="Mara Lind")
        assert "Bergen" in note["text"] and "warnings" not in note
        queued = await call(client, "merge", note=note["path"], text="Mara Lind speaks Faroese.", expect=note["hash"])
        assert (queued["status"], "crag review" in queued["next"]) == ("queued", True)
        assert (await call(client, "status"))["waiting"][0]["by"] == "scribe"
        assert "Faroese" not in (await call(client, "read", note="Mara Lind"))["text"]
        assert process("review", "approve", str(queued["review_ids"][0])).code == 0
        assert "Faroese" in (await call(client, "search", query="Faroese"))["hits"][0]["snippet"]


async def test_the_tools_are_few_small_and_hinted(make):
    async with in_process(make(actor="a")) as client:
        tools = {tool.name: tool for tool in (await client.list_tools()).tools}
    assert len(tools) <= 12 and tools["search"].input_schema["required"] == ["query"]
    assert len(json.dumps([tool.model_dump(mode="json", exclude_none=True) for tool in tools.values()])) < 12_000
    hints = {name: (tool.annotations.read_only_hint, tool.annotations.destructive_hint) for name, tool in tools.items()}
    assert (hints["search"], hints["new"], hints["remove"]) == ((True, False), (False, False), (False, True))


async def test_read_only_offers_and_allows_no_write(make):
    async with in_process(make({"a.md": "x"}, actor="a"), read_only=True) as client:
        assert all(tool.annotations.read_only_hint for tool in (await client.list_tools()).tools)
        assert (await call(client, "remove", note="a"))["error"]["code"] == "refused"


async def test_every_write_tool_works_within_trust(make, root):
    make().grant("a", 3)
    async with in_process(make(actor="a")) as client:
        for tool, arguments in [
            ("new", {"path": "work/kiln", "body": "The kiln is hot."}),
            ("merge", {"text": "Kiln is run by Ila Varga."}),
            ("edit", {"note": "kiln", "old": "hot", "new": "cold"}),
            ("edit", {"note": "kiln", "key": "status", "new": "active"}),
            ("move", {"note": "kiln", "to": "work/oven"}),
            ("remove", {"note": "oven"}),
            ("undo", {}),
        ]:
            assert (await call(client, tool, **arguments))["status"] == "written", tool
    assert all(said in (root / "work/oven.md").read_text() for said in ("cold", "Ila Varga", "status: active"))


async def test_huge_things_come_in_pages_that_say_how_to_go_on(make):
    text = "".join(f'## Part {n}\n\n"\\图书馆 kiln {n}\n' for n in range(3000))
    async with in_process(make({"big.md": text} | {f"x/{n}.md": "a" for n in range(70)}, actor="a")) as client:
        pages = [await call(client, "read", note="big")]
        while "next_offset" in pages[-1]:
            assert f"offset={pages[-1]['next_offset']}" in pages[-1]["cut"]
            pages.append(await call(client, "read", note="big", offset=pages[-1]["next_offset"]))
        assert "".join(page["text"] for page in pages) == text and len(pages) > 3
        assert "the `map` tool" in pages[0]["warnings"][0]
        for reply in (await call(client, "read", note="big", outline=True), await call(client, "remove", note="big")):
            assert "cut" in reply and len(json.dumps(reply, ensure_ascii=False, separators=(",", ":"))) <= 24_000
        assert len((await call(client, "map", folder="x", offset=60))["notes"]) == 10


@pytest.mark.parametrize(
    ("tool", "arguments", "said"),
    [
        ("read", {"note": "../../etc/hostname"}, "outside the vault"),
        ("read", {"note": "nothing like it"}, "the `search` tool"),
        ("new", {"path": "../x"}, "outside the vault"),
        ("search", {"q": "x"}, "`q`: no such argument"),
        ("search", {"query": "x", "limit": "many"}, "`limit`"),
        ("search", {"query": "x" * 20_000}, "longer than"),
        ("graph", {}, "either an entity"),
        ("approve", {}, "no tool"),
    ],
)
async def test_bad_input_is_explained_and_the_server_lives_on(make, tool, arguments, said):
    async with in_process(make({"a.md": "kiln"}, actor="a")) as client:
        assert said in str(await call(client, tool, **arguments))
        assert (await call(client, "search", query="kiln"))["hits"]


async def test_it_serves_the_edited_guide_and_sees_outside_edits(make, write, until):
    vault = make({"kernel/agent-guide.md": "Be brief."}, actor="a")
    vault.stay_warm()
    async with in_process(vault) as client:
        write({"kernel/agent-guide.md": "Be kind.", "a.md": "marzipan"})
        assert (await client.read_resource("crag://guide")).contents[0].text == "Be kind."
        until(lambda: vault.search("marzipan", mode="keyword").hits)


def test_without_a_name_it_is_not_the_owner_and_it_outlives_malformed_json(command, root):
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "t", "version": "1"}}
    with subprocess.Popen(
        [command, "mcp"], cwd=root, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as server:

        def ask(number, method, params):
            print(
                json.dumps({"jsonrpc": "2.0", "id": number, "method": method, "params": params}),
                file=server.stdin,
                flush=True,
            )
            return next(reply for reply in map(json.loads, server.stdout) if reply.get("id") == number)["result"]

        ask(1, "initialize", hello)
        print('{"jsonrpc": "2.0", "method": "notifications/initialized"}\n{broken', file=server.stdin)
        status = ask(2, "tools/call", {"name": "status"})["structuredContent"]
        server.stdin.close()
        assert (status["actor"], status["trust_level"], server.wait(60)) == ("agent", 1, 0)
