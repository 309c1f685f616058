"""Small objects for tests to start from."""

DESCHEDULER_NAMESPACE = "openshift-kube-descheduler-operator"


def container(name="app", **requests):
    return {"name": name, "image": "app:1", "resources": {"requests": requests}}


def pod(name, annotations=None, **spec):
    metadata = {"name": name, "annotations": annotations or {}}
    return {"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": {"containers": [container()]} | spec}


def namespace(name, annotations=None):
    return {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name, "annotations": annotations or {}}}


def config_map(name, **data):
    return {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": name}, "data": data}


def deployment(name, replicas=1, **pod_spec):
    template = {"metadata": {"labels": {"app": name}}, "spec": {"containers": [container()]} | pod_spec}
    spec = {"replicas": replicas, "selector": {"matchLabels": {"app": name}}, "template": template}
    return {"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": name}, "spec": spec}


def kube_descheduler(**spec):
    return {
        "apiVersion": "operator.openshift.io/v1",
        "kind": "KubeDescheduler",
        "metadata": {"name": "cluster", "namespace": DESCHEDULER_NAMESPACE},
        "spec": {"mode": "Automatic", "deschedulingIntervalSeconds": 3600} | spec,
    }
