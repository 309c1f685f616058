"""Certificates, tokens and RBAC."""
