"""Tests through kubectl, oc, helm and the official client."""
