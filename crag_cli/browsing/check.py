"""`crag check`: what in the vault wants mending."""

import re
from dataclasses import dataclass

from crag_cli.browsing.note_links import Broken, Follower
from crag_cli.catalog import files, links, notes
from crag_cli.indexing.refresh import visible
from crag_cli.indexing.sync import Changes
from crag_cli.notes.problems import Problem
from crag_cli.workspace import Workspace

_ATTACHMENT = re.compile(r"\.(?:png|jpe?g|gif|svg|webp|avif|pdf|mp[34]|m4a|mov|webm|wav|canvas|base)$", re.IGNORECASE)


@dataclass(frozen=True)
class Check:
    notes: int
    problems: list[Problem]


def check(space: Workspace, changes: Changes) -> Check:
    problems = file_problems(space, changes)
    follower = Follower(space, changes.scan)
    for link in links.doubtful(space.db, space.scope):
        if isinstance(broken := follower.follow(link), Broken):
            problems.add(_link_problem(link.source, broken))
    return Check(notes.folders(space.db, space.scope)[""], sorted(problems))


def file_problems(space: Workspace, changes: Changes) -> set[Problem]:
    return {*files.problems(space.db, space.scope), *visible(space, changes.problems)}


def _link_problem(source: str, link: Broken) -> Problem:
    if link.anchor:
        return Problem(source, link.line, "broken_anchor", f'"{link.target}" has no heading or block "{link.anchor}".')
    if not link.candidates:
        kind = "missing_file" if _ATTACHMENT.search(link.target) else "broken_link"
        return Problem(source, link.line, kind, f'"{link.target}" is not in the vault.')
    some = " or ".join(link.candidates[:3]) + (" or others" if len(link.candidates) > 3 else "")
    return Problem(source, link.line, "ambiguous_link", f'"{link.target}" could be {some}. Add its folder.')
