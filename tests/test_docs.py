import runpy
from pathlib import Path

DOCS = Path(__file__).parents[1] / "docs"


def test_the_command_reference_is_current():
    assert (DOCS / "commands.md").read_text(encoding="utf-8") == runpy.run_path(DOCS / "generate.py")["page"]()
