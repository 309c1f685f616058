"""The roles of an operator, and those of its users."""

import hashlib
from collections.abc import Iterator

from fakecp.api import meta
from fakecp.api.meta import Object
from fakecp.api.resources import CLUSTER_ROLE_BINDINGS, CLUSTER_ROLES, CRDS, ROLE_BINDINGS, ROLES
from fakecp.controllers.openshift.olm import Wanted, listed, named
from fakecp.openshift import olm

USERS_VERBS = {"admin": ["*"], "edit": ["create", "update", "patch", "delete"], "view": ["get", "list", "watch"]}


def accounts(csv: Object) -> list[str]:
    """Those that have permissions. Any other that a Deployment names has to come with the bundle."""
    given = (each for scope in ("permissions", "clusterPermissions") for each in listed(csv, "install", "spec", scope))
    return sorted({each["serviceAccountName"] for each in given})


def of_operator(csv: Object, targets: list[str]) -> Iterator[Wanted]:
    """Its `permissions` hold in its own namespace and in each that it watches."""
    home = meta.namespace(csv)
    for scope, namespaces in (("permissions", sorted({home, *targets})), ("clusterPermissions", [""])):
        for index, permission in enumerate(listed(csv, "install", "spec", scope)):
            digest = hashlib.sha256(f"{meta.key(csv)}/{scope}/{index}".encode()).hexdigest()[:10]
            name, account = f"{meta.name(csv)[:52]}-{digest}", permission["serviceAccountName"]
            for namespace in namespaces:
                yield from granted(csv, namespace, name, permission["rules"], [account])
    own = {"apiGroups": [olm.GROUP], "resources": [olm.OPERATOR_CONDITIONS.plural], "resourceNames": [meta.name(csv)]}
    running = sorted({account_of(each) for each in listed(csv, "install", "spec", "deployments")})
    yield from granted(csv, home, meta.name(csv), [own | {"verbs": ["get", "update", "patch"]}], running)


def of_users(csv: Object) -> Iterator[Wanted]:
    """Whoever is admin, edit or view in a namespace may use the operator's kinds there."""
    for owned in listed(csv, "customresourcedefinitions", "owned"):
        plural, _, group = owned["name"].partition(".")
        of_objects = {"apiGroups": [group], "resources": [plural]}
        of_crd = {"apiGroups": [CRDS.group], "resources": [CRDS.plural], "resourceNames": [owned["name"]]}
        rules = {name: of_objects | {"verbs": verbs} for name, verbs in USERS_VERBS.items()}
        for name, rule in (rules | {"crdview": of_crd | {"verbs": ["get"]}}).items():
            label = {f"rbac.authorization.k8s.io/aggregate-to-{name.removeprefix('crd')}": "true"}
            yield named(CLUSTER_ROLES, "", f"{owned['name']}-{owned['version']}-{name}", label, rules=[rule])


def account_of(deployment: Object) -> str:
    return str(deployment["spec"]["template"]["spec"].get("serviceAccountName") or "default")


def granted(csv: Object, namespace: str, name: str, rules: list[Object], to: list[str]) -> Iterator[Wanted]:
    """Without a namespace, everywhere."""
    role = ROLES if namespace else CLUSTER_ROLES
    yield named(role, namespace, name, rules=rules)
    yield binding(csv, namespace, name, (role.kind, name), to)


def binding(csv: Object, namespace: str, name: str, role: tuple[str, str], to: list[str]) -> Wanted:
    subjects = [{"kind": "ServiceAccount", "namespace": meta.namespace(csv), "name": account} for account in to]
    reference = {"apiGroup": ROLES.group, "kind": role[0], "name": role[1]}
    resource = ROLE_BINDINGS if namespace else CLUSTER_ROLE_BINDINGS
    return named(resource, namespace, name, roleRef=reference, subjects=subjects)
