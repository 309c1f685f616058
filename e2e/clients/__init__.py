"""The generic verbs, through the clients that people use."""
