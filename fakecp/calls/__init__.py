"""Calls from the API server to servers of its users."""
