"""The admission chain and its plugins, one to a file, under upstream's names."""
