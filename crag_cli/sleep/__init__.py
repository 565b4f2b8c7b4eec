"""Consolidation: what crag works out from the notes while nobody is asking. It never writes a note."""
