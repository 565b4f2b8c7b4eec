"""A knowledge base over a markdown vault. Only the names exported here are public."""

from crag_cli.errors import CragError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crag_cli.vault import Vault

__all__ = ["CragError", "Vault"]


def __getattr__(name: str) -> object:
    """Vault is imported on first use, so that the command can catch a Ctrl-C from its first moment."""
    if name != "Vault":
        raise AttributeError(f"module 'crag_cli' has no attribute {name!r}")
    from crag_cli.vault import Vault

    return Vault
