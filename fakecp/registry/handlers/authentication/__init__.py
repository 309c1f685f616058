"""Reviews that say who somebody is."""
