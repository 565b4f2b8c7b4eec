"""Writes commands.md from the help texts, and settings.md from the defaults. A test fails when one is out of date."""

import json
import re
import tomllib
from collections.abc import Iterator
from functools import reduce
from inspect import cleandoc
from pathlib import Path

import typer

from crag_cli.commands.main import build_app
from crag_cli.config import describe
from crag_cli.settings import Settings

DOCS = Path(__file__).parent
COMMON = {"--vault", "--as", "--json"}
INTRODUCTION = """# Commands

`make docs` writes this page from the help texts. Every command takes `--vault DIR`, `--as NAME` and
`--json`, which [Programs](programs.md) describes.
"""
SETTINGS = """# Settings

Put the ones that you change in `.crag/config.toml`, under their table. `make docs` writes this page from
[`configs/default.toml`](../configs/default.toml). A list replaces the default's.
"""


def sections(group, prefix: str) -> Iterator[str]:
    for name, command in group.commands.items():
        parameters = [parameter for parameter in command.params if not COMMON & set(parameter.opts)]
        arguments = [p.metavar for p in parameters if p.param_type_name == "argument"]
        yield f"## {prefix} {name}\n\n`{' '.join([prefix, name, *arguments])}`\n"
        text, _, example = cleandoc(command.help).partition("Example: ")
        yield text.strip() + "\n"
        if parameters:
            yield "| | |\n|---|---|\n" + "".join(f"| `{spelling(p)}` | {p.help} |\n" for p in parameters)
        if example:
            yield f"```sh\n{example}\n```\n"
        if hasattr(command, "commands"):
            yield from sections(command, f"{prefix} {name}")


def spelling(parameter) -> str:
    if parameter.param_type_name == "argument":
        return parameter.metavar
    return f"{', '.join(parameter.opts)} {parameter.metavar or ''}".strip()


def settings() -> Iterator[str]:
    """The comment above a table or a key is its meaning, and also that of bare keys that follow."""
    text = (DOCS.parent / "configs/default.toml").read_text(encoding="utf-8")
    defaults, table, is_first, above = tomllib.loads(text), [], True, ""
    for comment, heading, key in re.findall(r"(?m)^((?:#.*\n)*)(?:\[([\w.]+)\]$|(\w+) = )", text):
        meaning = " ".join(line[2:] for line in comment.splitlines())
        if heading:
            table, is_first, above = heading.split("."), True, ""
            yield f"\n## [{heading}]" + (f"\n\n{meaning}" if meaning else "")
            continue
        if is_first:
            yield "\n| Key | Default | Takes | Meaning |\n|---|---|---|---|"
        path, is_first = [*table, key], False
        kind = reduce(lambda shape, name: getattr(shape, "__annotations__", {}).get(name, shape), path, Settings)
        default = json.dumps(reduce(dict.get, path, defaults))
        cells = [f"`{key}`", f"`{default}`" if len(default) < 90 else "see the file", describe(kind), meaning or above]
        above = "See above." if meaning else above
        yield "| " + " | ".join(cell.replace("|", "\\|") for cell in cells).replace(', like ["a", "b"]', "") + " |"


def pages() -> dict[str, str]:
    return {
        "commands.md": "\n".join([INTRODUCTION, *sections(typer.main.get_command(build_app()), "crag")]),
        "settings.md": SETTINGS + "\n".join(settings()) + "\n",
    }


if __name__ == "__main__":
    for name, page in pages().items():
        (DOCS / name).write_text(page, encoding="utf-8")
