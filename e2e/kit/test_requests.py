from concurrent.futures import ThreadPoolExecutor

import pytest
import yaml
from kubernetes import client

import fakecp
from e2e import manifests

ACCESS = """
{apiVersion: v1, kind: ServiceAccount, metadata: {name: NAME}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: generous}
rules:
- {apiGroups: [""], resources: [pods, configmaps], verbs: [list, create, patch]}
- {apiGroups: [batch], resources: [jobs], verbs: ["*"]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: generous}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: generous}
subjects: [{kind: ServiceAccount, name: NAME, namespace: default}]
"""


def operate(cluster, account):
    core = client.CoreV1Api(cluster.client_as(service_account=f"default/{account}"))
    core.list_pod_for_all_namespaces()
    core.list_namespaced_pod("default")
    core.patch_namespaced_config_map(
        "a", "default", manifests.config_map("a"), field_manager="test", _content_type="application/apply-patch+yaml"
    )
    core.list_namespaced_secret("kube-system")


def test_the_log_has_clients_requests_and_not_those_of_helpers_or_controllers(fake_cluster, core):
    fake_cluster.apply(manifests.deployment("web"))
    core.list_namespaced_pod("default")
    assert fake_cluster.requests.writes() == []

    core.create_namespaced_config_map("default", manifests.config_map("a"))
    logged = [(each.verb, each.resource, each.name, each.code) for each in fake_cluster.requests.list()]
    assert logged == [("list", "pods", "", 200), ("create", "configmaps", "a", 201)]
    fake_cluster.requests.clear()
    assert fake_cluster.requests.list() == []


def test_rbac_tells_what_was_needed_denied_and_never_used(fake_cluster, cli):
    fake_cluster.apply(ACCESS.replace("NAME", "reviewed"))
    with pytest.raises(client.ApiException):
        operate(fake_cluster, "reviewed")

    printed = cli("rbac", "default/reviewed")
    assert [line for line in printed.splitlines() if line.startswith(("# Denied", "# Unused"))] == [
        "# Denied: list secrets in namespace kube-system",
        "# Unused: list on configmaps (ClusterRole generous, by ClusterRoleBinding generous)",
        "# Unused: create, patch on pods (ClusterRole generous, by ClusterRoleBinding generous)",
        "# Unused: * on jobs.batch (ClusterRole generous, by ClusterRoleBinding generous)",
    ]
    assert {role["metadata"].get("namespace"): role["rules"] for role in yaml.safe_load_all(printed)} == {
        None: [{"apiGroups": [""], "resources": ["pods"], "verbs": ["list"]}],
        "default": [{"apiGroups": [""], "resources": ["configmaps"], "verbs": ["create", "patch"]}],
        "kube-system": [{"apiGroups": [""], "resources": ["secrets"], "verbs": ["list"]}],
    }
    assert "no request has come from default/other" in cli("rbac", "default/other", status=2)


def test_the_smallest_roles_are_enough_after_a_reset(fake_cluster):
    fake_cluster.apply(ACCESS.replace("NAME", "trimmed"))
    with pytest.raises(client.ApiException):
        operate(fake_cluster, "trimmed")
    fake_cluster.reset()

    fake_cluster.apply({"apiVersion": "v1", "kind": "ServiceAccount", "metadata": {"name": "trimmed"}})
    for role in fake_cluster.rbac("default/trimmed", whole_run=True)["roles"]:
        reference = {"apiGroup": "rbac.authorization.k8s.io", "kind": role["kind"], "name": "trimmed"}
        subjects = [{"kind": "ServiceAccount", "name": "trimmed", "namespace": "default"}]
        head = {"apiVersion": role["apiVersion"], "kind": f"{role['kind']}Binding", "metadata": role["metadata"]}
        fake_cluster.apply([role, head | {"roleRef": reference, "subjects": subjects}])
    operate(fake_cluster, "trimmed")
    assert fake_cluster.rbac("default/trimmed")["unused"] == []


def test_a_client_acts_as_a_user_with_all_of_their_groups(fake_cluster):
    reviews = client.AuthenticationV1Api(fake_cluster.client_as("ada", groups=["devs", "ops"]))
    user = reviews.create_self_subject_review({}).status.user_info
    assert (user.username, user.groups) == ("ada", ["devs", "ops", "system:authenticated"])
    with pytest.raises(fakecp.ClusterError, match="not found"):
        fake_cluster.client_as(service_account="default/nobody")


def test_what_was_denied_in_one_test_is_not_denied_in_the_next(fake_cluster):
    def denied(resource, **since):
        with pytest.raises(client.ApiException):
            getattr(client.CoreV1Api(fake_cluster.client_as(service_account="default/default")), f"list_{resource}")()
        return str(fake_cluster.rbac("default/default", **since)["denied"])

    assert "nodes" in denied("node")
    fake_cluster.reset()
    assert "nodes" not in denied("namespace")
    assert "nodes" in denied("namespace", whole_run=True)


def test_a_request_that_a_fault_holds_over_a_reset_leaves_no_trace(fake_cluster, core):
    fault = fake_cluster.faults.add(verb="create", delay=1)
    with ThreadPoolExecutor() as pool:
        held = pool.submit(core.create_namespaced_config_map, "default", manifests.config_map("late"))
        fake_cluster.wait_for("namespace/default", lambda _: fault.hits)
        fake_cluster.reset()
        assert held.exception() is not None
    assert fake_cluster.requests.list() == []
    assert [each["metadata"]["name"] for each in fake_cluster.list("configmaps")] == ["kube-root-ca.crt"]
