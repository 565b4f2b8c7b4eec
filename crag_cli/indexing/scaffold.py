"""Making a folder a vault: from the template if it is empty, and as it is if it has files."""

from dataclasses import dataclass
from pathlib import Path

from crag_cli.bundled import bundled
from crag_cli.config import CONFIG_FILE
from crag_cli.errors import CragError

_GITIGNORE = "# The databases stay on this machine.\n*\n!.gitignore\n!config.toml\n"
_CONFIG = "# Only what differs from crag's defaults. `crag status` shows where those are.\n"
_STAMPING = "\n[writing]\nstamp = true\n"
_SYSTEM_FILES = {"desktop.ini", "thumbs.db", "lost+found"}


@dataclass(frozen=True)
class InitReport:
    """`outcome` is created, adopted or existing. `inside` is the vault that this one lies in."""

    root: str
    outcome: str
    files_written: int
    inside: str | None = None


def init(root: Path, *, example: bool) -> InitReport:
    if root.exists() and not root.is_dir():
        raise CragError("not_a_folder", f"{root} is a file.", "Name a folder, new or with notes in it.")
    root.mkdir(parents=True, exist_ok=True)
    has_files = any(not (e.name.startswith(".") or e.name.lower() in _SYSTEM_FILES) for e in root.iterdir())
    if example and has_files:
        hint = "Name a new or empty folder, such as `crag init --example demo`."
        raise CragError("not_empty", f"{root} has files in it, and the example notes would mix with them.", hint)
    if (root / ".crag").is_dir() and not example:
        return InitReport(str(root), "existing", 0)
    files = {} if has_files else _template(example)
    files |= {".crag/.gitignore": _GITIGNORE, CONFIG_FILE: _CONFIG + ("" if has_files else _STAMPING)}
    new = {path: text for path, text in files.items() if not (root / path).exists()}
    for path, text in new.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_bytes(text.encode())
    around = next((str(folder) for folder in root.parents if (folder / ".crag").is_dir()), None)
    return InitReport(str(root), "adopted" if has_files else "created", len(new), around)


def _template(example: bool) -> dict[str, str]:
    template = bundled("vault_template")
    examples = template / "examples"
    files = {}
    for file in sorted(template.rglob("*.md")):
        if examples not in file.parents:
            files[file.relative_to(template).as_posix()] = file.read_text(encoding="utf-8")
        elif example:
            files[file.relative_to(examples).as_posix()] = file.read_text(encoding="utf-8")
    return files
