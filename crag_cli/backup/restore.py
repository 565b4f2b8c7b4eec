"""`crag restore`. All is unpacked and verified in a scratch folder, and only then put in its place."""

import json
import os
import re
import shutil
import zipfile
import zlib
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from crag_cli.backup.archive import FORMAT, MANIFEST, MEMORY, Member, pour
from crag_cli.config import CONFIG_FILE
from crag_cli.db import is_sound_file
from crag_cli.errors import CragError
from crag_cli.memory import audit
from crag_cli.memory.store import open_memory
from crag_cli.notes.encoding import decode

_LARGEST_MANIFEST = 200_000_000
# What zipfile and json raise for a damaged archive, and what a manifest of another shape leads to.
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, ValueError, KeyError, TypeError, AttributeError, RuntimeError)


@dataclass(frozen=True)
class Restored:
    root: str
    made: str
    files: int
    warnings: list[str]


def restore(file: Path, folder: Path) -> Restored:
    if os.path.lexists(folder) and not (folder.is_dir() and not any(folder.iterdir())):
        raise CragError("not_empty", f"{folder} is not an empty folder.", "Name a new or an empty one.")
    is_new = not folder.exists()
    with file.open("rb") as source:
        folder.mkdir(parents=True, exist_ok=True)
        try:
            with zipfile.ZipFile(source) as archive, TemporaryDirectory(prefix=".crag-", dir=folder) as scratch:
                made, members = _manifest(archive)
                _unpack(archive, members, Path(scratch))
                warnings = [*_check_memory(Path(scratch)), *_bring_the_databases_home(Path(scratch))]
                for entry in Path(scratch).iterdir():
                    entry.rename(folder / entry.name)
        except _DAMAGE as error:
            cause = error.args[0] if isinstance(error, zipfile.BadZipFile) else "it is damaged, or crag didn't make it"
            raise CragError(
                "bad_backup", f"{file} can't be restored: {cause}.", "Nothing was written. Try another copy."
            ) from error
        finally:
            if is_new and not any(folder.iterdir()):
                folder.rmdir()
    return Restored(str(folder), made, len(members), warnings)


def _manifest(archive: zipfile.ZipFile) -> tuple[str, dict[str, Member]]:
    names = [entry.filename for entry in archive.infolist() if not entry.is_dir()]
    for entry in archive.infolist():
        name = entry.filename.removesuffix("/")
        is_odd = (
            {"", ".", ".."} & set(re.split(r"[/\\]", name))
            or re.match(r"[A-Za-z]:[/\\]", name)
            or (os.name == "nt" and ":" in name)
        )
        if is_odd or entry.external_attr >> 28 == 0xA:  # a symbolic link
            raise zipfile.BadZipFile(f"its member {name[:200]} points outside the folder")
    with archive.open(MANIFEST) as source:
        manifest = json.loads(source.read(_LARGEST_MANIFEST))
    if manifest["format"] > FORMAT:
        raise zipfile.BadZipFile(f"it has format {manifest['format']}, which takes a newer crag")
    members = {name: Member(*given) for name, given in manifest["files"].items()}
    if sorted(names) != sorted([*members, MANIFEST]) or MEMORY not in members:
        raise zipfile.BadZipFile("files have been added to it or taken out")
    return str(manifest["made"]), members


def _unpack(archive: zipfile.ZipFile, members: dict[str, Member], scratch: Path) -> None:
    if (needed := sum(abs(member.size) for member in members.values())) > shutil.disk_usage(scratch).free:
        raise CragError("file_system", f"The backup needs {needed / 1e6:,.0f} MB.", "Free some disk space.")
    for name, member in members.items():
        (scratch / name).parent.mkdir(parents=True, exist_ok=True)
        with archive.open(name) as source, (scratch / name).open("xb") as target:
            if pour(source, target, member.size) != (member.size, member.sha256):
                raise zipfile.BadZipFile(f"{name} is not as it was backed up")
        (scratch / name).chmod(member.mode & 0o777 | 0o400)
        os.utime(scratch / name, ns=(member.modified_ns, member.modified_ns))


def _check_memory(root: Path) -> list[str]:
    if not is_sound_file(root / MEMORY):
        raise zipfile.BadZipFile("its memory.db is damaged")
    with closing(open_memory(root / ".crag", in_memory=False)) as db:
        fault = audit.first_fault(db)
    return [f"The audit log was not whole when the backup was made: {fault}."] if fault else []


def _bring_the_databases_home(root: Path) -> list[str]:
    """With the original's state_dir, the two vaults would write to the same databases."""
    if not (root / CONFIG_FILE).exists():
        return []
    config = decode((root / CONFIG_FILE).read_bytes())
    text, found = re.subn(r"""(?m)^(?=[ \t]*["']?state_dir["']?[ \t]*=)""", "# ", config.text, count=1)
    if not found:
        return []
    (root / CONFIG_FILE).write_bytes(config.encode(text))
    return ["state_dir is commented out in the restored settings, and the databases are in .crag/."]
