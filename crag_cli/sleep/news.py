"""Filling in the morning report with the few things that are worth the owner's time."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from crag_cli.catalog import notes
from crag_cli.db import transaction
from crag_cli.graph.summaries import best_summary
from crag_cli.memory import experiences, facts, failures, findings, marks, reviews, topics
from crag_cli.memory.experiences import Experience
from crag_cli.memory.findings import Source
from crag_cli.sleep.night import Night
from crag_cli.sleep.report import SECTION_OF, SECTIONS, SHOWN, Cluster, Item, SleepReport
from crag_cli.sleep.suggestions import suggest
from crag_cli.waking.energy import Gauges, gauges
from crag_cli.workspace import Workspace


class Evening(NamedTuple):
    """How things stood before the sleep."""

    gauges: Gauges
    last_fact: int
    episode: int


def evening(space: Workspace) -> Evening:
    """What a sleep learnt and was stopped from reporting is still news."""
    db = space.memory
    if not marks.get(db, "reported_up_to"):
        marks.put(db, "reported_up_to", [facts.last_id(db), marks.get(db, "episode", 0)])
    return Evening(gauges(space), *marks.get(db, "reported_up_to"))


def write_report(night: Night, before: Evening, report: SleepReport) -> None:
    space, done, after = night.space, night.extraction, gauges(night.space)
    report.at, report.state_before = space.time_stamp(), before.gauges.state
    report.state, report.energy, report.entropy = after.state, after.energy, after.entropy
    report.notes_read, report.facts_added, report.facts_retired = done.notes_read, done.facts_added, done.facts_retired
    _describe_graph(space, report)
    _add_findings(space, report)
    _add_new_facts(space, before.last_fact, report)
    report.missed_searches = list(_missed(space, before.episode))
    report.failures = list(_failures(space, report, before.episode))
    report.reviews = len(reviews.waiting(space.memory))
    for name in SECTIONS:
        if len(items := getattr(report, name)) > SHOWN:
            report.more[name] = report.more.get(name, 0) + len(items) - SHOWN
            setattr(report, name, items[:SHOWN])


def _describe_graph(space: Workspace, report: SleepReport) -> None:
    tree = topics.every(space.memory).values()
    tops = {topic.id for topic in tree if topic.parent is None}
    main = [topic for topic in tree if topic.parent in tops or (topic.id in tops and topic.height == 1)]
    # A large cluster with none below it is the notes that fit nowhere.
    largest = sorted(main, key=lambda topic: (topic.height == 1 and len(topic.members) > 30, -len(topic.members)))
    for topic in largest[:SHOWN]:
        members = [row for path in topic.members[:30] if (row := notes.at(space.db, space.scope, path))]
        summary = best_summary(space, members)
        report.largest_clusters.append(Cluster(summary.label, len(topic.members), summary.text))
    report.facts, report.summaries = facts.count(space.memory), len(tree)
    report.clusters = sum(topic.height == 1 for topic in tree)
    report.related = topics.related_pairs(space.memory)[:SHOWN]


def _add_findings(space: Workspace, report: SleepReport) -> None:
    """Each is told once. Those that don't fit are told another morning."""
    db = space.memory
    made = suggest(space)
    report.suggested_links = [Item(one.text, one.sources, review) for one, review in made if one.kind == "link"]
    waiting = {review.id for review in reviews.waiting(db)}
    review_of = {key: review for key, review in findings.suggested(db).items() if review in waiting}
    for kind, name in SECTION_OF.items():
        section = getattr(report, name)
        fresh = [one for one in findings.of_kind(db, kind) if not one.reported]
        shown = fresh[: SHOWN - len(section)]
        section += [Item(one.text, one.sources, review_of.get(one.key)) for one in shown]
        if len(fresh) > len(shown):
            report.more[name] = report.more.get(name, 0) + len(fresh) - len(shown)
        with transaction(db):
            findings.mark_reported(db, shown)


def _add_new_facts(space: Workspace, last_fact: int, report: SleepReport) -> None:
    """As varied as they can be. Of many, only those from prose: a field is no news to whoever filled it in."""
    claims, taken = facts.added_after(space.memory, last_fact), Counter[str]()
    told = [claim for claim in claims if claim.kind not in facts.FIELDS or len(claims) <= SHOWN * 2]
    ranked = []
    for claim in sorted(
        told, key=lambda claim: (claim.kind in facts.FIELDS, not claim.object_is_name, -claim.valid_from)
    ):
        ranked.append((taken[claim.note] + taken[claim.predicate], claim))
        taken.update([claim.note, claim.predicate])
    for _, claim in sorted(ranked, key=lambda pair: pair[0])[:SHOWN]:
        predicate = claim.predicate.replace("_", " ")
        said = f"{claim.subject}, {predicate}:" if claim.kind in facts.FIELDS else f"{claim.subject} {predicate}"
        report.new_facts.append(Item(f"{said} {claim.object}", [Source(claim.note, claim.line)]))
    if len(claims) > len(report.new_facts):
        report.more["new_facts"] = len(claims) - len(report.new_facts)


def _missed(space: Workspace, episode: int) -> Iterator[Item]:
    """The owner's own, the most asked first. Rewordings are one line, and none if one of them led somewhere."""
    themes: dict[int, list[Experience]] = defaultdict(list)
    for search in experiences.of_kind(space.memory, "", "search"):
        themes[search.parent or search.id].append(search)
    missed = [group for group in themes.values() if group[-1].episode >= episode and group[-1].missed]
    for group in sorted(missed, key=lambda group: -sum(search.times for search in group)):
        times = sum(search.times for search in group)
        wordings = f", in {len(group)} wordings" if len(group) > 1 else ""
        yield Item(f'"{group[-1].text}"' + (f" ({times} times{wordings})" if times > 1 else ""))


def _failures(space: Workspace, report: SleepReport, episode: int) -> Iterator[Item]:
    """What failed in this sleep, and what keeps failing. An agent's errors are counted, and never quoted."""
    recurring = space.settings.sleep.recurring
    tonight = {result.task for result in report.tasks if result.outcome == "failed"}
    for failure in failures.every(space.memory).values():
        why = f"{failure.cause} {failure.hint}"
        if failure.times >= recurring:
            since = space.time_stamp(failure.first_at)[:10]
            yield Item(f"{failure.task} has failed {failure.times} times since {since}. Likely cause: {why}")
        elif failure.task in tonight:
            yield Item(f"{failure.task} failed, and will be tried again: {why}")
    for error in experiences.of_kind(space.memory, "", "error"):
        if error.episode >= episode and error.times >= recurring:
            yield Item(f"Your `{error.key.split()[0]}` has failed {error.times} times: {error.text}")
    counts: Counter[tuple[str, ...]] = Counter()
    for actor, what, times in experiences.errors_by_actor(space.memory, episode):
        counts[actor, *what.split()] += times
    for (actor, operation, code), times in counts.most_common():
        if times >= recurring:
            yield Item(f"{actor}'s `{operation}` has failed {times} times, with {code}.")
