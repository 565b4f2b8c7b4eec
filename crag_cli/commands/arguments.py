"""Reading a command line the way people type it."""

import re
from collections.abc import Collection
from typing import Any

from typer.core import TyperCommand

# No real argument can hold this, so it can mark the ones that only look like options.
TEXT_MARK = "\0"
_OPTION = re.compile(r"--?|--[A-Za-z][\w-]*(?:=.*)?|-[A-Za-z]\S*", re.DOTALL)


def common_options_last(argv: list[str], groups: Collection[str]) -> list[str]:
    """Move --vault, --as and --json from before the command's name to after it. A group's has two words."""
    name: list[str] = []
    common: list[str] = []
    rest = list(argv)
    while rest and (not name or (len(name) == 1 and name[0] in groups)):
        if rest[0].partition("=")[0] in ("--vault", "--as", "--json"):
            taken = 2 if rest[0] in ("--vault", "--as") else 1
            common, rest = common + rest[:taken], rest[taken:]
        elif rest[0].startswith("-"):
            break
        else:
            name.append(rest.pop(0))
    return [*name, *common, *rest] if name else rest


class TextCommand(TyperCommand):
    """Takes `->` and `- a list item` as text, although they begin with a dash."""

    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        return [re.sub(r"[{}]", "", piece) for piece in super().collect_usage_pieces(ctx)]

    def get_short_help_str(self, limit: int = 45) -> str:
        """The first sentence whole, however narrow the terminal."""
        return super().get_short_help_str(200)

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
