"""Which circles a conversation has read in, and the one warning for an agent that dives before it has a map."""

from crag_cli.db import light_transaction
from crag_cli.memory import conversations
from crag_cli.memory.conversations import Conversation
from crag_cli.workspace import Workspace, memory_optional

MAP, TERRITORY, DEEP = 1, 2, 3


def track(space: Workspace, circle: int, path: str = "") -> list[str]:
    """`path` is what was read. The owner is never tracked."""
    if space.actor.is_owner:
        return []
    with memory_optional(), light_transaction(space.memory):
        now, actor, name = space.clock(), space.actor.key, space.conversation[:200]
        before = conversations.get(space.memory, actor, name)
        if not before or (not name and now - before.at > space.settings.agents.conversation_minutes * 60):
            before = Conversation(actor, name, now)
        after = before._replace(
            at=now,
            map=before.map + (circle == MAP),
            territory=before.territory + (circle == TERRITORY),
            deep=before.deep + (circle == DEEP),
        )
        conversations.put(space.memory, after)
        if circle == DEEP and not (before.map or before.deep):
            folder = path.rpartition("/")[0]
            return [f"You are reading deep without a map. To see what else there is: `crag map {folder or '.'}`."]
    return []
