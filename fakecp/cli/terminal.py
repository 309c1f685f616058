def line(text: str) -> str:
    """Names and messages come from the cluster's users, so their control characters must not reach the terminal."""
    return "".join(each if each.isprintable() else each.encode("unicode_escape").decode() for each in text)
