"""Defaults and validation of a PodSpec, for pods and for every pod template."""
