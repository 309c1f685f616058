"""The plugins that only the presets `openshift` and `sno` turn on."""

import json

import pytest

from e2e import manifests
from e2e.users import refused
from fakecp.testing.connection import ClusterError

pytestmark = pytest.mark.fake_cluster(preset="openshift")
SHOP = "/api/v1/namespaces/shop"
PSA = "pod-security.kubernetes.io/"


@pytest.fixture(autouse=True)
def shop(fake_cluster):
    fake_cluster.apply(manifests.namespace("shop"))


def annotate(cluster, kind="annotations", **values):
    cluster.patch("namespace/shop", {"metadata": {kind: values}})


def admitted(cluster, **spec):
    return cluster.request("POST", f"{SHOP}/pods?dryRun=All", manifests.pod("p", **spec))


def bind(cluster, role, **subject):
    metadata = {"name": f"{role}-{subject['name']}".replace(":", "-")}
    binding = {"metadata": metadata, "roleRef": {"kind": "ClusterRole", "name": role}, "subjects": [subject]}
    cluster.request("POST", "/apis/rbac.authorization.k8s.io/v1/namespaces/shop/rolebindings", binding)
    cluster.settle()


def test_blocking_an_owners_deletion_takes_the_right_to_its_finalizers(fake_cluster, log_in, grant):
    owner = fake_cluster.get("configmap/kube-root-ca.crt", namespace="shop")["metadata"]
    reference = {"apiVersion": "v1", "kind": "ConfigMap", "name": owner["name"], "uid": owner["uid"]}
    child = {"metadata": {"name": "child", "ownerReferences": [reference | {"blockOwnerDeletion": True}]}}
    grant("dev", "", ["configmaps"], ["create"])
    dev = log_in("dev")
    with refused(403, "cannot set blockOwnerDeletion if an ownerReference refers to a resource you can't set"):
        dev.request("POST", f"{SHOP}/configmaps", child)
    grant("dev", "", ["configmaps/finalizers"], ["update"])
    dev.request("POST", f"{SHOP}/configmaps", child)


def test_a_project_selects_the_nodes_of_its_pods(fake_cluster):
    fake_cluster.patch("scheduler/cluster", {"spec": {"defaultNodeSelector": "tier=web, zone=a"}})
    assert admitted(fake_cluster, nodeSelector={"b": "c"})["spec"]["nodeSelector"] == {
        "tier": "web",
        "zone": "a",
        "b": "c",
    }
    annotate(fake_cluster, **{"openshift.io/node-selector": "kubernetes.io/hostname=master-0"})
    with refused(403, "pod node label selector conflicts with its project node label selector"):
        admitted(fake_cluster, nodeSelector={"kubernetes.io/hostname": "master-1"})
    with refused(403, "pod node name conflicts with project node label selector"):
        admitted(fake_cluster, nodeName="master-1")
    with refused(403, 'cannot validate project node label selector: node "absent" not found'):
        admitted(fake_cluster, nodeName="absent")
    annotate(fake_cluster, **{"openshift.io/node-selector": ""})
    assert "nodeSelector" not in admitted(fake_cluster)["spec"]


def test_external_ips_need_a_policy(fake_cluster, log_in, grant):
    def expose(client, *addresses):
        service = {"metadata": {"name": "s"}, "spec": {"ports": [{"port": 80}], "externalIPs": list(addresses)}}
        client.request("POST", f"{SHOP}/services?dryRun=All", service)

    grant("dev", "", ["services"], ["create"])
    dev = log_in("dev")
    expose(fake_cluster, "192.0.2.9")
    with refused(403, "spec.externalIPs: Forbidden: externalIPs have been disabled"):
        expose(dev, "192.0.2.9")
    policy = {"allowedCIDRs": ["192.0.2.0/24"], "rejectedCIDRs": ["192.0.2.128/25"]}
    fake_cluster.patch("network/cluster", {"spec": {"externalIP": {"policy": policy}}})
    expose(dev, "192.0.2.9")
    for outside in ("192.0.2.200", "198.51.100.1"):
        with refused(403, "spec.externalIPs[1]: Forbidden: externalIP is not allowed"):
            expose(dev, "192.0.2.9", outside)


@pytest.mark.needs("kubectl")
def test_exec_needs_the_pods_scc(fake_cluster):
    fake_cluster.apply([manifests.pod("plain"), manifests.pod("mighty", hostPID=True)], namespace="shop")
    bind(fake_cluster, "edit", kind="User", name="dev")
    with pytest.raises(ClusterError, match="exec operation is not allowed because the pod's security context exceeds"):
        fake_cluster.kubectl("-n", "shop", "--as=dev", "exec", "mighty", "--", "true")
    with pytest.raises(ClusterError, match="exit code 127"):  # The kubelet was reached, and knows no such command.
        fake_cluster.kubectl("-n", "shop", "--as=dev", "exec", "plain", "--", "true")


@pytest.mark.needs("kubectl")
def test_a_template_is_warned_of_as_its_scc_would_leave_it(fake_cluster):
    def create(name, **context):
        template = {"metadata": {"labels": {"a": "b"}}, "spec": manifests.pod("p", securityContext=context)["spec"]}
        spec = {"selector": {"matchLabels": {"a": "b"}}, "template": template, "replicas": 0}
        deployment = {"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": name}, "spec": spec}
        fake_cluster.kubectl("-n", "shop", "--warnings-as-errors", "create", "-f-", stdin=json.dumps(deployment))

    create("plain")
    with pytest.raises(ClusterError, match=r'would violate PodSecurity "restricted:latest": .*runAsUser=0'):
        create("root", runAsUser=0)
    bind(fake_cluster, "system:openshift:scc:anyuid", kind="ServiceAccount", name="default")
    create("root-by-right", runAsUser=0)


def test_the_labels_follow_the_sccs_of_the_accounts_unless_somebody_else_set_them(fake_cluster):
    def levels(name="shop"):
        labels = fake_cluster.get(f"namespace/{name}")["metadata"]["labels"]
        return [labels.get(PSA + mode) for mode in ("enforce", "audit", "warn")]

    assert levels() == [None, "restricted", "restricted"]
    assert (levels("default"), levels("openshift-service-ca")) == (["privileged"] * 3, [None] * 3)
    bind(fake_cluster, "system:openshift:scc:privileged", kind="User", name="dev")
    bind(fake_cluster, "system:openshift:scc:anyuid", kind="Group", name="system:serviceaccounts:shop")
    assert levels() == [None, "baseline", "baseline"]
    annotate(fake_cluster, "labels", **{f"{PSA}warn": "restricted"})
    fake_cluster.patch("scc/hostnetwork-v2", {"users": ["system:serviceaccount:shop:default"]})
    assert levels() == [None, "privileged", "restricted"]
    annotate(fake_cluster, "labels", **{"security.openshift.io/scc.podSecurityLabelSync": "true"})
    assert levels() == [None, "privileged", "privileged"]


def test_tech_preview_enforces_pod_security(fake_cluster):
    admitted(fake_cluster, hostPID=True)
    fake_cluster.patch("featuregate/cluster", {"spec": {"featureSet": "TechPreviewNoUpgrade"}})
    assert fake_cluster.get("namespace/shop")["metadata"]["labels"][f"{PSA}enforce"] == "restricted"
    with refused(403, 'violates PodSecurity "restricted:latest": host namespaces'):
        admitted(fake_cluster, hostPID=True)


def test_a_pod_gets_the_service_ca_and_its_namespaces_volume_policy(fake_cluster):
    annotate(fake_cluster, "labels", **{"storage.openshift.io/fsgroup-change-policy": "OnRootMismatch"})
    fake_cluster.apply(manifests.pod("p"), namespace="shop")
    pod = fake_cluster.get("pod/p", namespace="shop")
    assert pod["spec"]["volumes"][0]["projected"]["sources"][-1]["configMap"]["name"] == "openshift-service-ca.crt"
    assert pod["spec"]["securityContext"]["fsGroupChangePolicy"] == "OnRootMismatch"
    assert pod["status"]["phase"] == "Running"


def test_shared_cpus_are_for_guaranteed_pods_of_namespaces_that_allow_them(fake_cluster):
    def asking(amount, **limits):
        resources = {"limits": limits | {"workload.openshift.io/enable-shared-cpus": amount}}
        return admitted(fake_cluster, containers=[{"name": "c", "image": "i", "resources": resources}])

    with refused(403, "pod p namespace shop is not allowed for workload.openshift.io/enable-shared-cpus"):
        asking(1)
    annotate(fake_cluster, **{"workload.mixedcpus.openshift.io/allowed": ""})
    with refused(403, "but pod is not Guaranteed QoS class"):
        asking(1, cpu=1)
    with refused(403, "more than a single"):
        asking(2, cpu=1, memory="1Mi")
    assert asking(1, cpu=1, memory="1Mi")["metadata"]["annotations"]["cpu-shared.crio.io/c"] == "enable"


def test_restrictions_limit_the_subjects_of_new_bindings(fake_cluster):
    def restrict(name, **spec):
        kind = {"apiVersion": "authorization.openshift.io/v1", "kind": "RoleBindingRestriction"}
        fake_cluster.apply(kind | {"metadata": {"name": name}, "spec": spec}, namespace="shop")

    with refused(422, "spec.userrestriction: Required value: must specify exactly one of"):
        restrict("empty")
    fake_cluster.apply(
        {"apiVersion": "user.openshift.io/v1", "kind": "Group", "metadata": {"name": "g"}, "users": ["ann"]}
    )
    restrict("people", userrestriction={"groups": ["g"]})
    restrict("robots", serviceaccountrestriction={"serviceaccounts": [{"name": "default"}]})
    bind(fake_cluster, "view", kind="User", name="ann")
    bind(fake_cluster, "view", kind="ServiceAccount", name="default")
    for kind in ("User", "Group", "ServiceAccount"):
        with refused(403, f'rolebindings to {kind} "bob" are not allowed in project "shop"'):
            bind(fake_cluster, "view", kind=kind, name="bob")


def test_the_scheduler_configuration_is_validated(fake_cluster):
    with refused(422, 'spec.Policy.name: Invalid value: "No"'):
        fake_cluster.patch("scheduler/cluster", {"spec": {"policy": {"name": "No"}}})


def cluster_quota(selector, **hard):
    spec = {"selector": selector, "quota": {"hard": hard}}
    return {
        "apiVersion": "quota.openshift.io/v1",
        "kind": "ClusterResourceQuota",
        "metadata": {"name": "team"},
        "spec": spec,
    }


def test_a_cluster_quota_spans_its_namespaces(fake_cluster):
    def used():
        status = fake_cluster.get("appliedclusterresourcequota/team", namespace="shop")["status"]
        return status["total"]["used"]["pods"], {
            n["namespace"]: n["status"]["used"]["pods"] for n in status["namespaces"]
        }

    annotate(fake_cluster, team="a")
    fake_cluster.apply([manifests.namespace("depot", {"team": "a"}), manifests.namespace("other")])
    fake_cluster.apply(manifests.pod("early"), namespace="shop")
    fake_cluster.apply(cluster_quota({"annotations": {"team": "a"}}, pods=2))
    fake_cluster.apply(manifests.pod("second"), namespace="depot")
    assert used() == ("2", {"depot": "1", "shop": "1"})
    with refused(403, "exceeded quota: team, requested: pods=1, used: pods=2, limited: pods=2"):
        admitted(fake_cluster)
    fake_cluster.apply(manifests.pod("free"), namespace="other")
    assert fake_cluster.list("appliedclusterresourcequotas", namespace="other") == []
    fake_cluster.delete("pod/early", namespace="shop")
    with refused(409, "already exists"):
        fake_cluster.request("POST", "/api/v1/namespaces/depot/pods", manifests.pod("second"))
    fake_cluster.clock.advance(seconds=301)
    assert used() == ("1", {"depot": "1", "shop": "0"})
    fake_cluster.patch("namespace/depot", {"metadata": {"annotations": {"team": "b"}}})
    assert used() == ("0", {"shop": "0"})


def test_a_cluster_quota_is_validated(fake_cluster):
    with refused(422, "spec.selector: Required value: must restrict the selected projects"):
        fake_cluster.apply(cluster_quota({}, pods=1))
    with refused(422, 'spec.quota.hard[tea]: Invalid value: "tea"'):
        fake_cluster.apply(cluster_quota({"labels": {"matchLabels": {"a": "b"}}}, tea=1))
