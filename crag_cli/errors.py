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


class ThrottledError(CragError):
    """The agent has drained the vault's energy, and may call again in `retry_after` seconds."""

    exit_code = 4

    def __init__(self, retry_after: int) -> None:
        message = "This agent has made so many calls that it drained the vault's energy, and is throttled."
        super().__init__("throttled", message, f"Stop the loop, and try again in {retry_after} seconds.")
        self.retry_after = retry_after


def did_you_mean(typed: str, known: Iterable[str]) -> str:
    """A sentence that offers the known names closest to a mistyped one, or "" when none is close."""
    spellings: dict[str, str] = {}
    for name in known:
        spellings.setdefault(name.casefold(), name)
    names = closest(typed, list(spellings.values()), 60)
    return f"Did you mean {' or '.join(names)}?" if names else ""


def closest(typed: str, known: list[str], least: int) -> list[str]:
    """Up to three names that are at least `least` percent like the typed one."""
    from rapidfuzz import fuzz, process

    close = process.extract(typed, known, scorer=fuzz.ratio, processor=str.casefold, score_cutoff=least)
    return [name for name, score, _ in close[:3] if score >= close[0][1] - 10]
