import os
import sqlite3
from contextlib import closing

import filelock
import pytest

from crag_cli import CragError, Vault
from crag_cli.models.embedder import ModelUnavailableError
from crag_cli.sleep import tree

MANY = {f"n{n}.md": f"Worker{n} lives in Oslo. See [[n{n // 7}]]." for n in range(250)}


def sql(root, name, statement):
    with closing(sqlite3.connect(root / ".crag" / name)) as db, db:
        return db.execute(statement).fetchall()


def outcomes(report, task):
    return [(result.stage, result.outcome) for result in report.tasks if result.task == task]


def test_if_needed_takes_in_one_edit_and_then_does_nothing(crag, write):
    write({"Ila.md": "Ila lives in Oslo.", "Bo Lind.md": "Bo Lind knows Ila."})
    crag("sleep")
    assert crag("sleep", "--if-needed") == (0, "", "")
    write({"Ila.md": "Ila lives in Rome."})
    assert "Ila lives in Rome" in crag("sleep", "--if-needed").out
    assert "Rome" in crag("search", "where does Ila live").out
    assert crag("sleep", "--if-needed") == (0, "", "")
    assert crag("sleep", "--if-needed", "--json").json["skipped"] == "nothing is due"
    assert "Ila lives in Rome" in crag("sleep", "--last").out


def test_searches_alone_make_sleep_due_only_after_a_while(make, clock):
    vault = make({"a.md": "kiln"}, clock=clock)
    vault.sleep()
    vault.search("tax return")
    assert vault.sleep(if_needed=True).skipped
    clock.advance(hours=13)
    assert [item.text for item in vault.sleep(if_needed=True).missed_searches] == ['"tax return"']


def test_if_needed_is_safe_beside_another_sleep(crag, root):
    with filelock.FileLock(root / ".crag/sleep.lock"):
        assert crag("sleep", "--if-needed") == (0, "", "")
        assert crag("sleep").code == 1


def test_large_work_waits_for_a_quiet_machine_but_not_for_ever(make, clock, monkeypatch, write):
    monkeypatch.setattr(os, "getloadavg", lambda: (999, 0, 0))
    vault = make(MANY, clock=clock)
    assert vault.sleep(if_needed=True).skipped == "the machine is busy"
    clock.advance(hours=13)
    assert vault.sleep(if_needed=True).notes_read == 250
    write({"more.md": "Ila lives in Rome."})
    assert vault.sleep(if_needed=True).notes_read == 1


def test_the_smallest_budget_still_gets_there_step_by_step(make):
    vault = make(MANY)
    reports = []
    while not (reports and reports[-1].finished) and len(reports) < 60:
        reports.append(vault.sleep(budget=1e-6))
        if not any(vault.status().sleep.backlog.values()):
            break
    assert len(reports) > 5 and max(report.notes_read for report in reports) == 100
    assert (vault.status().sleep.due, vault.status().pending, sum(r.notes_read for r in reports)) == (False, 0, 250)


def test_status_shows_a_sleep_and_the_vault_wakes_after_ctrl_c(make, root):
    watcher = make(MANY)

    def interrupt(step, done, total):
        if step == "Embedding" and done:
            assert watcher.status().sleep.asleep == "slow-wave"
            assert watcher.search("oslo").hits
            raise KeyboardInterrupt

    with Vault.open(root, progress=interrupt) as vault, pytest.raises(KeyboardInterrupt):
        vault.sleep()
    assert watcher.status().sleep.asleep is None
    assert 0 < watcher.status().pending < 500
    assert watcher.sleep().new_facts, "what the interrupted sleep learnt is still news"


def test_a_failed_task_stops_no_other_and_a_deeper_stage_retries_it(make, monkeypatch):
    update, calls = tree.Forest.update, []

    def fail_once(forest):
        calls.append(1)
        return update(forest) if len(calls) > 1 else 1 // 0

    monkeypatch.setattr(tree.Forest, "update", fail_once)
    vault = make({"a.md": "Ila lives in Oslo."})
    report = vault.sleep()
    assert outcomes(report, "topics") == [("rem", "failed"), ("slow-wave", "done")]
    assert (report.facts, report.failures, vault.status().sleep.failures) == (1, [], 0)


def test_a_recurring_failure_backs_off_and_is_reported_with_its_cause(make, embedder, clock, monkeypatch):
    def offline(texts):
        raise ModelUnavailableError("The hub can't be reached.", "Go online.")

    vault = make({"a.md": "kiln"}, clock=clock)
    with monkeypatch.context() as patch:
        patch.setattr(embedder, "passages", offline)
        assert "will be tried again" in vault.sleep(if_needed=True).failures[0].text
        assert vault.sleep(if_needed=True).skipped
        for _ in range(2):
            clock.advance(hours=1)
            report = vault.sleep(if_needed=True)
        assert "failed 3 times" in report.failures[0].text and "The hub can't be reached" in report.failures[0].text
    assert outcomes(vault.sleep(), "embed") == [("slow-wave", "done")]
    assert vault.status().sleep.failures == 0


def test_a_listing_that_failed_while_awake_is_retried_by_a_nap(make, write, root):
    vault = make({"a.md": "kiln", "_index.md": "<!-- crag:index:begin -->\n"})
    vault.index()
    assert vault.status().sleep.failures == 1
    write({"_index.md": ""})
    vault.sleep("nap")
    assert "a.md" in (root / "_index.md").read_text()
    assert vault.status().sleep.failures == 0


def test_slow_wave_cleans_vectors_and_retires_facts_without_evidence(make, write, root):
    vault = make({"a.md": "Ila lives in Oslo. Bo Lind lives in Rome.", "b.md": '---\nlead: [A, "B\\u00e9"]\n---\n'})
    vault.sleep()
    write({"a.md": "Bo Lind lives in Rome."})
    report = vault.sleep("slow-wave")
    assert (report.facts_retired, report.facts) == (1, 3)
    assert sql(root, "index.db", "SELECT count(*) FROM vectors") == [(3,)]


@pytest.mark.parametrize(
    "damage",
    [
        "DELETE FROM fulltext",
        "DELETE FROM names",
        "UPDATE fulltext_content SET c2 = 'other'",
        "UPDATE vectors SET data = x'00' WHERE rowid = 1",
    ],
)
def test_recovery_rebuilds_what_is_derived(make, root, damage, found):
    vault = make({"a.md": "# Oven\n\nkiln", "b.md": "clay", "c.md": "glaze"})
    vault.index()
    vault.index()
    sql(root, "index.db", damage)
    assert {task.outcome for task in vault.sleep("recovery").tasks} == {"done"}
    assert found(vault, "kiln", mode="keyword") == found(vault, "kiln") == [vault.show("Oven").path]


def test_recovery_reports_a_broken_audit_log(make, root):
    vault = make({"a.md": "kiln"})
    vault.set("a", "k", "v")
    sql(root, "memory.db", "DELETE FROM audit WHERE number = 1")
    assert "entry 1 was removed" in vault.sleep("recovery").failures[0].text


@pytest.mark.parametrize(
    "arguments", [["--stage", "deep"], ["--budget", "soon"], ["--budget", "0"], ["--last", "--if-needed"]]
)
def test_wrong_usage(crag, arguments):
    assert crag("sleep", *arguments).code == 2


def test_there_is_no_last_report_before_a_sleep(make):
    with pytest.raises(CragError, match="no report"):
        make().last_sleep()
