"""Handlers of roles and bindings. Nobody may grant what they do not hold themselves."""
