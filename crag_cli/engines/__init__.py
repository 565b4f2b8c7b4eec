"""Meilisearch and Qdrant, as mirrors of the catalog."""
