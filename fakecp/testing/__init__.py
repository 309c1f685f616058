"""`Cluster` and the pytest plugin. They talk HTTP only and import nothing of the server."""
