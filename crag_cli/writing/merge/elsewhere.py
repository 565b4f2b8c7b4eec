"""Whether another note holds a statement already."""

from functools import cache
from itertools import islice

from crag_cli.catalog import chunks, fulltext, notes
from crag_cli.language.relations import Relations
from crag_cli.notes.encoding import NotTextError
from crag_cli.notes.words import STOP_WORDS, words
from crag_cli.workspace import Workspace
from crag_cli.writing.draft import read_draft
from crag_cli.writing.merge.incoming import REFERRING, Incoming
from crag_cli.writing.merge.judge import Judge
from crag_cli.writing.merge.verdict import Verdict

_NOTES_READ = 6


class Elsewhere:
    """Reads only notes that the actor may read."""

    def __init__(self, space: Workspace, relations: Relations) -> None:
        self._space = space
        self._relations = relations
        self.judge = cache(self._judge)

    def holder(self, new: Incoming, besides: str = "") -> tuple[str, Verdict] | None:
        """`Status: active` and `She leads it` say something else in every note, so they are held nowhere."""
        if not stands_alone(new):
            return None
        for path in self.with_words(new):
            if path != besides and (judge := self.judge(path)):
                verdicts = judge.verdicts(new, None)
                if verdicts and verdicts[0].bearing == "same":
                    return path, verdicts[0]
        return None

    def with_words(self, new: Incoming) -> list[str]:
        space = self._space
        terms = [fulltext.quoted([word]) for word in dict.fromkeys(words(new.said.text)) if word not in STOP_WORDS][:40]
        if not terms:
            return []
        ranked = fulltext.ranked(space.db, space.scope, " OR ".join(terms))
        ids = list(dict.fromkeys(chunks.note_of(chunk_id) for chunk_id, _ in islice(ranked, 40)))
        rows = notes.with_ids(space.db, space.scope, ids)
        return [rows[note_id].path for note_id in ids if note_id in rows and rows[note_id].kind == "note"][:_NOTES_READ]

    def _judge(self, path: str) -> Judge | None:
        try:
            return Judge(read_draft(self._space, path).note, self._relations, str)
        except (OSError, NotTextError):
            return None


def stands_alone(new: Incoming) -> bool:
    keys = new.said.keys
    about_its_note = keys and keys[0] in REFERRING | {"this"}
    return new.statement.kind == "sentence" and len(keys) >= 3 and not about_its_note
