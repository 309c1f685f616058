"""The control API: time, reset, faults, the request log, snapshots and why."""
