"""The users' operators: who they are, what they have changed, and when they are at rest."""
