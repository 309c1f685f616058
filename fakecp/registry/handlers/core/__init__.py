"""Handlers of the core group."""
