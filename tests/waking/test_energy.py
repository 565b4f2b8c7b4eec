import pytest

from crag_cli import CragError

NOTES = {f"work/note{n}.md": f"The kiln number {n} is fired on Mondays." for n in range(120)}
QUICK = "energy.costs.search = 2\n"


def left_out(result):
    return next((warning for warning in result.warnings if "left out" in warning), "")


def test_a_first_index_and_a_busy_day_never_degrade_a_search(make, clock):
    vault = make(NOTES, clock=clock)
    vault.index()
    for step in range(350):  # with no pause at all
        if step % 7:
            assert not left_out(vault.search(f"kiln {step}"))
        else:
            vault.edit(f"note{step % 120}", f"Checked {step}.", append=True)
    gauges = vault.status().energy
    assert (gauges.state, gauges.level) == ("optimal", 0)
    assert gauges.entropy > 80


@pytest.mark.parametrize("has_slept", [True, False])
def test_a_loop_passes_through_every_state_and_sleep_restores_it(make, clock, has_slept):
    owner, agent = make(NOTES, QUICK, clock=clock), make(actor="looper", clock=clock)
    owner.index()
    if has_slept:
        owner.sleep()
    ran = {}
    with pytest.raises(CragError) as refusal:
        for _ in range(100):
            result = agent.search("kiln", explain=True)
            ran[state := agent.status().energy.state] = [stream.name for stream in result.explain]
            assert state in left_out(result) or state == "optimal"
    assert list(ran) == ["optimal", "fatigued", "overtired", "critical", "protective"]
    assert ran["fatigued"] == ["keyword", "names", "map", "semantic", "temporal", "graph"]
    assert ran["overtired"] == ["keyword", "names", "map", "semantic"]
    assert ran["critical"] == ["keyword", "names", "map"]
    assert ran["protective"] == ["keyword", "names"]
    assert (refusal.value.code, refusal.value.exit_code) == ("throttled", 4)

    status = owner.status()
    assert (status.energy.state, status.energy.throttled) == ("protective", {"looper": 900})
    assert (status.sleep.due, status.sleep.next_stage) == (True, "recovery")
    assert owner.sleep(if_needed=True).stages[0] == "recovery"
    assert (owner.status().energy.energy, agent.search("kiln").warnings) == (100, [])


def drain(agent):
    with pytest.raises(CragError, match="throttled"):
        for _ in range(100):
            agent.search("kiln")


def test_a_runaway_is_audited_once_and_starves_nobody(make, clock):
    owner, agent = make({"a.md": "kiln"}, QUICK, clock=clock), make(actor="looper", clock=clock)
    drain(agent)
    drain(agent)
    with pytest.raises(CragError, match="throttled"):
        agent.new("b")
    assert [entry.by for entry in owner.audit(action="throttled").entries] == ["looper"]
    for other in (owner, make(actor="calm", clock=clock)):
        assert (other.search("kiln").mode, other.search("kiln").warnings) == ("hybrid", [])
    assert make(actor="calm", clock=clock).status().energy.throttled == {}
    clock.advance(minutes=16)
    assert agent.search("kiln").hits


def test_the_owner_is_never_refused_and_idle_time_restores(make, clock):
    vault = make({"a.md": "kiln"}, "energy.costs.search = 50\n", clock=clock)
    results = [vault.search("kiln", mode="semantic") for _ in range(5)]
    assert results[-1].hits and results[-1].mode == "keyword" and "protective" in left_out(results[-1])
    assert vault.search("kiln", record=False).mode == "hybrid"
    clock.advance(minutes=100)
    assert make(clock=clock).status().energy.energy == 50
    clock.advance(minutes=-500)
    assert vault.status().energy.energy == 0


@pytest.mark.parametrize(
    ("spent", "notes", "stage"),
    [(0, 0, "nap"), (30, 0, "nap"), (45, 0, "slow-wave"), (45, 70, "rem"), (80, 0, "slow-wave"), (95, 0, "recovery")],
)
def test_the_stage_follows_the_state_and_restores_it(make, clock, spent, notes, stage):
    vault = make(dict(list(NOTES.items())[:notes]), f"energy.costs.search = {spent}\n", clock=clock)
    vault.search("kiln")
    assert vault.status().sleep.next_stage == stage
    report = vault.sleep()
    assert (report.stages[0], report.state, report.entropy < 5) == (stage, "optimal", True)


def test_status_shows_the_gauges(crag, write):
    write({"a.md": "kiln"})
    assert all(word in crag("status").out for word in ("Energy", "100.0  optimal", "Entropy", "rem 1", "stage is nap"))


def test_states_out_of_order_are_refused(make):
    with pytest.raises(CragError, match="falling order"):
        make(config="energy.states.critical = 90")
