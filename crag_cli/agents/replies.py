"""Replies for an agent: compact, never larger than a cap, and in words that fit its tools."""

import json
import re
from typing import Any

from crag_cli.errors import CragError
from crag_cli.plain_data import as_json

Reply = dict[str, Any]
# Under the 10,000 tokens at which clients begin to warn.
MOST_CHARACTERS = 24_000
_TOOLS = {"search": "search", "map": "map", "show": "read", "merge": "merge", "history": "status"}


def compact(result: object, *left_out: str) -> Reply:
    """Without what is null or empty, at any depth."""

    def trimmed(value: Any) -> Any:
        if isinstance(value, dict):
            return {k: trimmed(v) for k, v in value.items() if k not in left_out and v not in (None, "", [], {})}
        return [trimmed(item) for item in value] if isinstance(value, list) else value

    reply: Reply = trimmed(as_json(result))
    return reply


def capped(reply: Reply) -> Reply:
    """Halves the largest part until it fits, and says so."""
    if "warnings" in reply:
        reply["warnings"] = list(map(for_tools, reply["warnings"]))
    while len(as_text(reply)) > MOST_CHARACTERS:
        name = max(reply, key=lambda key: len(as_text(reply[key])))
        part = reply[name]
        reply[name] = dict(list(part.items())[: len(part) // 2]) if isinstance(part, dict) else part[: len(part) // 2]
        reply["cut"] = f"`{name}` was too long, and is cut. Ask for less at a time, or read the note itself."
    return reply


def as_text(reply: object) -> str:
    return json.dumps(reply, ensure_ascii=False, separators=(",", ":"))


def as_error(error: CragError) -> Reply:
    return {
        "error": {"code": error.code, "message": for_tools(error.message)[:2000], "hint": for_tools(error.hint)[:2000]}
    }


def for_tools(text: str) -> str:
    """An agent has tools and arguments, where a person has commands and flags."""

    def tool(command: re.Match[str]) -> str:
        return f"the `{_TOOLS[command[1]]}` tool{f' on `{command[2]}`' if command[2] else ''}"

    text = re.sub(rf"`crag ({'|'.join(_TOOLS)})(?: ([^`-][^`]*)| -[^`]*)?`", tool, text)
    text = re.sub(r"(?<![\w`-])--(old|section|append|create)\b", r"`\1`", text)
    return re.sub(r"Run (`crag \w+`)", r"Ask the owner to run \1", text)
