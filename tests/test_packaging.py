import subprocess
import sys
import zipfile
from pathlib import Path


def test_a_wheel_works_without_the_checkout(tmp_path):
    checkout = Path(__file__).parents[1]
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=checkout, check=True
    )
    (wheel,) = tmp_path.glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(tmp_path / "site")
    script = "from crag_cli.commands.main import main; main(['init', 'v']); main(['status', '--vault', 'v'])"
    run = subprocess.run([sys.executable, "-c", script], cwd=tmp_path / "site", capture_output=True, text=True)
    assert str(tmp_path.resolve() / "site/crag_cli/bundle/configs/default.toml") in run.stdout
    assert (tmp_path / "site/v/kernel/templates/runbook.md").exists()
