"""Changes to files as a unified diff."""

import difflib
from collections.abc import Iterable

from crag_cli.memory.journal import FileChange
from crag_cli.notes.encoding import decode
from crag_cli.notes.source import LINE_BREAK


def diff_of(files: Iterable[FileChange]) -> str:
    lines = []
    for file in files:
        before = _lines(file.before) if file.kind != "created" else []
        after = _lines(file.after) if file.kind != "removed" else []
        lines.append("--- /dev/null" if file.kind == "created" else f"--- {file.source}")
        lines.append("+++ /dev/null" if file.kind == "removed" else f"+++ {file.path}")
        lines += list(difflib.unified_diff(before, after, n=2, lineterm=""))[2:]
    return "\n".join(lines)


def _lines(data: bytes | None) -> list[str]:
    lines = LINE_BREAK.split(decode(data).text) if data else []
    return lines[:-1] if lines and not lines[-1] else lines
