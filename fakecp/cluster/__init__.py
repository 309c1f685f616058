"""Configuration, presets, and building a cluster from extensions."""
