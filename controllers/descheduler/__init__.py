"""The descheduler's operand: plugins choose pods, and one evictor acts. In a cluster it is the program of a pod."""

VERSION = "0.36.0"
"""The upstream release whose behaviour this follows."""
VERSION_VARIABLE = "OPERAND_VERSION"
