"""What crag needs of a mirror, and how its failures are told."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, ClassVar, NamedTuple

from crag_cli.engines.documents import Conditions, Document, facet
from crag_cli.errors import CragError
from crag_cli.models.addresses import is_local, key_in, scrubbed, shown

if TYPE_CHECKING:
    from crag_cli.models.embedder import Vectors

# For a server that has shown life: one search, and one batch of documents.
SEARCH_SECONDS, WRITE_SECONDS = 3, 60


class MirrorError(CragError):
    def __init__(self, message: str, hint: str) -> None:
        super().__init__("engine", message, hint)


class Found(NamedTuple):
    path: str
    chunk: int
    version: str
    score: float


class Asked(NamedTuple):
    """A keyword mirror reads `words`, the rarest first, and a vector mirror `vector`."""

    words: Sequence[str] = ()
    vector: Vectors | None = None


class Mirror(ABC):
    """Every method raises MirrorError when the server fails it. A write returns once it can be searched."""

    title: ClassVar[str]
    stream: ClassVar[str]
    key_variable: ClassVar[str]

    def __init__(self, url: str, name: str, answer_seconds: float) -> None:
        self.url, self.name, self.answer_seconds = url.rstrip("/"), name, answer_seconds
        self.address = shown(self.url)
        self.identity = f"{self.stream} {facet(self.address, name)}"
        self.key = key_in(self.key_variable)
        self.form = ""
        self.remedy = "Read its log, then run `crag index`."

    def greet(self, patience: float = 1) -> None:
        """Fails soon if the server is down. It spares loading a client, which takes longer than a search."""
        from http.client import HTTPException
        from urllib.error import HTTPError
        from urllib.request import ProxyHandler, build_opener

        if not self.url.startswith(("http://", "https://")):
            raise MirrorError(f'{self.title} has the address "{self.address}".', "Begin it with http:// or https://.")
        try:
            opener = build_opener(ProxyHandler({} if is_local(self.url) else None))
            opener.open(f"{self.address}/", timeout=self.answer_seconds * patience).close()
        except HTTPError as answer:
            answer.close()
        except (OSError, ValueError, HTTPException):
            hint = "Start it, or correct its address. `crag index` then brings it up to date."
            raise MirrorError(f"{self.title} at {self.address} doesn't answer.", hint) from None

    @contextmanager
    def explained(self) -> Iterator[None]:
        try:
            yield
        except MirrorError:
            raise
        except Exception as error:  # each client raises its HTTP library's errors as well as its own
            if getattr(error, "status_code", 0) in (401, 403):
                hint = f"Put a key that may write in {self.key_variable}."
                raise MirrorError(f"{self.title} at {self.address} refuses the key.", hint) from None
            cause = scrubbed(str(error) or type(error).__name__, self.url, self.key)
            raise MirrorError(f"{self.title} at {self.address} failed: {cause}.", self.remedy) from None

    @abstractmethod
    def count(self) -> int | None:
        """Its documents, or None if it has no place for this vault."""

    @abstractmethod
    def prepare(self, vector_size: int, *, anew: bool) -> None:
        """Make its place for this vault, or mend that. `anew` empties it."""

    @abstractmethod
    def replace(self, paths: Sequence[str], documents: Sequence[Document]) -> None:
        """Make these the only documents of these notes."""

    @abstractmethod
    def remove(self, ids: Sequence[str | int]) -> None: ...

    @abstractmethod
    def versions(self) -> dict[str | int, str]:
        """Of every document, by its id."""

    @abstractmethod
    def search(self, asked: Asked, conditions: Conditions, limit: int) -> list[Found]:
        """Enough documents for about `limit` notes."""

    @abstractmethod
    def close(self) -> None: ...
