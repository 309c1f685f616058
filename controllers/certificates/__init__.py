"""Signing approved requests, and telling other servers whose certificates to trust."""
