"""The revision log on SQLite, the cache that serves reads, and the fan-out of changes to watchers."""
