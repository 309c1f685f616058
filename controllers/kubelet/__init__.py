"""A kubelet for every node. It runs nothing: statuses are derived from the usage and the time that a test sets."""
