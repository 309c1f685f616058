"""Two admission plugins against what upstream's own Go code said of the same seeded cases."""
