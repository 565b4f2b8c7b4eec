"""A search's filters, checked and turned into a scope."""

from collections.abc import Mapping, Sequence
from datetime import date
from typing import NamedTuple

from crag_cli.browsing.lookup import find_folder
from crag_cli.catalog.scope import Scope
from crag_cli.errors import UsageError
from crag_cli.notes.fields import moment_since
from crag_cli.settings import HEMISPHERES
from crag_cli.workspace import Workspace


class Filters(NamedTuple):
    within: str | None = None
    hemisphere: str | None = None
    tags: Sequence[str] = ()
    type: str | None = None
    status: str | None = None
    where: Mapping[str, str] | Sequence[tuple[str, str]] = ()
    since: str | date | None = None
    without: str = ""


def scope_of(space: Workspace, filters: Filters) -> Scope:
    hemisphere = (filters.hemisphere or "").lower()
    if hemisphere and hemisphere not in HEMISPHERES:
        raise UsageError(f'"{hemisphere}" is not a hemisphere.', f"Use one of {', '.join(HEMISPHERES)}.")
    where = filters.where.items() if isinstance(filters.where, Mapping) else filters.where
    own = {"type": filters.type, "status": filters.status}
    return space.scope._replace(
        folder=find_folder(space, filters.within) if filters.within else "",
        hemisphere=hemisphere,
        tags=(filters.tags,) if isinstance(filters.tags, str) else tuple(filters.tags),
        fields=tuple((key, str(value)) for key, value in where),
        own_fields=tuple((key, value) for key, value in own.items() if value),
        without=filters.without,
        since=None if filters.since is None else moment_since(str(filters.since)),
    )
