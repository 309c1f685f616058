"""The Client for any API server, over HTTP on the official `kubernetes` package."""
