"""A knowledge base over a markdown vault. Only the names exported here are public."""

from crag_cli.errors import CragError
from crag_cli.vault import Vault

__all__ = ["CragError", "Vault"]
