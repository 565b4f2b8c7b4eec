"""The markdown of a folder's listing."""

import re

from crag_cli.catalog.notes import NoteRow
from crag_cli.indexing.folders import Folders, Overview, overview
from crag_cli.notes.markers import BEGIN, END, LISTING
from crag_cli.notes.plain import shorten


def listing_text(folders: Folders, folder: str, private: list[str], max_rows: int) -> str:
    """`private` subfolders are named without a word about what is in them."""
    rows = folders.notes(folder)
    subfolders = [(sub.path, f"{sub.notes:,}", sub.summary) for sub in folders.subfolders(folder)]
    shown = [sub for sub in subfolders if sub[0] not in private] + [(path, "private", "") for path in private]
    parts = [_folder_table(shown, max_rows)] if shown else []
    if len(rows) > max_rows:
        parts.append(
            f"{len(rows):,} notes are here, and {max_rows} main ones are listed. "
            "`crag map --all` lists every one, and `crag search --in` searches them."
        )
        parts += _overview_lines(overview(list(rows.values())))
        parts.append(_note_table(folders.main_notes(rows, max_rows)))
    elif rows:
        parts.append(_note_table(list(rows.values())))
    return "\n\n".join([BEGIN, *(parts or ["No notes."]), END])


def _folder_table(subfolders: list[tuple[str, str, str]], max_rows: int) -> str:
    lines = ["| Folder | Notes | Summary |", "|---|--:|---|"]
    for path, count, summary in subfolders[:max_rows]:
        name = path.rpartition("/")[2]
        lines.append(f"| {_link(f'{name}/', f'{name}/{LISTING}')} | {count} | {_cell(summary)} |")
    if len(subfolders) > max_rows:
        lines.append(f"| … and {len(subfolders) - max_rows:,} more folders | | |")
    return "\n".join(lines)


def _note_table(rows: list[NoteRow]) -> str:
    lines = ["| Name | File | Summary | Status | Tags |", "|---|---|---|---|---|"]
    for row in rows:
        name = row.path.rpartition("/")[2]
        tags = ", ".join(row.tags[:8]) + (", …" if len(row.tags) > 8 else "")
        cells = [_cell(row.title), _link(name, name), _cell(row.summary), _cell(row.status), _cell(tags)]
        lines.append(f"| {' | '.join(cells)} |")
    return "\n".join(lines)


def _overview_lines(shared: Overview) -> list[str]:
    groups = {"Names begin with": shared.prefixes, "Tags": shared.tags, "Types": shared.types}
    return [
        f"**{label}:** " + ", ".join(f"{_cell(name)} ({count:,})" for name, count in counts.items())
        for label, counts in (groups | {"Status": shared.statuses}).items()
        if counts
    ]


def _cell(text: str) -> str:
    """Text that stays text in a table: it can't end the cell, or become a link, a tag, HTML or a marker."""
    line = shorten(" ".join(re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", text).split()), 300)
    escaped = re.sub(r"[\\|\[\]`*]|(?<!\S)#|(?<!\w)_|_(?!\w)|(?<=%)%|(?<=:):", r"\\\g<0>", line)
    return escaped.replace("<", "&lt;")


def _link(label: str, target: str) -> str:
    encoded = re.sub(r"[\x00-\x20%()<>\[\]|#?\\`:&]", lambda char: f"%{ord(char.group()):02X}", target)
    return f"[{_cell(label)}]({encoded})"
