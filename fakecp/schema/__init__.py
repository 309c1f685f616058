"""One engine for built-in kinds and CRDs: decode, prune, default, validate and patch."""
