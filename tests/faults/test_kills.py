import json
import subprocess
import sys
from pathlib import Path


def test_kills_and_a_full_disk_lose_nothing(tmp_path):
    harness = Path(__file__).with_name("harness.py")
    done = subprocess.run([sys.executable, harness, tmp_path, "--kills", "6"], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert sum(count for outcome, count in json.loads(done.stdout).items() if "killed" in outcome) == 6
