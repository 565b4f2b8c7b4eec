"""The errors that crag explains to its user, and the exit code of each."""

from collections.abc import Iterable


class CragError(Exception):
    """A failure with a stable `code`, a `message` that names the cause, and a `hint` at the next step."""

    exit_code = 1

    def __init__(self, code: str, message: str, hint: str = "") -> None:
        super().__init__(code, message, hint)
        self.code = code
        self.message = message
        self.hint = hint

    def __str__(self) -> str:
        return f"{self.message} {self.hint}".strip()


class UsageError(CragError):
    """The request itself is malformed."""

    exit_code = 2

    def __init__(self, message: str, hint: str = "") -> None:
        super().__init__("usage", message, hint)


class RefusedError(CragError):
    """The actor's trust doesn't allow it, and no review would."""

    exit_code = 4

    def __init__(self, message: str, hint: str = "") -> None:
        super().__init__("refused", message, hint)


def did_you_mean(typed: str, known: Iterable[str]) -> str:
    """A sentence that offers the known names closest to a mistyped one, or "" when none is close."""
    from rapidfuzz import fuzz, process

    close = process.extract(typed, list(known), scorer=fuzz.ratio, processor=str.casefold, score_cutoff=60)
    names = [name for name, score, _ in close[:3] if score >= close[0][1] - 10]
    return f"Did you mean {' or '.join(names)}?" if names else ""
