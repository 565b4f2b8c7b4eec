"""Finding and reading a note's YAML header, with every value kept as the text that was typed."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import yaml

from crag_cli.notes.fields import Value
from crag_cli.notes.problems import Flaw
from crag_cli.notes.source import Source

MAX_CHARACTERS = 200_000
MAX_DEPTH = 32

_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_OPENING = re.compile(r"(?P<gap>\s*?)(?<![^\r\n])---[ \t]*(?:\r\n|\r|\n)")
_CLOSING = re.compile(r"(?<![^\r\n])(?:---|\.\.\.)[ \t]*(?:\r\n|\r|\n|\Z)")
_KEY = re.compile(r"""(?<![^\r\n])["']?(\w[^\r\n:"']{0,80})["']?:(?=\s|\Z)""")
_BLANK_LINE = re.compile(r"(?:\r\n|\r(?!\n)|\n)[ \t]*(?=[\r\n])")


class Entry(NamedTuple):
    """One top-level key. Its value is at [start, end) of the note's text."""

    key: str
    value: Value
    line: int
    key_start: int
    start: int
    end: int
    has_bare_hash: bool = False  # which YAML takes for a comment, and crag reads as typed


class Header(NamedTuple):
    """The YAML is at [start, end) of the note's text, and the body begins at `body_start`."""

    start: int
    end: int
    body_start: int
    entries: list[Entry]
    flaws: list[Flaw]
    broken: bool = False  # then the entries are a salvage, good for reading only


class _UnreadableError(Exception):
    pass


def read_header(source: Source) -> Header | None:
    text = source.text
    opening = _OPENING.match(text)
    if not opening:
        return None
    start = opening.end()
    closing = _CLOSING.search(text, start)
    looks_like_one = bool(_KEY.match(text, start))
    if not looks_like_one and (opening["gap"] or not closing):
        return None
    if not closing:
        gap = _BLANK_LINE.search(text, start)
        flaw = Flaw(1, "header", "the header is never closed. End it with a line of ---.")
        return _salvaged(source, Header(start, gap.start() if gap else len(text), start, [], [flaw]))
    header = Header(start, closing.start(), closing.end(), [], [])
    try:
        entries = _entries(source, start, header.end)
    except (yaml.YAMLError, _UnreadableError) as error:
        return _salvaged(source, header._replace(body_start=start, flaws=[_flaw(source, header, error)]))
    return header._replace(entries=[_with_hashes(source, entry) for entry in entries], flaws=_repeated_keys(entries))


def _entries(source: Source, start: int, end: int) -> list[Entry]:
    if end - start > MAX_CHARACTERS:
        raise _UnreadableError(f"is longer than {MAX_CHARACTERS:,} characters")
    reader = _Reader(source.text[start:end])
    entries = []
    for key, key_start, value, value_start, value_end in reader.top_level():
        line = source.line_at(start + key_start)
        entries.append(Entry(key, value, line, start + key_start, start + value_start, start + value_end))
    return entries


def _with_hashes(source: Source, entry: Entry) -> Entry:
    """People mean `title: Batch #42` and `tags: #clay` as typed. A real comment has a space after its #."""
    if entry.key not in ("title", "summary", "description", "tags"):
        return entry
    end = source.end(source.line_at(entry.end))
    typed = source.text[entry.start : end]
    if isinstance(entry.value, list) and entry.key == "tags" and "" in entry.value:
        tags: list[Value] = [item for item in entry.value if item] + re.findall(r"- +#([\w/-]+)", typed)
        return entry._replace(value=tags, end=end, has_bare_hash=True)
    is_plain = isinstance(entry.value, str) and not typed.startswith(("'", '"', "|", ">")) and "\n" not in typed
    if is_plain and re.match(r"[ \t]*#\w", source.text[entry.end : end]):
        return entry._replace(value=typed.strip(), start=end - len(typed.lstrip()), end=end, has_bare_hash=True)
    return entry


class _Reader:
    """Builds values from parser events, so that no scalar is converted and no alias multiplies."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._events: Iterator[Any] = yaml.parse(text, Loader=_LOADER)
        self._anchors: dict[str, str] = {}

    def top_level(self) -> Iterator[tuple[str, int, Value, int, int]]:
        next(self._events)
        if isinstance(next(self._events), yaml.StreamEndEvent):
            return
        if not isinstance(next(self._events), yaml.MappingStartEvent):
            raise _UnreadableError("is not a set of `key: value` lines")
        for key in self._until(yaml.MappingEndEvent):
            name = self._key(key, 1)
            first = next(self._events)
            value, end = self._value(first, 1)
            yield name, key.start_mark.index, value, first.start_mark.index, end
        for _ in self._events:  # the rest can still be invalid
            pass

    def _until(self, closer: type) -> Iterator[Any]:
        for event in self._events:
            if isinstance(event, closer):
                self._closed_at = _end(event)
                return
            yield event

    def _key(self, event: Any, depth: int) -> str:
        key, end = self._value(event, depth)
        return key if isinstance(key, str) else self._text[event.start_mark.index : end]

    def _value(self, event: Any, depth: int) -> tuple[Value, int]:
        if depth > MAX_DEPTH:
            raise _UnreadableError(f"is nested more than {MAX_DEPTH} levels deep")
        if isinstance(event, yaml.CollectionStartEvent):
            return self._collection(event, depth)
        if isinstance(event, yaml.AliasEvent):
            return self._anchors.get(event.anchor or "", f"*{event.anchor}"), _end(event)
        text = "" if not event.style and event.value in ("~", "null", "Null", "NULL") else event.value
        if event.anchor and len(text) < 1000:
            self._anchors[event.anchor] = text
        return text, _end(event)

    def _collection(self, event: Any, depth: int) -> tuple[Value, int]:
        end = _end(event)
        items: list[Value] = []
        pairs: dict[str, Value] = {}
        is_list = isinstance(event, yaml.SequenceStartEvent)
        for inner in self._until(yaml.CollectionEndEvent):
            if is_list:
                item, end = self._value(inner, depth + 1)
                items.append(item)
            else:
                key = self._key(inner, depth + 1)
                pairs[key], end = self._value(next(self._events), depth + 1)
        if event.flow_style:
            end = self._closed_at
            typed = self._text[event.start_mark.index : end]
            # YAML takes a template's {{date}} and an unquoted [[link]] for nested collections.
            if re.fullmatch(r"\{\{.*\}\}|\[\[[^\[\]]*\]\]", typed):
                return typed, end
        return (items if is_list else pairs), end


def _end(event: Any) -> int:
    return int(event.end_mark.index)


def _flaw(source: Source, header: Header, error: Exception) -> Flaw:
    if isinstance(error, _UnreadableError):
        return Flaw(source.line_at(header.start), "header", f"the header {error}. Mend it in an editor.")
    cause = getattr(error, "problem", None) or getattr(error, "reason", "unreadable")
    mark = getattr(error, "problem_mark", None)
    offset = header.start + (mark.index if mark else 0)
    if offset >= header.end and (opened := getattr(error, "context_mark", None)):
        offset = header.start + opened.index
    message = f"the header is not valid YAML ({cause}). Quote values that hold `: ` or `#`; indent with spaces."
    return Flaw(source.line_at(min(offset, header.end - 1)), "header", message)


def _salvaged(source: Source, header: Header) -> Header:
    """Read a broken header key by key, so that one bad line doesn't cost the title and the tags."""
    keys = list(_KEY.finditer(source.text, header.start, min(header.end, header.start + MAX_CHARACTERS)))
    entries = []
    for key, end in zip(keys, [*(key.start() for key in keys[1:]), header.end], strict=False):
        try:
            entries += _entries(source, key.start(), end)
        except (yaml.YAMLError, _UnreadableError):
            line = source.line_at(key.start())
            typed = source.text[key.end() : source.end(line)].strip()
            entries.append(Entry(key[1].strip(), typed, line, key.start(), key.end(), source.end(line)))
    return header._replace(entries=entries, broken=True)


def _repeated_keys(entries: list[Entry]) -> list[Flaw]:
    seen: set[str] = set()
    flaws = []
    for entry in entries:
        if entry.key in seen:
            flaws.append(Flaw(entry.line, "header", f"the header has `{entry.key}` twice. Remove one."))
        seen.add(entry.key)
    return flaws
