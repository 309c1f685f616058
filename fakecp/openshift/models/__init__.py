"""Models of the OpenShift kinds. `tools.generate_crds` turns each module's `DEFINITIONS` into committed CRDs."""
