"""The part of Vault that servers and hooks stand on."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING

from crag_cli.errors import CragError
from crag_cli.vault.base import Base, operation

if TYPE_CHECKING:
    from crag_cli.hosting.direct import Replacement, Ruling
    from crag_cli.hosting.tokens import Token, Tokens
    from crag_cli.settings import Serve


class Hosting(Base):
    @operation()
    def guide(self) -> str:
        """The text of kernel/agent-guide.md, or crag's own."""
        from crag_cli.hosting.guide import guide

        return guide(self._space)

    @operation()
    def tokens(self) -> Tokens:
        from crag_cli.hosting.tokens import listed

        self._space.actor.require_owner("list the tokens")
        return listed(self._space)

    @operation()
    def create_token(self, name: str) -> Token:
        """A bearer token with which `crag serve` takes the caller for this agent."""
        from crag_cli.hosting.tokens import create

        self._space.actor.require_owner("make a token")
        return create(self._space, name)

    @operation()
    def revoke_token(self, which: str | int) -> Tokens:
        """By its id, or all of an agent's by name."""
        from crag_cli.hosting.tokens import revoke

        self._space.actor.require_owner("revoke a token")
        return revoke(self._space, str(which))

    # What follows is for crag's own front ends, and no part of the public contract.

    @operation()
    def serve_settings(self) -> Serve:
        self._space.actor.require_owner("serve the vault")
        return self._space.settings.serve

    @operation()
    def token_holder(self, token: str) -> str | None:
        from crag_cli.hosting.tokens import holder

        return holder(self._space, token)

    @operation()
    def admit(self) -> str:
        """The energy state that the actor's next call would meet. Raises if it would be throttled."""
        from crag_cli.waking import energy

        energy.spend(self._space, None)
        return energy.felt_state(self._space)

    @contextmanager
    def speaking_for(self, actor: str, conversation: str) -> Iterator[None]:
        with self._lock:
            self._space.actor.require_owner("speak for an agent")
            with self._space.speaking_for(actor, conversation):
                yield

    @operation()
    def stay_warm(self) -> None:
        """Load the model now, and from here on let a search trust a catch-up of the last second."""
        from crag_cli.indexing.warm import Warm

        self._space.warmth = self._space.warmth or Warm(self._space)
        self._space.warmth.recent_warnings()
        with suppress(CragError):
            self._space.embedder()
            self._space.matrix()

    @operation("read")
    def before_read(self, path: str, *, below: bool = False) -> Ruling:
        from crag_cli.hosting.direct import before_read

        return before_read(self._space, path, below=below)

    @operation("write")
    def before_write(self, path: str, replacements: Sequence[Replacement]) -> Ruling:
        from crag_cli.hosting.direct import before_write

        return before_write(self._space, path, replacements)

    @operation()
    def after_write(self, path: str) -> Ruling:
        from crag_cli.hosting.direct import after_write

        return after_write(self._space, path)
