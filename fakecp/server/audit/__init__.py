"""The audit log, in the format `audit.k8s.io/v1`. Nothing here is imported unless one is asked for."""
