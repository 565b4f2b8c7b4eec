"""Bearer tokens: made by the owner, kept as hashes, and each bound to one agent."""

import secrets
from dataclasses import dataclass, field

from crag_cli.db import transaction
from crag_cli.disk import digest_of
from crag_cli.errors import CragError
from crag_cli.guard.actor import actor_named
from crag_cli.memory import audit, tokens
from crag_cli.workspace import Workspace


@dataclass(frozen=True)
class Token:
    """The `token` itself is known only when it is made."""

    id: int
    actor: str
    created: str
    revoked: str | None
    token: str | None = field(default=None, metadata={"json": "unless-none"})


@dataclass(frozen=True)
class Tokens:
    tokens: list[Token]


def create(space: Workspace, name: str) -> Token:
    space.require_writable()
    actor, secret = actor_named(name).key, f"crag_{secrets.token_urlsafe(32)}"
    with transaction(space.memory):
        token_id = tokens.add(space.memory, actor, space.clock(), _digest(secret))
        _audit(space, "created", token_id, actor)
    return Token(token_id, actor, space.time_stamp(), None, secret)


def listed(space: Workspace) -> Tokens:
    return Tokens(
        [
            Token(
                row.id,
                row.actor,
                space.time_stamp(row.created_at),
                space.time_stamp(row.revoked_at) if row.revoked_at else None,
            )
            for row in tokens.every(space.memory)
        ]
    )


def revoke(space: Workspace, which: str) -> Tokens:
    """One by its id, or all of an agent's by its name."""
    space.require_writable()
    with transaction(space.memory):
        live = [row for row in tokens.every(space.memory) if not row.revoked_at]
        meant = [row for row in live if str(row.id) == which] or [row for row in live if row.actor == which.casefold()]
        if not meant:
            raise CragError("no_such_token", "No token in use has that id or that agent.", "`crag token` lists them.")
        for row in meant:
            tokens.revoke(space.memory, row.id, space.clock())
            _audit(space, "revoked", row.id, row.actor)
    return Tokens([token for token in listed(space).tokens if token.id in {row.id for row in meant}])


def holder(space: Workspace, secret: str) -> str | None:
    return tokens.holder(space.memory, _digest(secret))


def _digest(secret: str) -> str:
    """A token is random through and through, so a quick hash is as safe as a slow one."""
    return digest_of(secret.encode(errors="replace"))


def _audit(space: Workspace, outcome: str, token_id: int, actor: str) -> None:
    audit.append(
        space.memory, space.time_stamp(), [audit.Event(None, "token", outcome, detail=f"{token_id}, for {actor}")]
    )
