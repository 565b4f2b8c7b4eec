"""Where a vault's databases are. Those of a vault that is someone else's too stay on this machine."""

import hashlib
import os
from pathlib import Path

_IN_THE_VAULT = ".crag"
_SHARED_DISKS = ("nfs", "cifs", "smb", "fuse.sshfs", "afs", "ceph", "davfs", "fuse.rclone")


def state_dir_of(root: Path, setting: str, *, visiting: bool) -> Path:
    """A visit never puts databases in the vault's folder, and what it has begun is used from then on."""
    own = root / os.path.expanduser(setting)
    if setting != _IN_THE_VAULT:
        return own
    home = os.environ.get("XDG_STATE_HOME") or os.path.expanduser("~/.local/state")
    local = Path(home, "crag", f"{root.name[:40]}-{hashlib.sha256(os.fsencode(root)).hexdigest()[:12]}")
    return local if (visiting or os.path.isdir(local)) and not _is_this_persons(own / "memory.db") else own


def is_on_a_shared_disk(path: Path) -> bool:
    """As far as the system tells."""
    try:
        mounts = [line.split() for line in Path("/proc/mounts").read_text(errors="replace").splitlines()]
    except OSError:
        return False
    kinds = {Path(place.replace("\\040", " ")): kind for _, place, kind, *_ in mounts}
    return next((kinds[up] for up in (path, *path.parents) if up in kinds), "").startswith(_SHARED_DISKS)


def _is_this_persons(database: Path) -> bool:
    try:
        owner = database.stat().st_uid
    except OSError:
        return False
    return (not hasattr(os, "getuid") or owner == os.getuid()) and not is_on_a_shared_disk(database)
