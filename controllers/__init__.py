"""Hosted controllers. Each sees a Client and the Clock, never storage, so it runs against any API server."""
