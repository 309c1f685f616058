"""The roles and bindings that OpenShift adds."""

from collections.abc import Iterator

from fakecp.api import meta
from fakecp.api.meta import Object
from fakecp.domain import roles
from fakecp.openshift import ALLOCATOR_ACCOUNT, ROUTER_ACCOUNT
from fakecp.openshift.seeds import sccs

READ = "get list watch"
WRITE = f"{READ} create update patch delete deletecollection"


def _rule(group: str, resources: str, verbs: str, *names: str) -> Object:
    rule = {"apiGroups": [group], "resources": resources.split(), "verbs": verbs.split()}
    return rule | {"resourceNames": list(names)} if names else rule


def _project_requests(verb: str) -> Object:
    """`oc login` asks about them in the core group, where they once were."""
    return _rule("", "projectrequests", verb) | {"apiGroups": ["", "project.openshift.io"]}


def _account(namespace: str, name: str) -> Object:
    return {"kind": "ServiceAccount", "namespace": namespace, "name": name}


AGGREGATED = {
    "view": [
        _rule("route.openshift.io", "routes routes/status", READ),
        _rule("project.openshift.io", "projects", "get"),
        _rule("quota.openshift.io", "appliedclusterresourcequotas", READ),
    ],
    "edit": [_rule("route.openshift.io", "routes", WRITE), _rule("route.openshift.io", "routes/custom-host", "create")],
    "admin": [
        _rule("project.openshift.io", "projects", "get delete"),
        _rule("authorization.openshift.io", "localresourceaccessreviews", "create"),
    ],
}
BOUND = {
    "basic-user": (
        [
            _rule("user.openshift.io", "users", "get", "~"),
            _rule("authorization.openshift.io", "subjectaccessreviews", "create"),
            _project_requests("list"),
            _rule("project.openshift.io", "projects", "list watch"),
        ],
        [roles.group("system:authenticated")],
    ),
    "self-provisioner": (
        [_project_requests("create")],
        [roles.group("system:authenticated:oauth")],
    ),
    "system:openshift:restricted-endpoints": (
        [_rule("", "endpoints/restricted", "create"), _rule("discovery.k8s.io", "endpointslices/restricted", "create")],
        [
            _account("kube-system", f"{name}-controller")
            for name in ("endpoint", "endpointslice", "endpointslicemirroring")
        ],
    ),
    "system:openshift:controller:namespace-security-allocation-controller": (
        [_rule("", "namespaces", f"{READ} patch")],
        [_account(*ALLOCATOR_ACCOUNT)],
    ),
    "system:router": (
        [
            _rule("route.openshift.io", "routes", READ),
            _rule("route.openshift.io", "routes/status", "update"),
            _rule("config.openshift.io", "ingresses", READ),
        ],
        [_account(*ROUTER_ACCOUNT)],
    ),
}


def _authentication_reader() -> Object:
    """A library-go operator reads the client authorities at its start, with no role of its own for that."""
    name, role = "authentication-reader-for-authenticated-users", "extension-apiserver-authentication-reader"
    binding = roles.cluster_role_binding(name, role, roles.group("system:authenticated"))
    namespaced = {"kind": "RoleBinding", "roleRef": binding["roleRef"] | {"kind": "Role"}}
    return meta.with_metadata(binding | namespaced, namespace="kube-system")


def objects() -> Iterator[Object]:
    for name in sccs.STOCK:
        rule = _rule("security.openshift.io", "securitycontextconstraints", "use", name)
        yield roles.cluster_role(f"system:openshift:scc:{name}", [rule])
    for everyone in ("system:openshift:scc:restricted-v2", "system:openshift:scc:restricted-v3"):
        yield roles.cluster_role_binding(everyone, everyone, roles.group("system:authenticated"))
    yield roles.cluster_role_binding("cluster-admins", "cluster-admin", roles.group("system:cluster-admins"))
    yield _authentication_reader()
    for target, rules in AGGREGATED.items():
        role = roles.cluster_role(f"system:openshift:aggregate-to-{target}", rules)
        yield meta.with_metadata(role, labels={f"rbac.authorization.k8s.io/aggregate-to-{target}": "true"})
    for name, (rules, subjects) in BOUND.items():
        yield roles.cluster_role(name, rules)
        # As upstream's `self-provisioners`, which administrators edit by that name.
        binding_name = name if name.startswith("system:") else f"{name}s"
        yield roles.cluster_role_binding(binding_name, name, subjects[0]) | {"subjects": subjects}
