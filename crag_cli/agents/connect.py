"""`crag connect`: crag's entries in a Claude Code project's two settings files, and nothing else of them."""

import json
import os
import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from crag_cli.agents.hooks import EVENTS, READING, WRITING
from crag_cli.bundled import own_command
from crag_cli.disk import replace_file
from crag_cli.errors import CragError
from crag_cli.notes.encoding import Decoded, decode
from crag_cli.notes.source import Source

SERVERS, SETTINGS = ".mcp.json", ".claude/settings.json"
_MATCHERS = {"pre-tool-use": (*READING, *WRITING), "post-tool-use": WRITING}
_TIMEOUT_SECONDS = 30
Json = dict[str, Any]


@dataclass(frozen=True)
class Connection:
    """`entry` is the server for any MCP client's settings."""

    actor: str | None
    project: str
    changed: list[str]
    entry: Json | None


def entry_for(root: Path, actor: str, *, read_only: bool) -> Json:
    command, *arguments = own_command()
    arguments += ["mcp", *(["--read-only"] if read_only else [])]
    return {
        "type": "stdio",
        "command": command,
        "args": arguments,
        "env": {"CRAG_VAULT": str(root), "CRAG_ACTOR": actor},
    }


def connect(project: Path, entry: Json | None) -> Connection:
    """Without an `entry`, crag's are taken out. Both files are read and worked out before either is written."""
    if not project.is_dir():
        raise CragError("not_a_folder", f"{project} is not a folder.", "Name the folder that you run Claude Code in.")
    files = {name: _JsonFile(project / name) for name in (SERVERS, SETTINGS)}
    servers, settings = files[SERVERS].content, files[SETTINGS].content
    try:
        _take_out(servers, settings)
        if entry:
            _put_in(servers, settings, entry)
    except (AttributeError, TypeError) as error:
        message = f"{SERVERS} or {SETTINGS} in {project} is not laid out as Claude Code has it."
        raise CragError("bad_settings", message, "Nothing changed. Mend it, then run the command again.") from error
    changed = [name for name, file in files.items() if file.save()]
    return Connection(entry["env"]["CRAG_ACTOR"] if entry else None, str(project), changed, entry)


def _put_in(servers: Json, settings: Json, entry: Json) -> None:
    variables = settings.setdefault("env", {})
    if "crag" in servers.setdefault("mcpServers", {}):
        raise CragError("exists", f'{SERVERS} has another server called "crag".', "Nothing changed. Rename that one.")
    for name, value in entry["env"].items():
        if variables.get(name, value) != value:
            raise CragError("exists", f"{SETTINGS} sets {name} to something else.", "Nothing changed. Remove it there.")
    servers["mcpServers"]["crag"] = entry
    variables.update(entry["env"])  # so that crag in the agent's shell is the agent too
    command, *arguments = own_command()
    for word, event in EVENTS.items():
        own = [*arguments, "hook", word, "--vault", entry["env"]["CRAG_VAULT"], "--as", entry["env"]["CRAG_ACTOR"]]
        matcher = {"matcher": "|".join(_MATCHERS[word])} if word in _MATCHERS else {}
        handler = {"type": "command", "command": command, "args": own, "timeout": _TIMEOUT_SECONDS}
        settings.setdefault("hooks", {}).setdefault(event, []).append({**matcher, "hooks": [handler]})


def _take_out(servers: Json, settings: Json) -> None:
    """A variable is crag's own if its hooks have that value."""
    if _runs_crag(servers.get("mcpServers", {}).get("crag", {}), "mcp"):
        _drop(servers, "mcpServers", "crag")
    for event in EVENTS.values():
        groups = settings.get("hooks", {}).get(event, [])
        for group in list(groups):
            for handler in [one for one in group.get("hooks", []) if _runs_crag(one, "hook")]:
                for name in ("CRAG_VAULT", "CRAG_ACTOR"):
                    if settings.get("env", {}).get(name) in handler["args"]:
                        _drop(settings, "env", name)
                group["hooks"].remove(handler)
                if not group["hooks"]:
                    groups.remove(group)
                if not groups:
                    _drop(settings, "hooks", event)


def _runs_crag(entry: Json, command: str) -> bool:
    arguments = entry.get("args", [])
    return command in arguments and (Path(str(entry.get("command"))).stem == "crag" or "crag_cli" in arguments)


def _drop(content: Json, table: str, key: str) -> None:
    del content[table][key]
    if not content[table]:
        del content[table]


class _JsonFile:
    """It is written only if its content has changed, with the encoding, indent and line ends that it had."""

    def __init__(self, path: Path) -> None:
        self._path = Path(os.path.realpath(path))
        try:
            self._decoded: Decoded = decode(self._path.read_bytes() if self._path.exists() else b"")
            self.content: Json = dict(self._original().items())
        except (ValueError, AttributeError, RecursionError) as error:
            hint = "Nothing changed. Mend it, then run the command again."
            raise CragError("bad_settings", f"{path} is not a JSON object: {error}.", hint) from error

    def save(self) -> bool:
        if self.content == self._original():
            return False
        if not self.content:
            self._path.unlink()
            with suppress(OSError):
                if self._path.parent.name == ".claude":
                    self._path.parent.rmdir()
            return True
        indent = re.search(r"\n([ \t]+)", self._decoded.text)
        text = json.dumps(self.content, indent=indent[1] if indent else 2, ensure_ascii=False) + "\n"
        self._path.parent.mkdir(exist_ok=True)
        replace_file(self._path, self._decoded.encode(text.replace("\n", Source(self._decoded.text).newline)))
        return True

    def _original(self) -> Any:
        return json.loads(self._decoded.text.strip() or "{}")
