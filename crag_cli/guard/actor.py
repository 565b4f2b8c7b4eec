"""Who is calling, and the trust level that kernel/trust.md gives them."""

import re
from pathlib import Path
from typing import NamedTuple

from crag_cli.catalog.scope import OWNER
from crag_cli.errors import RefusedError, UsageError
from crag_cli.notes.encoding import NotTextError, decode
from crag_cli.notes.source import blank
from crag_cli.notes.words import fold

TRUST_FILE = "kernel/trust.md"

_NAME = r"\w[\w.@+-]{0,63}"
_ROW = re.compile(rf"(?<![^\r\n])[ \t]*\|[ \t`*]*({_NAME})[ \t`*]*\|[ \t]*([^|\r\n]*?)[ \t]*(?=\||[\r\n]|\Z)")


class Actor(NamedTuple):
    """The owner has no name."""

    name: str | None

    @property
    def is_owner(self) -> bool:
        return self.name is None

    @property
    def key(self) -> str:
        """As the tables of use have it."""
        return self.name or ""

    def require_owner(self, action: str) -> None:
        if not self.is_owner:
            raise RefusedError(f"Only the owner may {action}.", "Ask them to.")


def actor_named(name: str | None) -> Actor:
    if name is not None and not re.fullmatch(_NAME, name):
        raise UsageError(f'"{name}" is not a name for an agent.', "Use up to 64 letters, digits and . _ @ + -")
    return Actor(name if name is None else fold(name))


def granted_levels(root: Path) -> dict[str, int]:
    try:
        return levels_in(decode((root / TRUST_FILE).read_bytes()).text)
    except (OSError, NotTextError):
        return {}


def levels_in(text: str) -> dict[str, int]:
    """Of several rows for one agent, the lowest level holds. So does level 1 where a row can't be read."""
    levels: dict[str, int] = {}
    for row in trust_rows(text):
        name, level = fold(row[1]), row[2]
        if fold(level) != "level":
            levels[name] = min(levels.get(name, 3), int(level) if level in ("1", "2", "3") else 1)
    return levels


def trust_rows(text: str) -> list[re.Match[str]]:
    """The table rows that aren't in a comment or in code, with the name and the level as their groups."""
    return list(_ROW.finditer(re.sub(r"(?s)<!--.*?-->|%%.*?%%|```.*?```", lambda hidden: blank(hidden.group()), text)))


def level_of(root: Path, actor: Actor) -> int:
    return OWNER if actor.name is None else granted_levels(root).get(actor.name, 1)
