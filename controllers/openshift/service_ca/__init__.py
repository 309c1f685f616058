"""The service CA: serving certificates for Services, and its own certificate for their clients."""

NAMESPACE = "openshift-service-ca"
BETA, ALPHA = "service.beta.openshift.io/", "service.alpha.openshift.io/"
COMPONENT, DESCRIPTION = "openshift.io/owning-component", "openshift.io/description"
PUBLISHED = "openshift-service-ca.crt"
"""The ConfigMap that every namespace has."""
