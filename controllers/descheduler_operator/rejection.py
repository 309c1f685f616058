class Rejection(Exception):
    """The KubeDescheduler cannot be carried out. The operand that runs, if any, goes on with its old policy."""


class Stop(Rejection):
    """So wrong that the operand is scaled to zero."""
