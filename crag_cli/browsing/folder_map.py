"""`crag map`: what is in a folder."""

from dataclasses import dataclass

from crag_cli.browsing.lookup import find_folder
from crag_cli.indexing.folders import Folders, Overview, Subfolder, overview
from crag_cli.workspace import Workspace


@dataclass(frozen=True)
class MappedNote:
    path: str
    title: str
    summary: str
    status: str
    tags: list[str]


@dataclass(frozen=True)
class FolderMap:
    """`total` counts the notes at any depth. A large folder has an `overview`, and some notes `omitted`."""

    folder: str
    summary: str
    total: int
    folders: list[Subfolder]
    notes: list[MappedNote]
    omitted: int
    overview: Overview | None


def folder_map(space: Workspace, typed: str, *, everything: bool) -> FolderMap:
    folder = find_folder(space, typed)
    folders = Folders(space.db, space.scope)
    rows = folders.notes(folder)
    limit = space.settings.listings.max_rows
    shown = list(rows.values()) if everything else folders.main_notes(rows, limit)
    return FolderMap(
        folder=folder,
        summary=folders.summary(folder),
        total=folders.totals[folder],
        folders=folders.subfolders(folder),
        notes=[MappedNote(row.path, row.title, row.summary, row.status, row.tags) for row in shown],
        omitted=len(rows) - len(shown),
        overview=overview(list(rows.values())) if len(rows) > limit else None,
    )
