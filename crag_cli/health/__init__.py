"""How the whole vault stands."""
