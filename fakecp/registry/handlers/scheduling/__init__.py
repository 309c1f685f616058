"""Handlers of scheduling.k8s.io."""
