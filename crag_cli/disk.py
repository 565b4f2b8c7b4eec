"""Files as bytes: their hash, and replacing one so that a crash leaves the old bytes or the new."""

import contextlib
import errno
import glob
import hashlib
import os
import stat
from collections.abc import Iterator
from pathlib import Path

from crag_cli.errors import CragError

TEMPORARY = ".crag-{}.tmp"


def digest_of(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def replace_file(path: Path, data: bytes) -> None:
    """Write `data` beside `path`, with the same mode and owner, then rename it into place."""
    with _written_beside(path, data) as temporary:
        temporary.replace(path)


def swap_file(path: Path, before: bytes, after: bytes) -> bool:
    """As replace_file, unless another program saves the file meanwhile. Returns whether it was replaced."""
    with _written_beside(path, after) as temporary, contextlib.ExitStack() as stack:
        old = stack.enter_context(path.open("rb"))
        if old.read() != before:
            return False
        if os.name == "nt":  # which can't replace an open file
            stack.close()
        temporary.replace(path)
        # A save that began just before the rename has gone to the old file, which only this handle still reaches.
        if not old.closed and not old.seek(0) and (saved := old.read()) != before:
            replace_file(path, saved)
            return False
    return True


def is_open_for_writing(path: Path) -> bool:
    """By any of this user's processes, as far as the system tells. What they write after a replacement is lost."""
    for handle in glob.iglob("/proc/[0-9]*/fd/*"):
        with contextlib.suppress(OSError):
            if os.readlink(handle) == str(path) and os.lstat(handle).st_mode & stat.S_IWUSR:
                return True
    return False


def create_file(path: Path, data: bytes) -> None:
    """As replace_file, but a file that is there already stays."""
    with _written_beside(path, data) as temporary:
        try:
            os.link(temporary, path)
        except OSError:  # some disks have no hard links
            if os.path.lexists(path):
                raise
            temporary.rename(path)


@contextlib.contextmanager
def _written_beside(path: Path, data: bytes) -> Iterator[Path]:
    temporary = path.with_name(TEMPORARY.format(os.urandom(6).hex()))
    try:
        with temporary.open("xb") as file:
            _copy_access(path, temporary)
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        yield temporary
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from error
    finally:
        temporary.unlink(missing_ok=True)


def _copy_access(source: Path, target: Path) -> None:
    try:
        before = source.stat()
    except FileNotFoundError:
        return
    if hasattr(os, "chown"):
        with contextlib.suppress(PermissionError):
            os.chown(target, before.st_uid, before.st_gid)
    with contextlib.suppress(OSError, AttributeError):  # tags and access lists, where the system has them
        for name in os.listxattr(source):
            os.setxattr(target, name, os.getxattr(source, name))
    target.chmod(stat.S_IMODE(before.st_mode))


def prune(folder: Path, top: Path) -> None:
    """Remove the folder and those above it while they are empty, but never `top`."""
    with contextlib.suppress(OSError):
        while top in folder.parents:
            folder.rmdir()
            folder = folder.parent


def reason(error: OSError) -> str:
    """The system's words for a failure, fit for the middle of a sentence."""
    return (error.strerror or str(error)).lower()


@contextlib.contextmanager
def explained() -> Iterator[None]:
    """Turn a failure of the file system, or a name that it can't hold, into a CragError."""
    try:
        yield
    except OSError as error:
        step = (
            "Free some disk space"
            if error.errno in (errno.ENOSPC, errno.EDQUOT)
            else "Check the path and its permissions"
        )
        place = error.filename2 or error.filename or "The vault"
        raise CragError("file_system", f"{place}: {reason(error)}.", f"{step}, then run the command again.") from error
    except UnicodeEncodeError as error:
        raise CragError(
            "encoding", "Some of the given text is not valid UTF-8.", "Check the terminal's encoding."
        ) from error
