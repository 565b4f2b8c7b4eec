"""`crag map`: what is in a folder."""

from dataclasses import dataclass

from crag_cli.browsing.lookup import find_folder
from crag_cli.catalog.scope import Scope
from crag_cli.indexing.folders import Folders, Overview, Subfolder, overview
from crag_cli.waking.circles import MAP, track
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
    track(space, MAP)
    limit = space.settings.listings.max_rows
    return map_of(space, space.scope, find_folder(space, typed), limit, everything=everything)


def map_of(space: Workspace, scope: Scope, folder: str, limit: int, *, everything: bool = False) -> FolderMap:
    folders = Folders(space.db, scope)
    rows = folders.notes(folder)
    shown = list(rows.values()) if everything else folders.main_notes(rows, limit)
    return FolderMap(
        folder=folder,
        summary=folders.summary(folder),
        total=folders.totals.get(folder, 0),
        folders=folders.subfolders(folder),
        notes=[MappedNote(row.path, row.title, row.summary, row.status, row.tags) for row in shown],
        omitted=len(rows) - len(shown),
        overview=overview(list(rows.values())) if len(rows) > limit else None,
    )
