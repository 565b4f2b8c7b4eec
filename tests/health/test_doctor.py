import pytest


def faults(crag):
    run = crag("doctor", "--json")
    found = {check["name"]: check["fix"] for check in run.json["checks"] if check["state"] == "fault"}
    assert run.code == bool(found)
    return found


def test_a_sound_vault_passes(crag, write):
    write({"a.md": "kiln"})
    crag("index")
    crag("schedule", "--install")
    assert {check["state"] for check in crag("doctor", "--json").json["checks"]} == {"ok"}
    assert "ok     watcher" in crag("doctor").out


@pytest.mark.parametrize(
    ("files", "name", "fix"),
    [
        ({".crag/config.toml": "serch = 1"}, "config", "Did you mean search?"),
        ({".stfolder/x": ""}, "index.db", "state_dir"),
        ({".crag/memory.db": "junk" * 2000}, "memory.db", "crag sleep --stage recovery"),
    ],
)
def test_each_fault_has_its_mend(crag, write, files, name, fix):
    write(files)
    assert fix in faults(crag)[name]


def test_another_model_and_a_moved_program_are_mended_by_the_commands_given(crag, write, embedder, crontab, command):
    write({"a.md": "kiln"})
    crag("index")
    crag("schedule", "--install")
    embedder.fingerprint = "other"
    crontab.write_text(crontab.read_text().replace(str(command), "/gone/crag"))
    found = faults(crag)
    assert found == {"model": "crag index", "schedule": "crag schedule --install"}
    for fix in found.values():
        crag(*fix.split()[1:])
    assert faults(crag) == {}
