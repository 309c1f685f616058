"""A Client that talks HTTP, for controllers that run beside another API server."""
