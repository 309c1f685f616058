"""The server's half of exploring: it paces a scenario, perturbs the operators, and compares the states.

The kit's half, `fakecp.testing.exploring`, runs the scenario and the operators' processes.
"""
