import os
import re
import runpy
import subprocess
from pathlib import Path

import pytest

DOCS = Path(__file__).parents[1] / "docs"
README = DOCS.parent / "README.md"


@pytest.fixture
def shell(tmp_path, command):
    def shell(script):
        environment = os.environ | {"PATH": f"{command.parent}{os.pathsep}{os.environ['PATH']}"}
        done = subprocess.run(["sh", "-ec", script], cwd=tmp_path, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    return shell


def blocks(page, language):
    return re.findall(rf"(?s)```{language}\n(.*?)```", page.read_text(encoding="utf-8"))


def test_the_references_are_current():
    for name, page in runpy.run_path(DOCS / "generate.py")["pages"]().items():
        assert (DOCS / name).read_text(encoding="utf-8") == page, "Run `make docs`."


def test_the_readme_runs_and_shows_real_output(shell):
    """Installing and `make test` are what runs this test. Scores differ a little from machine to machine."""
    (start,), (transcript,) = blocks(README, "sh"), blocks(README, "console")
    assert "sso-outage.md" in shell("\n".join(re.findall(r"(?m)^crag .*", start)))
    for command, shown in re.findall(r"(?m)^\$ (crag .*)\n((?:(?!\$ ).*\n)*)", transcript):
        pieces = re.split(r"\s*…\s*|(?<=\d  0\.)\d\d", shown)
        assert re.fullmatch(".*".join(map(re.escape, pieces)), shell(f"cd demo; {command}"), re.DOTALL), command


def test_the_guide_runs(shell, tmp_path):
    said = shell("".join(blocks(DOCS / "guide.md", "sh")))
    assert "+ **Phase:** rollout" in said and said.partition('"mcpServers"')[2].count("salary-bands.md:") == 1
    assert "Harbor depends on Redis." in (tmp_path / "ferries/work/projects/harbor.md").read_text()


@pytest.mark.parametrize("page", [README, *sorted(DOCS.glob("*.md"))], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"(?s)```.*?```|`[^`]*`", "", page.read_text(encoding="utf-8"))
    for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / name if name else page
        headings = re.findall(r"(?m)^#+ (.*)", target.read_text(encoding="utf-8")) if anchor else [""]
        assert target.exists() and anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings], (
            name
        )
