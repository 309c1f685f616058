def loosen(cluster, path):
    """Take away the CRD's own checks, which answer before a plugin can."""
    _, _, group, _, plural, *_ = path.split("/")
    anything = {"type": "object", "x-kubernetes-preserve-unknown-fields": True}
    patch = [{"op": "replace", "path": "/spec/versions/0/schema/openAPIV3Schema", "value": anything}]
    crd = f"/apis/apiextensions.k8s.io/v1/customresourcedefinitions/{plural}.{group}"
    cluster.request("PATCH", crd, patch, content_type="application/json-patch+json")
