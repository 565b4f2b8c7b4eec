"""Where this crag is: its command, and its default settings and vault template, in a wheel or a checkout."""

import sys
from pathlib import Path


def bundled(name: str) -> Path:
    package = Path(__file__).parent
    packed = package / "bundle"
    return (packed if packed.is_dir() else package.parent) / name


def own_command() -> list[str]:
    """What runs this crag from anywhere, whatever the PATH."""
    script = Path(sys.executable).with_name("crag")
    return [str(script)] if script.is_file() else [sys.executable, "-P", "-m", "crag_cli"]
