"""The OpenShift resources that are built in, described as in the table `resources`."""

from fakecp.api.meta import Object

STORED = ["create", "delete", "deletecollection", "get", "list", "patch", "update", "watch"]


def _entry(group: str, kind: str, verbs: list[str], *columns: str, namespaced: bool = False) -> Object:
    return {
        "name": f"{kind.lower()}s",
        "singularName": kind.lower(),
        "namespaced": namespaced,
        "kind": kind,
        "verbs": verbs,
        "type": f"com.github.openshift.api.{group}.v1.{kind}",
        "columns": [["Name", "string", "name", 0], *([name, "string", "", 0] for name in columns)],
    }


BY_GROUP_VERSION = {
    "authorization.openshift.io/v1": [
        _entry("authorization", "LocalResourceAccessReview", ["create"], namespaced=True),
        _entry("authorization", "ResourceAccessReview", ["create"]),
        _entry("authorization", "SubjectAccessReview", ["create"]),
    ],
    "oauth.openshift.io/v1": [
        _entry("oauth", "OAuthAccessToken", STORED, "User Name", "Client Name", "Created", "Expires"),
    ],
    "project.openshift.io/v1": [
        _entry("project", "ProjectRequest", ["create", "list"]),
        _entry("project", "Project", ["create", "delete", "get", "list", "watch"], "Display Name", "Status"),
    ],
    "user.openshift.io/v1": [
        _entry("user", "Group", STORED, "Users"),
        _entry("user", "User", STORED, "UID", "Full Name", "Identities"),
    ],
}
_SELECTORS = ("Label Selector", "Annotation Selector")
_QUOTAS = _entry("quota", "ClusterResourceQuota", STORED, *_SELECTORS)
ENFORCED_BY_GROUP_VERSION = {
    "quota.openshift.io/v1": [
        _entry("quota", "AppliedClusterResourceQuota", ["get", "list"], *_SELECTORS, namespaced=True),
        _QUOTAS | {"shortNames": ["clusterquota"]},
        _QUOTAS | {"name": "clusterresourcequotas/status", "singularName": "", "verbs": ["get", "patch", "update"]},
    ],
}
"""Served only where admission heeds them."""
