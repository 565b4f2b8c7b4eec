"""Which notes a read may return: what the actor is cleared for, narrowed by filters."""

import json
from typing import NamedTuple

from crag_cli.notes.fields import unlinked
from crag_cli.notes.words import fold

# The clearance of the owner, and the level of a note whose trust_level can't be read.
OWNER = 4
# The notes above a clearance. The first condition lets it use their own small index.
HIDDEN = "SELECT id FROM notes WHERE trust_level > 1 AND trust_level > ?"

Sql = tuple[str, list[object]]


class Scope(NamedTuple):
    clearance: int
    folder: str = ""
    hemisphere: str = ""
    tags: tuple[str, ...] = ()
    fields: tuple[tuple[str, str], ...] = ()
    own_fields: tuple[tuple[str, str], ...] = ()
    since: float | None = None
    among: frozenset[int] | None = None
    without: str = ""  # a hemisphere

    @property
    def unfiltered(self) -> "Scope":
        return Scope(self.clearance)

    def where(self) -> Sql:
        """A condition on `notes AS n`."""
        parts: list[Sql] = [("n.trust_level <= ?", [self.clearance])]
        if self.folder:
            parts.append(("n.path >= ? AND n.path < ?", [f"{self.folder}/", f"{self.folder}0"]))  # 0 follows /
        if self.hemisphere:
            parts.append(("n.hemisphere = ?", [self.hemisphere]))
        if self.without:
            parts.append(("n.hemisphere IS NOT ?", [self.without]))
        for tag in (fold(tag).lstrip("#") for tag in self.tags):
            nested = "n.id IN (SELECT note_id FROM tags WHERE tag = ? OR (tag >= ? AND tag < ?))"
            parts.append((nested, [tag, f"{tag}/", f"{tag}0"]))
        for pairs, own in ((self.fields, 0), (self.own_fields, 1)):
            has = "n.id IN (SELECT note_id FROM fields WHERE key = ? AND value = ? AND of_note >= ?)"
            parts += [(has, [fold(key), fold(unlinked(value)), own]) for key, value in pairs]
        if self.since is not None:
            parts.append(("coalesce(n.dated, n.modified) >= ?", [self.since]))
        if self.among is not None:
            parts.append(("n.id IN (SELECT value FROM json_each(?))", [json.dumps(sorted(self.among))]))
        return " AND ".join(sql for sql, _ in parts), [value for _, values in parts for value in values]

    def over(self, note_id: str) -> Sql:
        """A condition on an SQL expression that gives a note's id."""
        if self == Scope(OWNER):
            return "1", []
        if self == self.unfiltered:  # few notes are hidden, and an index has them
            return f"({note_id}) NOT IN ({HIDDEN})", [self.clearance]
        where, values = self.where()
        return f"({note_id}) IN (SELECT n.id FROM notes n WHERE {where})", values
