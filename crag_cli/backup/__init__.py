"""A whole vault in one zip file, and back."""
