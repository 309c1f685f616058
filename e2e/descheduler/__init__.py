"""The descheduler: its operand on staged clusters, its operator, and the two together."""
