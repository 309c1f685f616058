"""The OpenShift kinds that are built in instead of being CRDs."""
