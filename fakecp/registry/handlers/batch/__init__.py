"""Handlers of the batch group."""
