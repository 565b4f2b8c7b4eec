"""The tables of memory.db: what can not be rebuilt from the notes. Nothing here names a row of index.db."""
