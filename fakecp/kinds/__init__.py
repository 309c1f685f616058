"""What is special about each built-in kind: defaults, validation and table columns, without I/O.

A kind's rules are the `STRATEGY` of the module `<group>/<kind in snake case>.py`, such as `apps/replica_set.py`.
"""
