"""Looking up well-connected names that have no note. Each name leaves the machine only with the owner's approval."""

from collections import defaultdict

from crag_cli.catalog import names, notes
from crag_cli.catalog.scope import Scope
from crag_cli.db import transaction
from crag_cli.errors import CragError
from crag_cli.memory import audit, facts, findings, mentions, reviews
from crag_cli.memory.facts import WEB, Claim
from crag_cli.memory.findings import Finding
from crag_cli.memory.reviews import Review
from crag_cli.models.addresses import shown
from crag_cli.models.endpoint import EndpointError
from crag_cli.models.mediawiki import BATCH, MediaWiki, Page
from crag_cli.notes.plain import shorten
from crag_cli.notes.words import entity_key
from crag_cli.sleep.night import Night, batches, did
from crag_cli.workspace import Workspace
from crag_cli.writing.requests import LookUp, to_json

_PUBLIC = Scope(1, without="life")
_CONFIDENCE = 0.3
_LEDGER = "lookup"


def backlog(space: Workspace) -> int:
    candidates = _candidates(space)
    return len(_approved(space, candidates)) + len(_to_ask(space, candidates))


def enrich(night: Night) -> str:
    space = night.space
    candidates, url = _candidates(space), shown(space.settings.enrichment.url)
    asked = _to_ask(space, candidates)
    with transaction(space.memory):
        for name in asked:
            reason = f'"{name}" is in {len(candidates[name])} notes. Approving sends just that name to {url}'
            request = to_json(LookUp(name, url))
            review = Review(0, space.clock(), None, "question", request, [name, *candidates[name]], [reason], "open")
            review_id = reviews.add(space.memory, review)
            findings.suggest(space.memory, Finding("lookup", "", url, name, strength=0, text="", sources=[]), review_id)
    found, approved = 0, _approved(space, candidates)
    for batch in batches(space, "Looking names up", approved, BATCH):
        event = audit.Event(None, "send", "sent", detail=f"{len(batch)} names to {url}")
        audit.append(space.memory, space.time_stamp(), [event])
        try:
            pages = MediaWiki(space.settings.enrichment).pages(batch)
        except EndpointError as error:
            raise CragError("enrichment", f"The wiki at {error}.", "Check enrichment.url.") from None
        with transaction(space.memory):
            for name, page in pages.items():
                found += facts.add_new(space.memory, page.url, [_claim(space, name, page)])
            done = {_done_key(space, name): "done" for name in batch}
            findings.mark_examined(space.memory, _LEDGER, done, done)
    night.extraction.facts_added += found
    return did(names_looked_up=found, without_a_clear_page=len(approved) - found, names_to_approve=len(asked))


def _candidates(space: Workspace) -> dict[str, list[str]]:
    """With their notes, the best connected first. Private notes don't count, so a name known only there never does."""
    public = notes.knowledge(space.db, _PUBLIC)
    taken = {naming.phrase for naming in names.every(space.db)}
    holders: dict[str, list[mentions.Mention]] = defaultdict(list)
    for mention in mentions.every(space.memory):
        if mention.is_name and mention.note in public and mention.key not in taken and "|" not in mention.name:
            holders[mention.key].append(mention)
    # A first name or a surname by itself is someone who has a note, or could be anyone.
    parts = {word for title in taken if 1 < len(title.split()) <= 3 for word in title.split()}
    enough = [
        found
        for key, found in holders.items()
        if len(found) >= space.settings.enrichment.min_notes and key not in parts and len(key) > 2
    ]
    enough.sort(key=lambda found: (-len(found), found[0].key))
    return {found[0].name: [mention.note for mention in found] for found in enough}


def _reviews(space: Workspace) -> dict[str, str]:
    """The state of each name's review, for the address that is set now."""
    url = shown(space.settings.enrichment.url)
    suggested = findings.suggested(space.memory).items()
    own = {name: n for (kind, _, asked_at, name), n in suggested if kind == "lookup" and asked_at == url}
    return {name: review.state for name, n in own.items() if (review := reviews.get(space.memory, n))}


def _to_ask(space: Workspace, candidates: dict[str, list[str]]) -> list[str]:
    states = _reviews(space)
    room = space.settings.enrichment.per_sleep - list(states.values()).count("open")
    return [name for name in candidates if name not in states][: max(0, room)]


def _approved(space: Workspace, candidates: dict[str, list[str]]) -> list[str]:
    """One whose notes have become private since is held back."""
    wanted = {
        _done_key(space, name): name
        for name, state in _reviews(space).items()
        if state == "approved" and name in candidates
    }
    undone = findings.unexamined(space.memory, _LEDGER, dict.fromkeys(wanted, "done"))
    return [wanted[key] for key in undone if key in wanted]


def _done_key(space: Workspace, name: str) -> str:
    return f"{shown(space.settings.enrichment.url)} {name}"


def _claim(space: Workspace, name: str, page: Page) -> Claim:
    said = shorten(page.opening.encode(errors="replace").decode(), 400)
    return Claim(
        subject_key=entity_key(name),
        predicate="described_as",
        object_key=entity_key(said),
        subject=name,
        object=said,
        object_is_name=False,
        is_single=False,
        kind=WEB,
        note=page.url,
        line=0,
        evidence=said,
        confidence=_CONFIDENCE,
        agent=None,
        dated=None,
        trust_level=_PUBLIC.clearance,
        valid_from=space.clock(),
    )
