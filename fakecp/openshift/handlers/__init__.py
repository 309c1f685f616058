"""Handlers of the OpenShift groups."""
