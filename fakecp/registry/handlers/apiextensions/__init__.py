"""CRDs, and the objects that they define."""
