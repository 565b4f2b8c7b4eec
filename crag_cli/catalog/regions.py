"""The regions of the vector space: principal components, and the centres of the clusters of chunks within them."""

from sqlite3 import Connection
from typing import NamedTuple

SCHEMA = (
    """CREATE TABLE regions (
        model TEXT NOT NULL, fitted_on INTEGER NOT NULL, dimensions INTEGER NOT NULL, basis BLOB NOT NULL,
        centres BLOB NOT NULL
    )""",
)


class Regions(NamedTuple):
    """`basis` is the mean and then each of `dimensions` components, and `centres` are in those. All are float32."""

    model: str
    fitted_on: int
    dimensions: int
    basis: bytes
    centres: bytes


def get(db: Connection) -> Regions | None:
    row = db.execute("SELECT * FROM regions").fetchone()
    return Regions(*row) if row else None


def put(db: Connection, regions: Regions) -> None:
    db.execute("DELETE FROM regions")
    db.execute("INSERT INTO regions VALUES (?, ?, ?, ?, ?)", regions)
