"""The descheduler's operand. It runs only as the program of a pod."""

from fakecp.controllers.runtime import programs

PROGRAMS = (programs.by_command("/bin/descheduler", "descheduler.operand:Operand"),)
