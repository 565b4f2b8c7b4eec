"""Reading the vault without a query: folders, notes, links and its health."""
