"""The agent guide: the vault's own, where it has one that the actor may read."""

from crag_cli.bundled import bundled
from crag_cli.guard.hemispheres import place_of, trust_level_of
from crag_cli.notes.encoding import NotTextError, decode
from crag_cli.notes.note import parse
from crag_cli.workspace import Workspace

GUIDE = "kernel/agent-guide.md"
_LONGEST = 8000


def guide(space: Workspace) -> str:
    file = space.root / GUIDE
    try:
        note = parse(GUIDE, decode(file.read_bytes()).text)
        level = trust_level_of(note, place_of(note, space.settings.hemispheres))
        if level <= space.scope.clearance and not file.is_symlink():
            return note.source.text[note.body_start :].strip()[:_LONGEST]
    except (OSError, NotTextError):
        pass
    return bundled(f"vault_template/{GUIDE}").read_text(encoding="utf-8").strip()
