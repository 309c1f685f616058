"""Handlers of certificates.k8s.io."""
