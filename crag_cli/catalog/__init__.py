"""The tables of index.db. All of it is derived from the files, and can be rebuilt from them."""
