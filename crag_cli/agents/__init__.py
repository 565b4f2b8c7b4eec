"""The fronts for agents: MCP, HTTP and editor hooks. Each calls Vault, and is never the owner."""

# The name of an agent that was given none.
UNNAMED = "agent"
