"""Run a command of this machine in the place of a container. Only the server's own configuration names commands."""
