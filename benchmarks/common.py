"""What the benchmarks share: running the installed command, and unpacking a data set."""

import json
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

CRAG = Path(sys.executable).with_name("crag")


def crag(vault: Path, *arguments: object) -> dict:
    command = [CRAG, *map(str, arguments), "--vault", vault, "--json"]
    return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL).stdout)


def unpacked(data_set: Path, scratch: Path) -> Path:
    """The set's vault.tar.gz as a vault under `scratch`. One that is there already is used again."""
    vault = scratch / data_set.name
    if not vault.exists():
        with tarfile.open(data_set / "vault.tar.gz") as archive:
            archive.extractall(vault, filter="data")
        crag(vault, "init")
    return vault


def copied(vault: Path, folder: Path) -> Path:
    """A copy to change, with its databases."""
    return Path(shutil.copytree(vault, folder / vault.name))


def part_of(vault: Path, folder: str) -> Path:
    """One folder of a vault as a vault beside it, or the vault itself for ""."""
    part = vault.with_name(folder) if folder else vault
    if not part.exists():
        shutil.copytree(vault / folder, part)
        crag(part, "init")
    return part
