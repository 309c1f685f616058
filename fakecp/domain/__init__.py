"""Arithmetic on pods, quota, budgets and placement, on which admission and the controllers must agree."""
