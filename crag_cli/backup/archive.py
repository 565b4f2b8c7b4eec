"""What a backup holds beside the files: a manifest with the size, hash, mode and time of each."""

import hashlib
from typing import IO, NamedTuple

MANIFEST = ".crag/backup.json"
MEMORY = ".crag/memory.db"
FORMAT = 1


class Member(NamedTuple):
    size: int
    sha256: str
    mode: int
    modified_ns: int


def pour(source: IO[bytes], target: IO[bytes], most: float = float("inf")) -> tuple[int, str]:
    """Returns the size and the hash. It stops once it is past `most` bytes."""
    digest, size = hashlib.sha256(), 0
    while size <= most and (block := source.read(1 << 20)):
        target.write(block)
        digest.update(block)
        size += len(block)
    return size, digest.hexdigest()
