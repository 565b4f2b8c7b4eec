"""Reading a command line the way people type it."""

import re
from typing import Any

from typer.core import TyperCommand

# No real argument can hold this, so it can mark the ones that only look like options.
TEXT_MARK = "\0"
_OPTION = re.compile(r"--|--[A-Za-z][\w-]*(?:=.*)?|-[A-Za-z]\S*", re.DOTALL)


def common_options_last(argv: list[str]) -> list[str]:
    """Move --vault, --as and --json from before the command's name to after it."""
    position = 0
    while position < len(argv) and argv[position].partition("=")[0] in ("--vault", "--as", "--json"):
        position += 2 if argv[position] in ("--vault", "--as") else 1
    common, rest = argv[:position], argv[position:]
    if not rest or rest[0].startswith("-"):
        return rest
    return [rest[0], *common, *rest[1:]]


class TextCommand(TyperCommand):
    """Takes `->` and `- a list item` as text, although they begin with a dash."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        with_value = {name for option in self.params if not getattr(option, "is_flag", True) for name in option.opts}
        marked = [
            TEXT_MARK + word
            if word.startswith("-") and not _OPTION.fullmatch(word) and before not in with_value
            else word
            for before, word in zip(["", *args], args, strict=False)
        ]
        rest = super().parse_args(ctx, marked)
        ctx.params = {name: _unmarked(value) for name, value in ctx.params.items()}
        return rest


def _unmarked(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return type(value)(map(_unmarked, value))
    return value.removeprefix(TEXT_MARK) if isinstance(value, str) else value
