"""Where the default settings and the vault template are: in the wheel, or at the top of a checkout."""

from pathlib import Path


def bundled(name: str) -> Path:
    package = Path(__file__).parent
    packed = package / "bundle"
    return (packed if packed.is_dir() else package.parent) / name
