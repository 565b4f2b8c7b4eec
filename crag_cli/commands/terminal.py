"""Writing to the terminal. A note's text is only ever text here: never markup, never an escape code."""

import json
import os
import re
import shutil
import sys
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from typing import TextIO

from crag_cli.plain_data import as_json

# Styles travel inside strings as lone surrogates, which no decoded text can hold.
_CODES = {"bold": "1", "dim": "2", "red": "31", "green": "32", "yellow": "33", "cyan": "36", "match": "1;33"}
_MARKS = {name: chr(0xD800 + number) for number, name in enumerate(_CODES)}
_RESET = "\ud8ff"
_ESCAPES = {ord(_MARKS[name]): f"\x1b[{code}m" for name, code in _CODES.items()} | {ord(_RESET): "\x1b[0m"}
_NARROWEST_CELL = 40
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def styled(text: str, style: str) -> str:
    return f"{_MARKS[style]}{text}{_RESET}" if text else ""


def say(text: str, stream: TextIO | None = None) -> None:
    stream = stream or sys.stdout
    in_colour = stream.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    safe = _CONTROL.sub("\ufffd", re.sub("\r\n?", "\n", text))
    stream.write(safe.translate(_ESCAPES if in_colour else dict.fromkeys(_ESCAPES)) + "\n")


def warn(message: str) -> None:
    say("\n  ".join(wrapped(f"{styled('warning:', 'yellow')} {message}", "", spare=2)), sys.stderr)


def complain(message: str, hint: str) -> None:
    say("\n".join([*wrapped(f"{styled('error:', 'red')} {message}", ""), *wrapped(hint, "")]), sys.stderr)


def say_json(value: object) -> None:
    text = json.dumps(as_json(value), ensure_ascii=False)
    sys.stdout.write(_CONTROL.sub(lambda control: f"\\u{ord(control.group()):04x}", text) + "\n")


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def to_the_minute(time_stamp: str) -> str:
    return time_stamp[:16].replace("T", " ")


def columns() -> int:
    """How wide output may be. A pipe takes any width."""
    return max(40, shutil.get_terminal_size().columns) if sys.stdout.isatty() else sys.maxsize


def width(text: str) -> int:
    if text.isascii():
        return len(text)
    shown = (char for char in text if unicodedata.category(char) not in ("Mn", "Cf", "Cs"))
    return sum(2 if unicodedata.east_asian_width(char) in "WF" else 1 for char in shown)


def clipped(text: str, room: int) -> str:
    if width(text) <= room:
        return text
    text = text[: room * 2]
    while text and width(text) > room - 1:
        text = text[:-1]
    return f"{text}…{_RESET}"


def wrapped(text: str, indent: str, spare: int = 0) -> Iterator[str]:
    if not sys.stdout.isatty():
        yield from [indent + text] if text else []
        return
    room, line = min(columns(), 110) - len(indent) - spare, ""
    for word in re.split(r"(?<=\S) ", text):
        if line and width(line) + 1 + width(word) > room:
            yield indent + line
            line = ""
        line = f"{line} {word}" if line else word
    if line:
        yield indent + line


def hanging(lead: str, text: str) -> str:
    """The text after its lead, and what doesn't fit there in line with it below."""
    return lead + f"\n{' ' * width(lead)}".join(wrapped(text, "", spare=width(lead)))


def table(rows: Iterable[Sequence[str]], indent: str = "", *, clip: bool = False) -> Iterator[str]:
    """A row at a time, its last cell clipped or wrapped. A cell much longer than others pushes only its row along."""
    cells = [[cell.replace("\n", " ") for cell in row] for row in rows]
    sizes = [sorted(map(width, column)) for column in zip(*cells, strict=True)]
    widths = [max(size for size in column if size <= column[len(column) * 3 // 4] + 12) for column in sizes]
    for row in cells:
        lead = indent + "".join(
            cell + " " * (max(0, room - width(cell)) + 2)
            for cell, room in zip(row[:-1], widths, strict=False)
            if room or cell
        )
        line = (lead + row[-1]).rstrip()
        if clip or width(line) <= columns():
            yield clipped(line, columns())
        elif columns() - width(lead) >= _NARROWEST_CELL:
            yield hanging(lead, row[-1])
        else:
            yield f"{lead.rstrip()}\n{hanging(f'{indent}    ', row[-1])}"
