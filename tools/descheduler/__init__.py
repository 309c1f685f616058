"""Our descheduler against the real one, on seeded random clusters and policies."""
