"""Which mirrors the settings and the environment choose."""

from __future__ import annotations

import os
from pathlib import Path
from typing import TYPE_CHECKING

from crag_cli.settings import Engines

if TYPE_CHECKING:
    from crag_cli.engines.mirror import Mirror

URL_VARIABLES = {"keyword": "CRAG_MEILISEARCH_URL", "semantic": "CRAG_QDRANT_URL"}


def chosen_mirrors(settings: Engines, root: Path, state_dir: Path) -> dict[str, Mirror]:
    """A variable that is set and empty turns a configured engine off."""
    mirrors: dict[str, Mirror] = {}
    if not settings.enabled:
        return mirrors
    if url := os.environ.get(URL_VARIABLES["keyword"], settings.meilisearch.url).strip():
        from crag_cli.engines.meili import Meili

        mirrors["keyword"] = Meili(url, _name(root, state_dir), settings.answer_seconds)
    if url := os.environ.get(URL_VARIABLES["semantic"], settings.qdrant.url).strip():
        from crag_cli.engines.qdrant import Qdrant

        is_address = "://" in url or (url.rpartition(":")[2].isdigit() and "/" not in url)
        place = url if is_address else root / os.path.expanduser(url)
        mirrors["semantic"] = Qdrant(place, _name(root, state_dir), settings.answer_seconds, settings.qdrant)
    return mirrors


def _name(root: Path, state_dir: Path) -> str:
    """Each catalog has its own on a server, whatever other vaults, copies and machines use it."""
    import hashlib
    import platform
    import re

    digest = hashlib.sha256(repr((platform.node(), os.path.realpath(state_dir))).encode()).hexdigest()[:12]
    return f"crag_{re.sub('[^a-z0-9]+', '-', root.name.lower())[:30]}_{digest}"
