"""The summary tree (RAPTOR's, with extracts for summaries): one for each hemisphere at each trust level."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import count
from typing import TYPE_CHECKING

from crag_cli.catalog import files, notes
from crag_cli.catalog.notes import NoteRow
from crag_cli.db import transaction
from crag_cli.graph.summaries import summary_of
from crag_cli.memory import topics
from crag_cli.memory.topics import Topic
from crag_cli.notes.words import phrase
from crag_cli.sleep.ties import Ties
from crag_cli.workspace import Workspace

if TYPE_CHECKING:
    import networkx

Realm = tuple[str | None, int]

_LARGEST_CLUSTER = 12
_SMALLEST_CLUSTER = 3
# Until this share of a tree's notes has changed, they join their neighbours' clusters and the rest stay.
_RECLUSTER_AFTER = 0.1


def backlog(space: Workspace) -> int:
    hashes, placed = notes.knowledge(space.db, space.scope), topics.placements(space.memory)
    changed = sum(path not in placed or placed[path][0] != digest for path, digest in hashes.items())
    return changed + len(placed.keys() - hashes.keys())


class Forest:
    def __init__(self, space: Workspace, rows: Mapping[str, tuple[int, NoteRow]]) -> None:
        self._space = space
        self._rows = {path: row for path, (_, row) in rows.items()}
        self._hashes = files.hashes(space.db)
        self._topics = topics.every(space.memory)
        self._placed = topics.placements(space.memory)
        self._ids = count(max(self._topics, default=0) + 1)
        self._ties = Ties(space, rows) if self._changed() or self._placed.keys() - rows.keys() else None

    def update(self) -> int:
        """Each tree is committed by itself. Returns how many notes were placed."""
        if self._ties is None:
            return 0
        realms: dict[Realm, list[str]] = defaultdict(list, {_realm(t): [] for t in self._topics.values()})
        for path, row in sorted(self._rows.items()):
            realms[row.hemisphere, row.trust_level].append(path)
        changed = self._changed()
        for done, (realm, members) in enumerate(realms.items()):
            self._space.progress("Clustering", done, len(realms))
            root = next((t for t in self._topics.values() if t.parent is None and _realm(t) == realm), None)
            came = sorted(changed.intersection(members))
            went = set(root.members) - set(members) if root else set()
            if root and (came or went) and root.drift + len(came) + len(went) <= len(members) * _RECLUSTER_AFTER:
                self._adjust(self._ties, root, came, went)
            elif came or went:
                self._rebuild(self._ties, realm, members, went)
        self._space.progress("Clustering", len(realms), len(realms))
        return len(changed)

    def _changed(self) -> set[str]:
        def is_in_place(path: str, row: NoteRow) -> bool:
            digest, topic_id = self._placed.get(path, ("", 0))
            topic = self._topics.get(topic_id)
            return bool(
                topic and digest == self._hashes.get(path) and _realm(topic) == (row.hemisphere, row.trust_level)
            )

        return {path for path, row in self._rows.items() if not is_in_place(path, row)}

    def _rebuild(self, ties: Ties, realm: Realm, members: list[str], went: set[str]) -> None:
        import networkx

        graph: networkx.Graph[str] = networkx.Graph()
        graph.add_nodes_from(members)
        for path in members:
            graph.add_weighted_edges_from(
                (path, other, weight) for other, weight in sorted(ties.of(path).items()) if other in graph
            )
        grown = list(self._grow(graph, realm, None)) if members else []
        removed = [topic.id for topic in self._topics.values() if _realm(topic) == realm]
        self._commit(ties, grown, removed, members, went)

    def _grow(self, graph: "networkx.Graph[str]", realm: Realm, parent: int | None) -> Iterator[Topic]:
        """A topic's descendants, and then the topic."""
        topic_id, height = next(self._ids), 1
        groups = _communities(graph) if len(graph) > _LARGEST_CLUSTER else []
        if len(groups) > 1:
            for group in groups:
                for below in self._grow(graph.subgraph(group).copy(), realm, topic_id):
                    height = max(height, below.height + 1)
                    yield below
        degrees = dict(graph.degree(weight="weight"))
        yield Topic(topic_id, parent, height, *realm, sorted(graph, key=lambda path: (-round(degrees[path], 6), path)))

    def _adjust(self, ties: Ties, root: Topic, came: list[str], went: set[str]) -> None:
        tree = {topic.id: topic for topic in self._topics.values() if _realm(topic) == _realm(root)}
        lowest = {path: topic.id for topic in tree.values() if topic.height == 1 for path in topic.members}
        touched = {root.id}
        for path in [*sorted(went), *came]:
            neighbours = (lowest[other] for other, _ in ties.of(path).most_common() if other in lowest)
            topic_id: int | None = lowest.get(path) or next(neighbours, None) or max(lowest.values())
            while topic_id is not None:
                topic = tree[topic_id]
                if path in went:
                    tree[topic_id] = topic._replace(members=[member for member in topic.members if member != path])
                elif path not in topic.members:
                    tree[topic_id] = topic._replace(members=[*topic.members, path])
                touched.add(topic_id)
                topic_id = topic.parent
        tree[root.id] = tree[root.id]._replace(drift=root.drift + len(came) + len(went))
        emptied = [topic_id for topic_id in touched if not tree[topic_id].members]
        self._commit(ties, [tree[topic_id] for topic_id in touched if topic_id not in emptied], emptied, came, went)

    def _commit(self, ties: Ties, kept: list[Topic], removed: list[int], came: list[str], went: set[str]) -> None:
        db = self._space.memory
        related = [
            (path, other, strength)
            for path in came
            for other, strength in ties.unlinked(path)
            if self._are_alike(path, other)
        ]
        with transaction(db):
            for topic_id in removed:
                topics.remove(db, topic_id)
            topics.unplace(db, [*(path for path in went if path not in self._rows), *came])
            for topic in kept:
                topics.put(db, topic, phrase(summary_of([self._rows[path] for path in topic.members]).text))
                if topic.height == 1:
                    hashed = (path for path in topic.members if path in self._hashes)
                    topics.place(db, [(path, self._hashes[path], topic.id) for path in hashed])
            topics.relate(db, related)

    def _are_alike(self, path: str, other: str) -> bool:
        """Suggesting a link between `life` and the rest would be suggesting a leak."""
        return (self._rows[path].hemisphere == "life") == (self._rows[other].hemisphere == "life")


def _realm(topic: Topic) -> Realm:
    return topic.hemisphere, topic.trust_level


def _communities(graph: "networkx.Graph[str]") -> list[list[str]]:
    """Notes that belong to no cluster of any size are grouped by their folders."""
    import networkx

    if graph.number_of_edges():
        found = networkx.community.louvain_communities(graph, weight="weight", seed=1)
    else:
        found = [{path} for path in graph]
    strays: dict[str, list[str]] = defaultdict(list)
    for path in sorted(path for group in found if len(group) < _SMALLEST_CLUSTER for path in group):
        strays[path.rpartition("/")[0]].append(path)
    return [*(sorted(group) for group in found if len(group) >= _SMALLEST_CLUSTER), *strays.values()]
