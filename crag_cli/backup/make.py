"""`crag backup`."""

import json
import os
import stat
import time
import zipfile
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from crag_cli.backup.archive import FORMAT, MANIFEST, MEMORY, Member, pour
from crag_cli.config import CONFIG_FILE
from crag_cli.db import copy_to, is_sound_file
from crag_cli.disk import reason
from crag_cli.errors import CragError
from crag_cli.indexing.refresh import catch_up
from crag_cli.memory.journal import TRASH
from crag_cli.memory.store import damaged
from crag_cli.workspace import Workspace
from crag_cli.writing.apply import finish_interrupted
from crag_cli.writing.pipeline import write_lock

# A zip file holds times from 1980 to 2107.
_EARLIEST, _LATEST = 315_619_200, 2**32


@dataclass(frozen=True)
class Backup:
    file: str
    notes: int
    other_files: int
    bytes: int
    warnings: list[str]


def backup(space: Workspace, file: Path, *, replace: bool) -> Backup:
    """Writes through crag wait while the notes and memory.db are taken, so that the two agree."""
    if file.is_dir() or (os.path.lexists(file) and not (replace and zipfile.is_zipfile(file))):
        raise CragError("exists", f"{file} exists already.", "Give another name, or replace a zip file with --force.")
    with TemporaryDirectory(prefix=".crag-", dir=file.parent) as scratch:
        partial, memory = Path(scratch, "backup.zip"), Path(scratch, "memory.db")
        partial.touch(0o600)
        with zipfile.ZipFile(partial, "w", zipfile.ZIP_DEFLATED) as archive:
            packer = _Packer(space, archive)
            with write_lock(space):
                finish_interrupted(space)
                found = catch_up(space).scan
                copy_to(space.memory, memory)
                trash = [p.relative_to(space.root).as_posix() for p in (space.root / TRASH).rglob("*")]
                notes = packer.add(sorted(found.notes))
                packer.add([CONFIG_FILE, ".crag/.gitignore", *trash])
            if not is_sound_file(memory):
                raise damaged(space.state_dir)
            packer.add_file(MEMORY, memory)
            kept_out = (file, space.state_dir)
            others = packer.add(
                [p for p in found.other_paths if not any((space.root / p).is_relative_to(k) for k in kept_out)]
            )
            manifest = {"format": FORMAT, "made": space.time_stamp(), "files": packer.members}
            archive.writestr(MANIFEST, json.dumps(manifest))
        with partial.open("rb+") as written:
            os.fsync(written.fileno())
        partial.replace(file)
    unseen = [f"{path} can't be read, and is left out." for path in found.unseen if path not in found.notes]
    return Backup(str(file), notes, others, file.stat().st_size, unseen + packer.warnings)


class _Packer:
    def __init__(self, space: Workspace, archive: zipfile.ZipFile) -> None:
        self._space, self._archive = space, archive
        self.members: dict[str, Member] = {}
        self.warnings: list[str] = []

    def add(self, paths: list[str]) -> int:
        """Returns how many of them were files that could be read."""
        before = len(self.members)
        for done, path in enumerate(paths):
            self._space.progress("Packing", done, len(paths))
            file = self._space.root / path
            if file.is_symlink() or path.encode(errors="replace").decode() != path:
                self.warnings.append(f"{path} is a symbolic link, or its name is not UTF-8, and is left out.")
            elif file.is_file():
                self.add_file(path, file)
        return len(self.members) - before

    def add_file(self, path: str, file: Path) -> None:
        try:
            source = file.open("rb")
        except OSError as error:
            self.warnings.append(f"{path} can't be read ({reason(error)}), and is left out.")
            return
        with source:
            status = os.fstat(source.fileno())
            modified = time.localtime(min(max(status.st_mtime, _EARLIEST), _LATEST))
            entry = zipfile.ZipInfo(path, modified[:6])
            entry.compress_type = zipfile.ZIP_DEFLATED
            entry.external_attr = status.st_mode << 16
            with self._archive.open(entry, "w", force_zip64=status.st_size > 2**30) as target:
                self.members[path] = Member(*pour(source, target), stat.S_IMODE(status.st_mode), status.st_mtime_ns)
