"""Smart Merge: giving each incoming statement one outcome in a note."""
