"""Keeping each folder's _index.md current, without touching what a person wrote in it."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from crag_cli.catalog import meta
from crag_cli.catalog.scope import OWNER, Scope
from crag_cli.disk import reason, replace_file, swap_file
from crag_cli.guard.hemispheres import place_of_folder
from crag_cli.indexing.folders import Folders
from crag_cli.indexing.listing_text import listing_text
from crag_cli.indexing.scan import Ignore, Scan
from crag_cli.notes import markers
from crag_cli.notes.encoding import NotTextError, decode
from crag_cli.notes.problems import Problem
from crag_cli.notes.resolve import folder_of
from crag_cli.notes.source import Source
from crag_cli.workspace import Workspace


@dataclass
class Listed:
    written: list[str] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)


class _LeftAloneError(Exception):
    pass


def write_listings(space: Workspace, found: Scan, changed: Iterable[str] | None = None) -> Listed:
    """Bring every listing up to date, or only those above the `changed` notes."""
    listed = Listed()
    if not space.settings.listings.enabled or space.read_only:
        return listed
    # Anyone can open a file, so a listing shows only what its own folder's trust level may read.
    views = {level: Folders(space.db, Scope(level)) for level in (1, 2, OWNER)}
    existing = {folder_of(path) for path in found.notes if markers.is_listing(path)}
    ignore = Ignore(space.settings.notes.ignore)
    folders = existing | views[OWNER].totals.keys() if changed is None else _folders_above(changed)
    for folder in sorted(folders):
        path = markers.listing_of(folder)
        if ignore.covers(path) or not (path in found.notes or found.is_gone(path)):
            continue
        has_notes = folder in views[OWNER].totals
        try:
            if _update(space.root / path, _region(space, views, folder), has_notes):
                listed.written.append(path)
        except (OSError, NotTextError, _LeftAloneError) as error:
            cause = reason(error) if isinstance(error, OSError) else str(error)
            listed.problems.append(Problem(path, 0, "listing", f"the listing is not updated: {cause}."))
    if not meta.get(space.db, "listed"):
        meta.put(space.db, "listed", "yes")
    return listed


def _folders_above(paths: Iterable[str]) -> set[str]:
    return {"/".join(parts[:depth]) for path in paths for parts in [path.split("/")] for depth in range(len(parts))}


def _region(space: Workspace, views: dict[int, Folders], folder: str) -> str:
    def level_of(folder: str) -> int:
        return place_of_folder(folder, space.settings.hemispheres).trust_level

    private = [sub.path for sub in views[2].subfolders(folder) if level_of(sub.path) > level_of(folder)]
    return listing_text(views[level_of(folder)], folder, private, space.settings.listings.max_rows)


def _update(file: Path, region: str, has_notes: bool) -> bool:
    """Returns whether the file changed. A wholly generated listing goes when its folder has no notes."""
    if file.is_symlink():
        raise _LeftAloneError("it is a symbolic link")
    if not file.exists():
        if has_notes:
            replace_file(file, f"{region}\n".encode())
        return has_notes
    before = file.read_bytes()
    after = _with_region(before, region)
    if not has_notes and not markers.hand_written(decode(before).text).strip():
        file.unlink()
        return True
    return after != before and swap_file(file, before, after)


def _with_region(data: bytes, region: str) -> bytes:
    decoded = decode(data)
    text, newline = decoded.text, Source(decoded.text).newline
    if decoded.guess.endswith("invalid bytes") or decoded.encode(text) != data:
        raise _LeftAloneError("it has bytes that aren't text. Save it as UTF-8")
    try:
        span = markers.generated_region(text)
    except markers.DamagedMarkersError:
        raise _LeftAloneError(f"it needs {markers.BEGIN} and then {markers.END}, once each") from None
    # Characters that the file's encoding lacks become character references, which markdown shows.
    region = region.replace("\n", newline).encode(decoded.codec, "xmlcharrefreplace").decode(decoded.codec)
    if span:
        return decoded.encode(text[: span[0]] + region + text[span[1] :])
    if text:
        text += newline if text.endswith(("\n", "\r")) else newline * 2
    return decoded.encode(text + region + newline)
