"""The access reviews."""
