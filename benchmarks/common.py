"""What the benchmarks share: running the installed command, and unpacking a data set."""

import json
import os
import shutil
import subprocess
import sys
import tarfile
import time
from pathlib import Path
from typing import NamedTuple

CRAG = Path(sys.executable).with_name("crag")


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def measured(command: list, **options) -> Cost:
    """The time and the peak memory of a whole process, which must succeed."""
    started = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, **options) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise subprocess.CalledProcessError(status, command)
    return Cost(time.perf_counter() - started, usage.ru_maxrss / 1024)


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
