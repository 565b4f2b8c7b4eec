"""Setting one of a note's own fields, in the style that it has."""

import json
import re

from crag_cli.errors import CragError
from crag_cli.notes.fields import Value, split_list
from crag_cli.notes.header import Entry, Header, read_header
from crag_cli.notes.note import Note
from crag_cli.notes.source import LINE_BREAK, Source
from crag_cli.notes.splice import Splice, lines_after, spliced
from crag_cli.notes.words import fold

NewValue = str | list[str] | None

_SAFE_PLAIN = re.compile(r"(?!.*(?:: | #|:$|\s$))(?:[\w(./~$+]|-(?=\w))[^\n]*")
# What a YAML 1.1 reader would turn into something other than what was typed.
_MISREAD = re.compile(
    r"y|n|yes|no|on|off|null|~|[-+]?0\d+|[-+]?\d+(?::\d+)+|[-+]?\d+\.\d+0|0[xob]\w+|\d[\d_]*_\d*", re.I
)


def with_field(note: Note, key: str, value: NewValue) -> str:
    """The note's text with `key` set, or removed for None. Refuses rather than disturb another key."""
    header, source = note.header, note.source
    if header and (header.broken or header.flaws):
        flaw = header.flaws[0]
        raise CragError("bad_header", f"{note.path}:{flaw.line}: {flaw.message}", "Then run the command again.")
    entry = entry_named(note, key)
    properties = [field for field in note.fields[len(header.entries) if header else 0 :] if field.of_note]
    line = next((field.line for field in properties if fold(field.key) == fold(key)), None)
    if not entry and (line or (properties and not header)):
        return spliced(source.text, _property(note, key, value, line, properties[-1].line))
    if not entry and value is None:
        return source.text
    if not header:
        text = spliced(source.text, [Splice(0, 0, f"---\n{_pair(key, value)}\n---\n")])
    else:
        text = spliced(source.text, [_changed(source, entry, value) if entry else _added(source, header, key, value)])
    _verify(note, text, entry.key if entry else key, value)
    return text


def entry_named(note: Note, key: str) -> Entry | None:
    entries = note.header.entries if note.header else []
    alike = [entry for entry in entries if fold(entry.key) == fold(key)]
    return min(alike, key=lambda entry: entry.key != key, default=None)


def _property(note: Note, key: str, value: NewValue, line: int | None, last: int) -> list[Splice]:
    """A `key:: value` line at the top of a note, which has no way to quote."""
    source = note.source
    if value is None:
        return [Splice(source.start(line), source.start(line + 1), "")] if line else []
    text = ", ".join(value) if isinstance(value, list) else value
    if LINE_BREAK.search(text) or not re.fullmatch(r"\w[\w ./-]*", key):
        raise CragError(
            "cannot_set", f"{note.path} has `key:: value` lines, which hold one line each.", "Use one line."
        )
    if not line:
        indent = "  " if source.lines(last, last).startswith(("- ", "  ")) else ""
        return [lines_after(source, last, f"{indent}{key}:: {text}")]
    return [Splice(source.text.index("::", source.start(line)) + 2, source.end(line), f" {text}")]


def _added(source: Source, header: Header, key: str, value: NewValue) -> Splice:
    first = header.entries[0] if header.entries else None
    indent = source.text[source.start(first.line) : first.key_start] if first else ""
    return Splice(header.end, header.end, f"{indent}{_pair(key, value)}\n")


def _changed(source: Source, entry: Entry, value: NewValue) -> Splice:
    typed = source.text[entry.start : entry.end].rstrip()
    end = entry.start + len(typed)
    if value is None:
        return Splice(source.start(entry.line), source.start(source.line_at(end) + 1), "")
    if value == entry.value:
        return Splice(end, end, "")
    if isinstance(value, list) and isinstance(entry.value, list) and value and typed.startswith("-"):
        return _block_list(source, entry, entry.value, value)
    text = _flow_list(value, typed) if isinstance(value, list) else _scalar(value, typed[:1])
    if not typed or source.line_at(entry.start) > entry.line:
        return Splice(source.text.index(":", entry.key_start + len(entry.key)) + 1, end, f" {text}")
    return Splice(entry.start, end, text)


def _block_list(source: Source, entry: Entry, old: list[Value], new: list[str]) -> Splice:
    """Items that stay keep their lines, and comments keep theirs."""
    first, last = source.line_at(entry.start), source.line_at(entry.end - 1)
    lines = LINE_BREAK.split(source.text[source.start(first) : source.end(last)])
    marker = re.match(r"\s*- *", lines[0])
    prefix = marker.group() if marker and marker.group().endswith(" ") else "  - "
    items = [line for line in lines if line.startswith(prefix.rstrip())]
    kept = dict(zip(map(str, old), items, strict=True)) if len(items) == len(old) else {}
    comments = [line for line in lines if line.lstrip().startswith("#")]
    written = [kept.get(item) or prefix + _scalar(item, lines[0][len(prefix) :][:1]) for item in new]
    for comment in comments:
        written.insert(lines.index(comment), comment)
    return Splice(source.start(first), source.end(last), "\n".join(written))


def _pair(key: str, value: NewValue) -> str:
    name = key if re.fullmatch(r"\w(?:[\w ./-]*\w)?", key) else _scalar(key, '"')
    return f"{name}: {_flow_list(value, '') if isinstance(value, list) else _scalar(value or '', '')}"


def _flow_list(items: list[str], typed: str) -> str:
    quote = typed.lstrip("[ ")[:1]
    return "[" + ", ".join(_scalar(item, '"' if re.search(r"[,\[\]{}:?]", item) else quote) for item in items) + "]"


def _scalar(text: str, quote: str) -> str:
    """`quote` is the first character of the value that this replaces."""
    if text.isprintable() and quote == "'":
        return "'" + text.replace("'", "''") + "'"
    if text.isprintable() and quote != '"' and _SAFE_PLAIN.fullmatch(text) and not _MISREAD.fullmatch(text):
        return text
    quoted = json.dumps(text, ensure_ascii=False)
    return re.sub("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]", lambda char: f"\\u{ord(char.group()):04x}", quoted)


def _verify(note: Note, text: str, key: str, value: NewValue) -> None:
    wanted: dict[str, object] = {entry.key: entry.value for entry in note.header.entries} if note.header else {}
    wanted = {name: item for name, item in (wanted | {key: value}).items() if item is not None}
    after = read_header(Source(text))
    entry = entry_named(note, key)
    anchored = entry and note.source.text.startswith("&", entry.start)
    if not after or after.flaws or anchored or {entry.key: entry.value for entry in after.entries} != wanted:
        message = f"{note.path}: `{key}` can't be set without disturbing the rest of the header."
        raise CragError("cannot_set", message, "Change it in an editor.")


def value_for(note: Note, key: str, typed: str | list[str]) -> str | list[str]:
    """A typed value as a list where the key holds one, or where it is written as one."""
    entry = entry_named(note, key)
    holds_list = fold(key) in ("tags", "aliases", "cssclasses") or (entry and isinstance(entry.value, list))
    if isinstance(typed, str) and not (holds_list or re.fullmatch(r"\[(?!\[[^\[]).*\]", typed)):
        return typed
    items = split_list(typed) if isinstance(typed, str) else typed
    if fold(key) != "tags":
        return items
    tags = [tag for item in items for tag in re.split(r"(?:^|\s+)#", item.strip()) if tag]
    if bad := [tag for tag in tags if re.search(r"""[\[\]{}"'#\n]""", re.sub(r"^\[\[(.*)\]\]$", r"\1", tag))]:
        raise CragError("bad_value", f"{bad[0]} is not a tag.", "Give bare names, such as: clay, glaze")
    return list(dict.fromkeys(tags))
