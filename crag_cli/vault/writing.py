"""The part of Vault that changes notes, and governs who may."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING

from crag_cli.errors import UsageError
from crag_cli.vault.base import Base, PathName, operation

if TYPE_CHECKING:
    from crag_cli.browsing.audit_log import AuditLog, Verified
    from crag_cli.writing.history import History
    from crag_cli.writing.plan import Written
    from crag_cli.writing.requests import Request
    from crag_cli.writing.review import Rejected, Reviews
    from crag_cli.writing.trust import Trust


class Writing(Base):
    @operation("write")
    def new(
        self,
        path: str,
        body: str = "",
        *,
        type: str | None = None,
        title: str | None = None,
        tags: Sequence[str] = (),
        expect: str | None = None,
        dry_run: bool = False,
    ) -> Written:
        """Create a note from its type's template. Never overwrites."""
        from crag_cli.writing.requests import New

        return self._write(
            New(path, body, type, title, [tags] if isinstance(tags, str) else list(tags)), expect, dry_run
        )

    @operation("write")
    def merge(
        self,
        note: str,
        text: str,
        source: str | None = None,
        confidence: float | None = None,
        *,
        section: str | None = None,
        create: bool = False,
        expect: str | None = None,
        dry_run: bool = False,
    ) -> Written:
        """Give each statement of `text` one outcome in a note: duplicate, added, updated, kept or asked."""
        from crag_cli.writing.requests import Merge

        return self._write(Merge(note, text, source, confidence, section, create), expect, dry_run)

    @operation("write")
    def remember(
        self,
        text: str,
        source: str | None = None,
        confidence: float | None = None,
        *,
        expect: str | None = None,
        dry_run: bool = False,
    ) -> Written:
        """Merge `text` into the note that it is about, or propose a new one."""
        from crag_cli.writing.requests import Remember

        return self._write(Remember(text, source, confidence), expect, dry_run)

    @operation("write")
    def set(
        self, note: str, key: str, value: str | list[str] | None, *, expect: str | None = None, dry_run: bool = False
    ) -> Written:
        """Set one header key, or remove it for None."""
        from crag_cli.writing.requests import Set

        return self._write(Set(note, key, value), expect, dry_run)

    @operation("write")
    def edit(
        self,
        note: str,
        new: str,
        *,
        old: str | None = None,
        section: str | None = None,
        append: bool = False,
        create: bool = False,
        expect: str | None = None,
        dry_run: bool = False,
    ) -> Written:
        """Replace the exact text `old` or a whole `section` with `new`, or `append` it."""
        from crag_cli.writing.requests import Edit

        return self._write(Edit(note, new, old, section, append, create), expect, dry_run)

    @operation("write")
    def move(self, note: str, to: str, *, expect: str | None = None, dry_run: bool = False) -> Written:
        """Move or rename a note, and rewrite the links to it and out of it."""
        from crag_cli.writing.requests import Move

        return self._write(Move(note, to), expect, dry_run)

    @operation("write")
    def remove(self, note: str, *, purge: bool = False, expect: str | None = None, dry_run: bool = False) -> Written:
        """Move a note to the trash, or `purge` it from everything that crag keeps."""
        from crag_cli.writing.requests import Remove

        return self._write(Remove(note, purge), expect, dry_run)

    @operation("write")
    def undo(self, change_id: int | None = None, *, expect: str | None = None, dry_run: bool = False) -> Written:
        """Take back the last change, or a given one, unless its notes have changed since."""
        from crag_cli.writing.requests import Undo

        return self._write(Undo(change_id), expect, dry_run)

    @operation("write")
    def fix(self, *, dry_run: bool = False) -> Written:
        """Apply the frontmatter hooks to every note."""
        from crag_cli.writing.requests import Fix

        return self._write(Fix(), None, dry_run)

    @operation("write")
    def grant(self, name: str, level: int, *, dry_run: bool = False) -> Written:
        """Set an agent's trust level."""
        from crag_cli.writing.requests import Grant

        return self._write(Grant(name, level), None, dry_run)

    @operation("write")
    def request_trust(self, reason: str, level: int | None = None) -> Written:
        """Ask the owner for the next trust level, or a given one."""
        from crag_cli.writing.trust import trust_request

        return self._write(trust_request(self._space, reason, level), None, False)

    @operation("write")
    def share(self, note: str, to: PathName, path: str | None = None, *, dry_run: bool = False) -> Written:
        """Create the note in another vault, or merge it into the one that is there."""
        from crag_cli.writing.requests import Share

        return self._write(Share(note, os.fspath(to), path), None, dry_run)

    @operation("write")
    def pull(
        self, vault: PathName | None = None, into: str | None = None, *, again: bool = False, dry_run: bool = False
    ) -> Written:
        """Bring another vault's changes into a local folder. It may be left out if the settings name just one."""
        from crag_cli.writing.requests import Pull

        self._space.actor.require_owner("pull from another vault")
        team = self._space.settings.team
        if len(meant := [os.fspath(vault)] if vault is not None else team.pull or list(team.vaults)) != 1:
            raise UsageError("Name the vault to pull from.", f"The settings have {', '.join(meant) or 'none'}.")
        return self._write(Pull(meant[0], into, again=again), None, dry_run)

    @operation("read")
    def history(self, note: str | None = None, limit: int = 20, *, diffs: bool = False) -> History:
        """The changes made through crag, newest first."""
        from crag_cli.writing.history import history

        self._catch_up()
        return history(self._space, note, limit, diffs)

    @operation("read")
    def trust(self) -> Trust:
        """Each agent's level and record."""
        from crag_cli.writing.trust import trust

        return trust(self._space)

    @operation("read")
    def reviews(self) -> Reviews:
        """The writes and questions that wait for the owner."""
        from crag_cli.writing.review import waiting

        self._catch_up()
        return waiting(self._space)

    @operation("write")
    def approve(self, review_id: int, *, both: bool = False) -> Written:
        """Carry out a review. For a merge question, `both` keeps the old statement beside the new one."""
        from crag_cli.writing.review import approve

        return approve(self._space, review_id, keep_both=both)

    @operation("write")
    def reject(self, review_id: int) -> Rejected:
        """Close a review and change nothing."""
        from crag_cli.writing.review import reject

        return reject(self._space, review_id)

    @operation(only_reads=True)
    def audit(
        self,
        limit: int = 50,
        *,
        by: str | None = None,
        action: str | None = None,
        path: str | None = None,
        since: str | None = None,
    ) -> AuditLog:
        """The audit log, newest first."""
        from crag_cli.browsing.audit_log import AuditFilters, audit_log

        self._space.actor.require_owner("read the audit log")
        self._catch_up()
        return audit_log(self._space, AuditFilters(by, action, path, since), limit)

    @operation(only_reads=True)
    def verify_audit(self) -> Verified:
        """Fails if an entry of the audit log was altered or removed."""
        from crag_cli.browsing.audit_log import verify

        self._space.actor.require_owner("read the audit log")
        return verify(self._space)

    def _write(self, request: Request, expect: str | None, dry_run: bool) -> Written:
        from crag_cli.writing.pipeline import write

        return write(self._space, request, expect=expect, dry_run=dry_run)
