"""Warm searches through the official MCP client over stdio: their time, and the size of ten hits.

python benchmarks/mcp_search.py SCRATCH DATA/tldr --folder pages
"""

import argparse
import asyncio
import os
import random
import statistics
import time
from pathlib import Path

from common import CRAG, crag, part_of, unpacked
from mcp import Client, StdioServerParameters


async def measure(root: Path, queries: list[str]) -> None:
    times, sizes = [], []
    async with Client(StdioServerParameters(command=str(CRAG), args=["mcp"], cwd=root, env=dict(os.environ))) as client:
        await client.call_tool("search", {"query": "warm up"})
        for query in queries:
            started = time.perf_counter()
            result = await client.call_tool("search", {"query": query})
            times.append((time.perf_counter() - started) * 1000)
            sizes.append(len(result.content[0].text.encode()))
            assert result.structured_content["mode"] == "hybrid"
    print(f"median {statistics.median(times):.0f} ms, p95 {statistics.quantiles(times, n=20)[-1]:.0f} ms")
    print(f"ten hits: median {statistics.median(sizes):.0f} bytes, largest {max(sizes)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scratch", type=Path)
    parser.add_argument("set", type=Path)
    parser.add_argument("--folder", default="")
    arguments = parser.parse_args()
    root = part_of(unpacked(arguments.set, arguments.scratch), arguments.folder)
    crag(root, "index")
    crag(root, "sleep")
    # What the notes' own list items say, such as "Extract an archive into the current directory".
    items = [
        line[2:] for file in sorted(root.rglob("*.md")) for line in file.read_text().splitlines() if line[:2] == "- "
    ]
    asyncio.run(measure(root, random.Random(1).sample(items, 200)))


if __name__ == "__main__":
    main()
