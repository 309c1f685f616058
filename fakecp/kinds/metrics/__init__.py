"""metrics.k8s.io, which only ever is read."""
