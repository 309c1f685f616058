import base64
from collections.abc import Iterator

from fakecp.admission.kubernetes import mountable_secrets
from fakecp.api import meta
from fakecp.api.errors import NotFound
from fakecp.api.field import quote
from fakecp.api.meta import Object, ObjectKey
from fakecp.api.resources import CSI_DRIVERS, NODES, PERSISTENT_VOLUME_CLAIMS, PERSISTENT_VOLUMES, PODS, Resource
from fakecp.api.users import Access
from fakecp.domain import pods
from fakecp.sdk.admission import AdmissionRequest, Operation, Rule
from fakecp.sdk.plugin import Plugin

USER_PREFIX = "system:node:"
MIRROR = "kubernetes.io/config.mirror"
KUBELET_SIGNERS = ("kubernetes.io/kubelet-serving", "kubernetes.io/kube-apiserver-client-kubelet")
KUBELET_LABELS = {
    "kubernetes.io/hostname",
    "beta.kubernetes.io/instance-type",
    *(f"{prefix}kubernetes.io/{name}" for prefix in ("", "beta.") for name in ("os", "arch")),
    *(
        f"{prefix}.kubernetes.io/{name}"
        for prefix in ("topology", "failure-domain.beta")
        for name in ("zone", "region")
    ),
}
RESIZING = ("capacity", "conditions", "allocatedResourceStatuses", "allocatedResources")
REFERRING_SOURCES = {
    "csi": "csidrivers (via CSI volumes)",
    "glusterfs": "endpoints (via glusterFS volumes)",
    "persistentVolumeClaim": "persistentvolumeclaims",
    "ephemeral": "persistentvolumeclaims (via ephemeral volumes)",
    "serviceAccountToken": "serviceaccounts (via projected volumes)",
    "clusterTrustBundle": "clustertrustbundles",
}

Refusals = Iterator[str]


class NodeRestriction(Plugin):
    """Let a kubelet, known by its user name, change only its own node and what belongs to that."""

    rule = Rule({"*"}, {Operation.CREATE, Operation.UPDATE, Operation.DELETE})
    labels_at_registration: frozenset[str] = frozenset()
    """What a new node may be labelled with, besides a kubelet's usual labels."""

    def mutate(self, request: AdmissionRequest) -> None:
        if not request.user.name.startswith(USER_PREFIX) or "system:nodes" not in request.user.groups:
            return
        node = request.user.name.removeprefix(USER_PREFIX)
        if not node:
            raise request.forbidden(f"could not determine node from user {quote(request.user.name)}")
        check = {
            "pods": self._pod,
            "nodes": self._node,
            "serviceaccounts": self._token,
            "persistentvolumeclaims": _claim,
            "leases.coordination.k8s.io": _lease,
            "csinodes.storage.k8s.io": _csi_node,
            "resourceslices.resource.k8s.io": _resource_slice,
            "certificatesigningrequests.certificates.k8s.io": _signing_request,
        }.get(request.resource.name)
        if check and (why := next(check(request, node), None)):
            raise request.forbidden(why)

    def _require(self, resource: Resource, namespace: str, name: str) -> Object:
        found = self.context.client.find(resource, ObjectKey(namespace, name))
        if found is None:
            # A lister speaks of its resource in the singular.
            raise NotFound.of(Resource("", "v1", resource.kind.lower(), resource.kind), name)
        return found

    def _pod(self, request: AdmissionRequest, node: str) -> Refusals:
        own, who, operation = "pods with spec.nodeName set to itself", f"node {quote(node)}", request.operation
        if request.subresource == "status":
            if pods.node_name(request.old) != node:
                yield f"{who} can only update pod status for {own}"
            if meta.labels(request.object) != meta.labels(request.old):
                yield f"{who} cannot update labels through pod status"
            if _differ(request, "status", "resourceClaimStatuses"):
                yield f"{who} cannot update resource claim statues"
        elif request.subresource == "eviction":
            if pods.node_name(self._require(PODS, request.namespace, request.name)) != node:
                yield f"node {node} can only evict {own}"
        elif request.subresource:
            yield f"unexpected pod subresource {quote(request.subresource)}, only 'status' and 'eviction' are allowed"
        elif operation is Operation.DELETE:
            if pods.node_name(request.old) != node:
                yield f"{who} can only delete {own}"
        elif operation is Operation.CREATE:
            yield from self._mirror_pod(request.object, node)
        else:
            yield f'unexpected operation "{operation.value}", {who} can only create and delete mirror pods'

    def _mirror_pod(self, pod: Object, node: str) -> Refusals:
        who, owners = f"node {quote(node)}", meta.owners(pod)
        if not pods.is_mirror(pod):
            yield f'pod does not have "{MIRROR}" annotation, {who} can only create mirror pods'
        if pods.node_name(pod) != node:
            yield f"{who} can only create pods with spec.nodeName set to itself"
        if len(owners) > 1:
            yield f"{who} can only create pods with a single owner reference set to itself"
        if [(owner["apiVersion"], owner["kind"], owner["name"]) for owner in owners] != [("v1", "Node", node)]:
            yield f"{who} can only create pods with an owner reference set to itself"
        if not owners[0].get("controller"):
            yield f"{who} can only create pods with a controller owner reference set to itself"
        if owners[0].get("blockOwnerDeletion"):
            yield f"{who} must not set blockOwnerDeletion on an owner reference"
        if (uid := meta.uid(self._require(NODES, "", node))) != owners[0]["uid"]:
            yield f"node {node} UID mismatch: expected {owners[0]['uid']} got {uid}"
        yield from (f"{who} can not create pods that reference {what}" for what in _references(pod))

    def _node(self, request: AdmissionRequest, node: str) -> Refusals:
        who = f"node {quote(node)} is not allowed to"
        if request.name != node:
            yield f"{who} modify node {quote(request.name)}"
        if request.operation is Operation.DELETE:
            return
        new, old = meta.labels(request.object), meta.labels(request.old) if request.old else {}
        reserved = {key for key, _ in new.items() ^ old.items() if _is_reserved(key)}
        if not request.old:
            if reserved := reserved - self.labels_at_registration:
                yield f"{who} set the following labels: {', '.join(sorted(reserved))}"
            return
        if _differ(request, "spec", "taints"):
            yield f"{who} modify taints"
        if _differ(request, "metadata", "ownerReferences"):
            yield f"{who} modify ownerReferences"
        if reserved:
            yield f"is not allowed to modify labels: {', '.join(sorted(reserved))}"

    def _token(self, request: AdmissionRequest, node: str) -> Refusals:
        if request.subresource != "token":
            return
        spec = request.object["spec"]
        bound, audiences = spec.get("boundObjectRef") or {}, spec.get("audiences") or [""]
        if (bound.get("apiVersion"), bound.get("kind")) != ("v1", "Pod") or not bound.get("name"):
            yield "node requested token not bound to a pod"
        if not bound.get("uid"):
            yield "node requested token with a pod binding without a uid"
        pod = self._require(PODS, request.namespace, bound["name"])
        if bound["uid"] != meta.uid(pod):
            mismatch = f"the UID in the bound object reference ({bound['uid']}) does not match the UID in record"
            yield f"{mismatch}. The object might have been deleted and then recreated"
        if pods.node_name(pod) != node:
            yield "node requested token bound to a pod scheduled on a different node"
        if len(audiences) > 1:
            yield "node may only request 0 or 1 audiences"
        verb, audience = "request-serviceaccounts-token-audience", audiences[0]
        access = Access(request.user, verb, "", audience, request.namespace, request.name)
        if audience not in self._audiences_of(pod) and not self.context.authorizer.allows(access):
            unauthorized = f"{request.user.name} is not authorized to request tokens for this audience"
            yield f"audience {quote(audience)} not found in pod spec volume, {unauthorized}"

    def _audiences_of(self, pod: Object) -> Iterator[str]:
        find = self.context.client.find
        for volume in pod["spec"].get("volumes", ()):
            for source in meta.dig(volume, "projected", "sources") or ():
                if "serviceAccountToken" in source:
                    yield source["serviceAccountToken"].get("audience", "")
            own_claim = f"{meta.name(pod)}-{volume['name']}" if "ephemeral" in volume else ""
            claim_name = meta.dig(volume, "persistentVolumeClaim", "claimName") or own_claim
            claim = find(PERSISTENT_VOLUME_CLAIMS, ObjectKey(meta.namespace(pod), claim_name))
            bound = find(PERSISTENT_VOLUMES, ObjectKey("", meta.dig(claim, "spec", "volumeName") or ""))
            driver = meta.dig(volume, "csi", "driver") or meta.dig(bound, "spec", "csi", "driver") or ""
            for wanted in meta.dig(find(CSI_DRIVERS, ObjectKey("", driver)), "spec", "tokenRequests") or ():
                yield wanted["audience"]


def _differ(request: AdmissionRequest, *path: str) -> bool:
    return bool(meta.dig(request.object, *path) != meta.dig(request.old, *path))


def _is_reserved(label: str) -> bool:
    domain = "." + label.rpartition("/")[0]
    is_kubelets = label in KUBELET_LABELS or domain.endswith((".kubelet.kubernetes.io", ".node.kubernetes.io"))
    return domain.endswith((".kubernetes.io", ".k8s.io")) and not is_kubelets


def _references(pod: Object) -> Iterator[str]:
    spec, volumes = pod["spec"], pod["spec"].get("volumes", ())
    sources = [each for one in volumes for each in (one, *(meta.dig(one, "projected", "sources") or ()))]
    environment = [
        entry.get("valueFrom", entry)
        for _, container in pods.containers(pod)
        for entry in (*container.get("env", ()), *container.get("envFrom", ()))
    ]
    if "serviceAccountName" in spec:
        yield "serviceaccounts"
    if mountable_secrets.are_used(spec):
        yield "secrets"
    if any(each.keys() & {"configMap", "configMapRef", "configMapKeyRef"} for each in (*sources, *environment)):
        yield "configmaps"
    if "resourceClaims" in spec:
        yield "resourceclaims"
    yield from (REFERRING_SOURCES[name] for source in sources for name in source if name in REFERRING_SOURCES)


def _claim(request: AdmissionRequest, node: str) -> Refusals:
    def fixed(claim: Object) -> Object:
        status = {name: value for name, value in claim["status"].items() if name not in RESIZING}
        return meta.with_metadata(claim, resourceVersion=None, managedFields=None) | {"status": status}

    if request.subresource != "status":
        yield "may only update PVC status"
    if fixed(request.object) != fixed(request.old):
        yield f"node {quote(node)} is not allowed to update fields other than status.quantity and status.conditions"


def _lease(request: AdmissionRequest, node: str) -> Refusals:
    if request.namespace != "kube-node-lease":
        yield 'can only access leases in the "kube-node-lease" system namespace'
    if request.name != node:
        yield "can only access node lease with the same name as the requesting node"


def _csi_node(request: AdmissionRequest, node: str) -> Refusals:
    if request.name != node:
        yield "can only access CSINode with the same name as the requesting node"


def _resource_slice(request: AdmissionRequest, node: str) -> Refusals:
    if request.operation is not Operation.UPDATE and (request.object or request.old)["spec"].get("nodeName") != node:
        verb = request.operation.value.lower()
        yield f"can only {verb} ResourceSlice with the same NodeName as the requesting node"


def _signing_request(request: AdmissionRequest, node: str) -> Refusals:
    from cryptography import x509

    if request.operation is Operation.CREATE and request.object["spec"].get("signerName") in KUBELET_SIGNERS:
        try:
            subject = x509.load_pem_x509_csr(base64.b64decode(request.object["spec"].get("request") or "")).subject
        except ValueError:
            yield "unable to parse csr: PEM block type must be CERTIFICATE REQUEST"
        if [each.value for each in subject.get_attributes_for_oid(x509.NameOID.COMMON_NAME)] != [USER_PREFIX + node]:
            yield f"can only create a node CSR with CN={USER_PREFIX}{node}"
