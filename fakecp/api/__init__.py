"""Metadata, Status errors, field paths, selectors and quantities. Nothing here does I/O."""
