import re
import subprocess

from crag_cli import Vault

OTHERS = b"MAILTO=me\n\n# caf\xe9\n5  4 * * *   backup  # crag\n"


def test_the_line_works_in_a_bare_environment_whatever_the_path(tmp_path):
    folder = tmp_path / "my 100% 'own' $notes"
    Vault.init(folder)
    (folder / "a.md").write_text("Ila lives in Oslo.")
    (folder / ".crag/config.toml").write_text("embedding.model = './none'")
    with Vault.open(folder) as vault:
        job = vault.schedule().line.split(maxsplit=5)[5]
        assert not re.search(r"(?<!\\)%", job)
        done = subprocess.run(
            ["/bin/sh", "-c", job.replace("\\%", "%")], env={"HOME": str(tmp_path)}, cwd="/", capture_output=True
        )
        assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")
        assert vault.last_sleep().facts == 1


def test_it_installs_and_removes_only_its_own_line(crag, crontab, tmp_path):
    assert crag("schedule").out.startswith("*/30 * * * * ") and not crontab.exists()
    crontab.write_bytes(OTHERS)
    Vault.init(tmp_path / "other")
    crag("schedule", "--install", "--vault", tmp_path / "other")
    before = crontab.read_bytes()
    outcomes = [crag("schedule", "--install", "--every", n, "--json").json["outcome"] for n in (30, 30, 120)]
    assert outcomes == ["installed", "unchanged", "installed"]
    assert crontab.read_bytes().removeprefix(before).startswith(b"0 */2 ") and crontab.read_bytes().count(b"sleep") == 2
    assert "Removed" in crag("schedule", "--remove").out
    assert crontab.read_bytes() == before and before.startswith(OTHERS)


def test_a_crontab_that_cannot_be_read_is_not_written_over(crag, crontab):
    crontab.mkdir()
    assert crag("schedule", "--install", "--json").json["error"]["code"] == "cron"
    assert crag("schedule", "--every", 7).code == 2
