"""Security context constraints: which of them a pod runs under, what that defaults and what it forbids."""
