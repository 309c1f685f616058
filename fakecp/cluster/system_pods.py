"""The pods that kind has in `kube-system`, for suites that were written against it and expect to find some."""

from collections.abc import Iterator

from fakecp.api.meta import Object
from fakecp.schema import releases
from fakecp.sdk.extension import Extension, Seeder

CONTROL_PLANE_NODE = "master-0"
_ANYWHERE = [{"operator": "Exists"}]


async def _seed(seeder: Seeder) -> None:
    await seeder.apply(_objects(releases.served().version))


SYSTEM_PODS = Extension("system-pods", seed=_seed)


def _objects(version: str) -> Iterator[Object]:
    for name in ("etcd", "kube-apiserver", "kube-controller-manager", "kube-scheduler"):
        image = f"{name}:{'3.6.4-0' if name == 'etcd' else version}"
        spec = _pod_spec(name, image, "system-node-critical") | {"hostNetwork": True, "nodeName": CONTROL_PLANE_NODE}
        pod = _object("v1", "Pod", f"{name}-{CONTROL_PLANE_NODE}", {"component": name, "tier": "control-plane"}, spec)
        # As the mirror of a static pod, it needs no service account, and a drain passes it over.
        pod["metadata"]["annotations"] = {"kubernetes.io/config.mirror": name, "kubernetes.io/config.source": "file"}
        yield pod
    for name, image in (("kube-proxy", f"kube-proxy:{version}"), ("kindnet", "kindest/kindnetd")):
        spec = _pod_spec(name, image, "system-node-critical") | {"hostNetwork": True}
        yield from _workload("DaemonSet", name, {"k8s-app": name}, spec)
    dns = {"k8s-app": "kube-dns"}
    spec = _pod_spec("coredns", "coredns/coredns:v1.12.1", "system-cluster-critical")
    yield from _workload("Deployment", "coredns", dns, spec, replicas=2)
    ports = [{"name": "dns", "port": 53, "protocol": "UDP"}, {"name": "dns-tcp", "port": 53, "protocol": "TCP"}]
    yield _object("v1", "Service", "kube-dns", dns, {"selector": dns, "ports": ports})


def _workload(kind: str, name: str, labels: Object, pod_spec: Object, **more: object) -> Iterator[Object]:
    yield {"apiVersion": "v1", "kind": "ServiceAccount", "metadata": {"name": name, "namespace": "kube-system"}}
    template = {"metadata": {"labels": labels}, "spec": pod_spec | {"serviceAccountName": name}}
    yield _object("apps/v1", kind, name, labels, {"selector": {"matchLabels": labels}, "template": template, **more})


def _pod_spec(name: str, image: str, priority: str) -> Object:
    return {"containers": [{"name": name, "image": image}], "priorityClassName": priority, "tolerations": _ANYWHERE}


def _object(api_version: str, kind: str, name: str, labels: Object, spec: Object) -> Object:
    metadata = {"name": name, "namespace": "kube-system", "labels": labels}
    return {"apiVersion": api_version, "kind": kind, "metadata": metadata, "spec": spec}
