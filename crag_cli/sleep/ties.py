"""How strongly notes are tied to each other: by links, mentions of titles, and rare names in common."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from math import log2

from crag_cli.catalog import links, names
from crag_cli.catalog.notes import NoteRow
from crag_cli.memory import mentions
from crag_cli.workspace import Workspace

# A name in more notes than this ties none of them, so the work grows with the vault and not with its square.
_RARE = 12
_SHARED_NAME = 0.5
_RELATED_NAMES = 2
_RELATED_PER_NOTE = 2


class Ties:
    def __init__(self, space: Workspace, rows: Mapping[str, tuple[int, NoteRow]]) -> None:
        paths = {note_id: path for path, (note_id, _) in rows.items()}
        self._linked: dict[str, set[str]] = defaultdict(set)
        for source, target in links.pairs(space.db):
            if source in paths and target in paths:
                self._linked[paths[source]].add(paths[target])
                self._linked[paths[target]].add(paths[source])
        self._names: dict[str, set[str]] = defaultdict(set)
        self._holders: dict[str, set[str]] = defaultdict(set)
        for mention in mentions.every(space.memory):
            if mention.note in rows:
                self._names[mention.note].add(mention.key)
                self._holders[mention.key].add(mention.note)
        self._titled: dict[str, set[str]] = defaultdict(set)
        self._titles: dict[str, set[str]] = defaultdict(set)
        for naming in names.every(space.db):
            if naming.note_id in paths:
                self._titled[naming.phrase].add(paths[naming.note_id])
                self._titles[paths[naming.note_id]].add(naming.phrase)

    def of(self, path: str) -> Counter[str]:
        """A tie to a hub counts for little."""
        weights: dict[str, float] = defaultdict(float)
        for other in self._linked[path]:
            weights[other] += 1 / log2(1 + max(len(self._linked[path]), len(self._linked[other])))
        for other, key in self._by_title(path):
            weights[other] += 1 / log2(2 + len(self._holders[key]))
        for other, strengths in self._by_name(path).items():
            weights[other] += _SHARED_NAME * sum(strengths)
        return Counter({other: weight for other, weight in weights.items() if other != path})

    def unlinked(self, path: str) -> list[tuple[str, float]]:
        """The notes that share the most rare names with this one, and aren't linked with it."""
        shared = self._by_name(path).items()
        found = [
            (other, sum(each))
            for other, each in shared
            if len(each) >= _RELATED_NAMES and other not in self._linked[path]
        ]
        # Long notes share names by chance.
        scaled = [(other, total / (len(self._names[path]) * len(self._names[other])) ** 0.25) for other, total in found]
        return sorted(scaled, key=lambda pair: (-pair[1], pair[0]))[:_RELATED_PER_NOTE]

    def _by_title(self, path: str) -> list[tuple[str, str]]:
        """Both ways: the notes that it mentions, and those that mention it."""
        mentioned = [key for key in self._names[path] if len(self._titled.get(key, ())) == 1]
        own = [key for key in self._titles[path] if len(self._titled[key]) == 1]
        outward = [(other, key) for key in mentioned for other in self._titled[key]]
        return outward + [(other, key) for key in own for other in self._holders.get(key, ())]

    def _by_name(self, path: str) -> dict[str, list[float]]:
        shared = defaultdict(list)
        for key in sorted(self._names[path]):
            if len(holders := self._holders[key]) <= _RARE:
                for other in holders - {path}:
                    shared[other].append(1 / log2(len(holders)))
        return shared
