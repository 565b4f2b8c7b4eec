"""Reading the Memory Graph, as one actor may see it."""
