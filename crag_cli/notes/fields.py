"""A note's fields, from its header and from `key:: value` lines, and what they say about it."""

import re
from datetime import UTC, datetime
from typing import NamedTuple, TypeAlias

from crag_cli.errors import UsageError
from crag_cli.notes.source import Source
from crag_cli.notes.words import fold

Value: TypeAlias = "str | list[Value] | dict[str, Value]"

# Keys that say how a note is filed, not what it is about. Filters see them; search and summaries don't.
FILING_KEYS = {"title", "created", "updated", "created_by", "updated_by", "hemisphere", "category", "trust_level"}

DATE_KEYS = ("updated", "modified", "date", "created")

_DAYS = {"d": 1, "w": 7, "m": 30, "y": 365}
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_LINE_FIELD = re.compile(r"(?<![^\r\n])[ \t>]*(?:[-*+] +)?\**(\w[\w ./-]{0,60}?)\**::(?:[ \t]+|(?![^\r\n]))")
_BRACKETED_FIELD = re.compile(r"[\[(](\w[\w -]{0,60}):: ((?:\[\[[^\[\]\r\n]*\]\]|[^\[\]()\r\n]){1,500})[\])]")


class Field(NamedTuple):
    """`of_note` is false for a field in the running text, which may be about one block only."""

    key: str
    value: Value
    line: int
    of_note: bool


def inline_fields(source: Source, prose: str, body_start: int) -> list[Field]:
    fields: list[Field] = []
    if "::" not in prose:
        return fields
    # Fields that open a note, with nothing before them, are its properties (as in Logseq).
    position = body_start
    for match in _LINE_FIELD.finditer(prose, body_start):
        line = source.line_at(match.start())
        opens_note = position >= 0 and not prose[position : match.start()].strip()
        position = source.end(line) if opens_note else -1
        fields.append(Field(match[1], source.text[match.end() : source.end(line)].strip(), line, opens_note))
    for match in _BRACKETED_FIELD.finditer(prose, body_start):
        fields.append(Field(match[1], match[2].strip(), source.line_at(match.start()), False))
    return fields


def texts(value: Value) -> list[str]:
    """Every piece of text in a value, however it is nested."""
    if isinstance(value, str):
        return [value] if value.strip() else []
    return [text for item in (value.values() if isinstance(value, dict) else value) for text in texts(item)]


def values_of(fields: list[Field], *keys: str) -> list[str]:
    """What the note's own fields with any of these keys hold, in the order of the keys."""
    own = [(fold(field.key), field.value) for field in fields if field.of_note]
    return [text.strip() for key in keys for name, value in own if name == key for text in texts(value)]


def list_of(fields: list[Field], *keys: str) -> list[str]:
    """A list of names, also where it was typed as `a, b` or as links."""
    items: list[str] = []
    for field in fields:
        if field.of_note and fold(field.key) in keys:
            items += split_list(field.value) if isinstance(field.value, str) else texts(field.value)
    return [name for item in items if (name := unlinked(item))]


def split_list(text: str) -> list[str]:
    """The items of `a, b`, `[[a, b]], c` or `["a", "b"]`."""
    text = text.strip()
    if text.startswith("[") and text.endswith("]") and not text.startswith("[["):
        text = text[1:-1]
    items = re.findall(r"""\s*("[^"]*"|(?:\[\[[^\[\]]*\]\]|[^,])+)""", text)
    return [item for typed in items if (item := re.sub(r"""^(["'])(.*)\1$""", r"\2", typed.strip()))]


def unlinked(text: str) -> str:
    """`Kiln` for `[[Kiln]]` or `[[Kiln|oven]]`; other text as it is."""
    match = re.fullmatch(r"#?\[\[([^\[\]|]*)(?:\|[^\[\]]*)?\]\]", text.strip())
    return (match[1] if match else text).strip()


def timestamp(text: str) -> float | None:
    """The moment that a date stands for. 01/02/2026 is none: it means two days, depending on the country."""
    text = unlinked(text)
    if re.fullmatch(r"1[0-9]{9}|[0-9]{13}", text):  # seconds or milliseconds since 1970
        return float(text[:10])
    day = _day(text)
    for candidate in (text, "{:04}-{:02}-{:02}".format(*day)) if day else ():
        try:
            moment = datetime.fromisoformat(candidate)
            return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()
        except (ValueError, OverflowError):
            continue
    return None


def _day(text: str) -> tuple[int, ...] | None:
    numeric = r"(\d{4})[-/_.](\d\d?)[-/_.](\d\d?)(?!\d)|((?:19|20)\d\d)(\d\d)(\d\d)(?:\d{4}|\d{6})?(?!\d)"
    if found := re.match(numeric, text):
        return tuple(int(part) for part in found.groups() if part)
    month, numbers = re.search(rf"\b({'|'.join(_MONTHS)})", text.lower()), re.findall(r"\d+", text)
    if month and len(numbers) >= 2 and len(numbers[0]) <= 2 and len(numbers[1]) == 4 and len(text) <= 40:
        return int(numbers[1]), _MONTHS.index(month[1]) + 1, int(numbers[0])
    return None


def end_of_day(day: str) -> float:
    if (moment := timestamp(day)) is None:
        raise UsageError(f'"{day}" is not a date.', "Give a day as 2026-03-14.")
    return (moment // 86_400 + 1) * 86_400 - 1


def moment_since(since: str) -> float:
    """Days are whole: a note dated today has no hour, and still counts as since `0d`."""
    if ago := re.fullmatch(r"(\d{1,5}) ?([dwmy])", {"today": "0d", "yesterday": "1d"}.get(since, since)):
        today = timestamp(f"{datetime.now():%Y-%m-%d}") or 0
        return today - int(ago[1]) * _DAYS[ago[2]] * 86_400
    if (moment := timestamp(since)) is None:
        raise UsageError(f'"{since}" is not a date.', "Give a day as 2026-03-14, or an age such as 7d, 2w, 3m or 1y.")
    return moment
