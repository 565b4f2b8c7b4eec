"""Search: from a query to ranked notes."""
