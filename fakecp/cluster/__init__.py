"""The composition root: configuration, presets, bootstrap objects, start and stop."""
