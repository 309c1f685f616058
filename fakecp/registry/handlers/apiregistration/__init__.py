"""Handlers of the apiregistration group."""
