"""Writes docs/commands.md from the commands' own help. A test fails when the page is out of date."""

from collections.abc import Iterator
from inspect import cleandoc
from pathlib import Path

import typer

from crag_cli.commands.main import build_app

PAGE = Path(__file__).with_name("commands.md")
COMMON = {"--vault", "--as", "--json"}
INTRODUCTION = """# Commands

`make docs` writes this page from the help texts. Every command takes `--vault DIR`, `--as NAME` and
`--json`, which [Programs](programs.md) describes.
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


def page() -> str:
    return "\n".join([INTRODUCTION, *sections(typer.main.get_command(build_app()), "crag")])


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
