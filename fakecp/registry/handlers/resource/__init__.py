"""The handlers of resource.k8s.io."""
