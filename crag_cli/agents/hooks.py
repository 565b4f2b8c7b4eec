"""Claude Code's hooks. With no objection they print nothing, since `allow` would skip the user's own prompt."""

import json
import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from crag_cli import CragError, Vault
from crag_cli.agents import UNNAMED
from crag_cli.errors import UsageError
from crag_cli.workspace import find_root

if TYPE_CHECKING:
    from crag_cli.hosting.direct import Replacement

EVENTS = {"session-start": "SessionStart", "pre-tool-use": "PreToolUse", "post-tool-use": "PostToolUse"}
READING, WRITING = ("Read", "Grep"), ("Write", "Edit", "MultiEdit")
# Claude Code puts a longer string in a file, and shows only its start.
_LONGEST = 9_500


def answer(given: str, event: str | None, vault_path: str | None, actor: str | None) -> dict[str, Any] | None:
    call = _parsed(given)
    name = EVENTS.get(event or "") or call.get("hook_event_name")
    cwd = Path(str(call.get("cwd") or "."))
    conversation = str(call.get("session_id") or "")

    def opened(root: Path) -> Vault:
        return Vault.open(root, actor or UNNAMED, conversation=conversation)

    if name == "SessionStart" and (root := _root(vault_path, cwd)):
        with opened(root) as vault:
            return _output(name, additionalContext=_briefing(vault, cwd))
    tool, arguments = call.get("tool_name"), call.get("tool_input")
    named = isinstance(arguments, dict) and (
        arguments.get("file_path") or arguments.get("path") or (tool == "Grep" and ".")
    )
    if name not in ("PreToolUse", "PostToolUse") or tool not in (*READING, *WRITING) or not isinstance(named, str):
        return None
    file = Path(os.path.realpath(cwd / os.path.expanduser(named.replace("\0", ""))))
    root = _root(vault_path, file)
    if not root or not file.is_relative_to(root) or (name == "PostToolUse" and tool in READING):
        return None
    try:
        with opened(root) as vault:
            return _ruled(vault, name, tool, file.relative_to(root).as_posix(), call["tool_input"])
    except Exception as error:
        if name != "PreToolUse":
            raise
        # Inside the vault, what can't be checked doesn't go ahead.
        reason = str(error) if isinstance(error, CragError) else f"crag's check failed with {type(error).__name__}."
        return _output(name, permissionDecision="deny", permissionDecisionReason=reason)


def _parsed(given: str) -> dict[str, Any]:
    try:
        if isinstance(call := json.loads(given), dict):
            return call
    except (ValueError, RecursionError):
        pass
    raise UsageError("A hook reads one JSON object from standard input.", "`crag connect` sets the hooks up.")


def _root(vault_path: str | None, near: Path) -> Path | None:
    if vault_path is not None or "CRAG_VAULT" in os.environ:
        return find_root(vault_path)
    real = Path(os.path.realpath(near))
    return next((folder for folder in (real, *real.parents) if os.path.isdir(folder / ".crag")), None)


def _briefing(vault: Vault, cwd: Path) -> str:
    found = vault.context(within=vault.place_of(cwd))
    return f"The user's notes are a crag vault at {vault.root}.\n\n{vault.guide()[: _LONGEST // 3]}\n\n{found.text}"


def _ruled(vault: Vault, event: str, tool: str, path: str, arguments: Mapping[str, Any]) -> dict[str, Any] | None:
    if event == "PostToolUse":
        ruling = vault.after_write(path)
    elif tool in READING:
        ruling = vault.before_read(path, below=tool == "Grep" and _may_match_notes(arguments))
    else:
        ruling = vault.before_write(path, _replacements(tool, arguments))
    if ruling.refusal:
        return _output(event, permissionDecision="deny", permissionDecisionReason=ruling.refusal)
    return _output(event, additionalContext="\n".join(ruling.remarks)) if ruling.remarks else None


def _may_match_notes(arguments: Mapping[str, Any]) -> bool:
    is_for_code = re.fullmatch(r"[\w*/.-]*\.(?!md$)\w+", str(arguments.get("glob") or ""), re.IGNORECASE)
    return not is_for_code and arguments.get("type") in (None, "", "md", "markdown", "all")


def _replacements(tool: str, arguments: Mapping[str, Any]) -> "list[Replacement]":
    if tool == "Write":
        return [(None, str(arguments["content"]), False)]
    edits = arguments["edits"] if tool == "MultiEdit" else [arguments]
    return [(str(edit["old_string"]), str(edit["new_string"]), bool(edit.get("replace_all"))) for edit in edits]


def _output(event: str, **said: str) -> dict[str, Any]:
    return {"hookSpecificOutput": {"hookEventName": event, **{key: text[:_LONGEST] for key, text in said.items()}}}
