"""Running with nobody there: the watcher, and the line for cron."""
