"""Development tools: they run from a checkout and are not installed."""
