"""What sets the CEL of the served release apart. It is set from above, since this package knows no releases."""

withheld: set[str] = set()
"""Functions that an expression cannot call."""
