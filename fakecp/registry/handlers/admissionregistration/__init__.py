"""The handlers of admissionregistration.k8s.io."""
