"""`crag schedule`: this vault's line in the user's crontab."""

import hashlib
import os
import re
import shlex
import subprocess
from dataclasses import dataclass

from crag_cli.bundled import own_command
from crag_cli.engines.choice import URL_VARIABLES
from crag_cli.errors import CragError, UsageError
from crag_cli.models.addresses import shown
from crag_cli.workspace import Workspace

# cron gives a job next to no environment, and these say where the model and the engines are.
_CARRIED = ("HF_HOME", "HF_HUB_CACHE", "HUGGINGFACE_HUB_CACHE", "XDG_CACHE_HOME", *URL_VARIABLES.values())
_INTERVALS = (1, 2, 3, 4, 5, 6, 10, 12, 15, 20, 30, 60, 120, 180, 240, 360, 480, 720, 1440)


@dataclass(frozen=True)
class CronLine:
    """`outcome` is printed, installed, removed or unchanged."""

    line: str
    outcome: str
    warnings: list[str]


def schedule(space: Workspace, minutes: int, action: str) -> CronLine:
    if action not in ("print", "install", "remove"):
        raise UsageError(f'"{action}" is not a thing to do with a schedule.', "Use print, install or remove.")
    line = f"{_times(minutes)} {_job(space)}"
    keys = sorted(name for name in os.environ if name.startswith("CRAG_") and name.endswith("_KEY"))
    warnings = [f"The line leaves out {', '.join(keys)}. Set that above it with `crontab -e`."] if keys else []
    if action == "print":
        return CronLine(line, "printed", warnings)
    before = _crontab()
    after = [one for one in before if not _is_own(space, one)]
    if action == "install":
        # In the old line's place, since the settings above a line hold for it.
        place = next((n for n, one in enumerate(before) if _is_own(space, one)), len(after))
        after.insert(place, os.fsencode(line))
    outcome = "unchanged"
    if after != before:
        _run(["-"], b"".join(one + b"\n" for one in after))
        outcome = "installed" if action == "install" else "removed"
    return CronLine(line, outcome, warnings if action == "install" else [])


def installed_line(space: Workspace) -> str | None:
    lines = (one for one in _crontab() if _is_own(space, one) and not one.lstrip().startswith(b"#"))
    return next(map(os.fsdecode, lines), None)


def vaults_gone() -> list[str]:
    """Those that crag's lines name, and that have been moved or deleted."""
    own = (re.fullmatch(r"[^#].* --vault (.*) >/dev/null # crag \w{12}", os.fsdecode(line)) for line in _crontab())
    named = ("".join(shlex.split(found[1])) for found in own if found)
    return [vault for vault in named if not os.path.isdir(f"{vault}/.crag")]


def program_of(line: str) -> str:
    """The first absolute path that is a word of its own."""
    try:
        return next((word for word in shlex.split(line) if word.startswith("/")), "")
    except ValueError:
        return ""


def _job(space: Workspace) -> str:
    """The report is left to `crag sleep --last`, and cron mails whatever goes wrong."""
    carried = [f"{name}={_quoted(shown(os.environ[name]))}" for name in _CARRIED if name in os.environ]
    command = [*own_command(), "sleep", "--if-needed", "--vault", str(space.root)]
    return " ".join([*carried, *map(_quoted, command), ">/dev/null", _mark(space)])


def _times(minutes: int) -> str:
    if minutes not in _INTERVALS:
        raise UsageError(f"cron can't run something evenly every {minutes} minutes.", "Try 5, 15, 30, 60, 360 or 1440.")
    if minutes < 60:
        return f"*/{minutes} * * * *"
    return f"0 */{minutes // 60} * * *" if minutes < 1440 else "0 3 * * *"


def _quoted(word: str) -> str:
    """To cron a bare % is a line break, even within quotes."""
    if "\n" in word or "\r" in word:
        raise CragError("bad_name", "A crontab line can't hold a path with a line break in it.", "Rename the folder.")
    return "\\%".join(shlex.quote(piece) for piece in word.split("%"))


def _mark(space: Workspace) -> str:
    return f"# crag {hashlib.sha256(os.fsencode(space.root)).hexdigest()[:12]}"


def _is_own(space: Workspace, line: bytes) -> bool:
    return line.rstrip().endswith(_mark(space).encode())


def _crontab() -> list[bytes]:
    listed = _run(["-l"])
    return listed.removesuffix(b"\n").split(b"\n") if listed else []


def _run(arguments: list[str], given: bytes = b"") -> bytes:
    """A crontab that can't be read is an error, and never an empty one to write over."""
    try:
        done = subprocess.run(
            ["crontab", *arguments], input=given, capture_output=True, env=os.environ | {"LC_ALL": "C"}
        )
    except FileNotFoundError:
        hint = "Install cron, or run `crag watch`, which sleeps by itself."
        raise CragError("no_cron", "This machine has no crontab command.", hint) from None
    said = " ".join(done.stderr.decode(errors="replace").split())
    is_missing = arguments == ["-l"] and ("no crontab" in said or "No such file" in said)
    if done.returncode and not is_missing:
        raise CragError("cron", f"crontab failed: {said or done.returncode}", "The crontab is as it was.")
    return done.stdout
