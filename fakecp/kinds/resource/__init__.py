"""The kinds of resource.k8s.io. They are stored and checked; no device is allocated."""
