"""The Progress Log: one dated line for each change that a merge makes."""

import re

from crag_cli.notes.outline import PROGRESS_LOG
from crag_cli.notes.plain import plain, shorten
from crag_cli.notes.splice import block_after, last_written, lines_after
from crag_cli.writing.draft import Draft
from crag_cli.writing.merge.verdict import Verdict
from crag_cli.writing.sections import added_after, end_of_own_text, put


def describe_update(verdict: Verdict) -> str:
    old, new = _quoted(verdict.old_value), _quoted(verdict.new_value)
    if verdict.bearing == "extends" or not verdict.old_value.strip():
        change = f"added {new}"
    else:
        change = f"{old} changed to {new}" if verdict.new_value else f"removed {old}"
    return f"{as_text(verdict.topic)}: {change}" if verdict.topic else change[0].upper() + change[1:]


def describe_addition(text: str) -> str:
    """By its opening alone, so that the log is no second copy of the statement."""
    words = as_text(text).rstrip(".").split()
    return f'Added "{" ".join(words[:6])}{"…" if len(words) > 6 else ""}"'


def write_log(draft: Draft, day: str, descriptions: list[str], source: str) -> None:
    note = draft.note
    entries = [f"- {day}: {description} ({as_text(source)})" for description in descriptions]
    log = next((section for section in note.outline if section.is_history), None)
    if log is None:
        last = last_written(note.source, 1, note.source.line_count)
        put(draft, block_after(note.source, last, f"## {PROGRESS_LOG}\n\n" + "\n".join(entries)))
        return
    last = end_of_own_text(note, log)
    lines = {
        n: re.match(r"([-*+] )?(\d{4}-\d\d-\d\d)", note.source.lines(n, n)) for n in range(log.body_line, last + 1)
    }
    dated = [(number, found[1] or "", found[2]) for number, found in lines.items() if found]
    if dated and dated[0][2] > dated[-1][2]:  # this log has its newest entry first
        put(draft, lines_after(note.source, dated[0][0] - 1, "\n".join(dated[0][1] + entry[2:] for entry in entries)))
    elif dated and not dated[-1][1]:
        put(draft, lines_after(note.source, last, "\n".join(entry[2:] for entry in entries)))
    else:
        put(draft, added_after(note, last, "\n".join(entries)))


def as_text(text: str) -> str:
    """One short line, in which nothing is a link, a tag, a field, a comment or HTML."""
    line = shorten(" ".join(re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", plain(text) or text).split()), 100)
    return re.sub(r"[`\[]|(?<!\S)#|(?<=%)%|(?<=:):|<(?=[\w!/])", r"\\\g<0>", line)


def _quoted(value: str) -> str:
    return f'"{as_text(value)}"'
