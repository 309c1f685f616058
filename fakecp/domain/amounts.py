"""Amounts of resources as a person would say them."""

_BYTES = ("memory", "ephemeral-storage", "storage")


def rounded(resource: str, amount: int) -> str:
    """From millicores, bytes or units: `250m`, `1.5`, `2.8Gi`."""
    if resource == "cpu":
        return f"{amount}m" if amount < 1000 else f"{amount / 1000:g}"
    if resource in _BYTES or resource.startswith("hugepages-"):
        for power, suffix in ((40, "Ti"), (30, "Gi"), (20, "Mi"), (10, "Ki")):
            if amount >= 1 << power:
                return f"{round(amount / (1 << power), 1):g}{suffix}"
    return str(amount)
