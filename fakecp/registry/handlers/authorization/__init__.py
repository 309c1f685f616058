"""Reviews that say what somebody may do."""
