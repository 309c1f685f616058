"""The descheduler's operand: plugins choose pods, and one evictor acts. In a cluster it is the program of a pod."""

from fakecp.controllers.runtime import programs

VERSION = "0.36.0"
"""The upstream release whose behaviour this follows."""
VERSION_VARIABLE = "OPERAND_VERSION"

PROGRAMS = (programs.by_command("/bin/descheduler", "descheduler.operand:in_pod"),)
