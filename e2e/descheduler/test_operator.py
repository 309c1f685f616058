"""The objects that the operator keeps, its status, and what its users asked of it."""

import pytest

from e2e import manifests, users
from e2e.descheduler.operating import CONFIG, NAMESPACE
from fakecp.controllers.descheduler import VERSION

OPERAND = "openshift-descheduler-operand"
OWNED = [
    "configmap/cluster",
    "service/metrics",
    *(f"{kind}/{OPERAND}" for kind in ("serviceaccount", "clusterrole", "clusterrolebinding", "role", "rolebinding")),
    "clusterrolebinding/cluster-monitoring-view-cr",
    "role/prometheus-k8s",
    "rolebinding/prometheus-k8s",
    "prometheusrule/descheduler-rules",
    "deployment/descheduler",
]
MONITOR = "servicemonitor/kube-descheduler"
PROFILES = ["AffinityAndTaints"]


def content(obj):
    spec = {name: value for name, value in obj.get("spec", {}).items() if "clusterIP" not in name}
    spec.pop("template", None)
    return spec, *(obj.get(name) for name in ("data", "rules", "subjects", "roleRef"))


def test_one_deployment_runs_the_operand_as_a_critical_pod_and_only_predicts_by_default(operator):
    operator.configure(profiles=PROFILES, mode=None, deschedulingIntervalSeconds=60)
    (pod,), arguments = operator.pods(), operator.container["args"]
    assert (pod["status"]["phase"], pod["spec"]["priorityClassName"]) == ("Running", "system-cluster-critical")
    assert pod["spec"]["serviceAccountName"] == OPERAND
    assert operator.container["resources"] == {"requests": {"cpu": "100m", "memory": "500Mi"}}
    assert arguments.pop(5).startswith("--tls-cipher-suites=TLS_AES_128_GCM_SHA256,")
    assert arguments == [
        *("--policy-config-file=/policy-dir/policy.yaml", "--logging-format=text"),
        *("--tls-cert-file=/certs-dir/tls.crt", "--tls-private-key-file=/certs-dir/tls.key"),
        *("--descheduling-interval=60s", "--tls-min-version=VersionTLS12", "--dry-run=true", "-v=2"),
    ]
    operator.cluster.clock.advance(179)
    assert operator.log().count('"Number of evictions/requests"') == 3
    assert (operator.pods()[0]["metadata"]["uid"], operator.names("jobs")) == (pod["metadata"]["uid"], [])


@pytest.mark.fake_cluster(preset="openshift")
def test_the_operand_is_admitted_where_sccs_are_enforced(operator):
    operator.configure(profiles=PROFILES)
    assert operator.pods()[0]["metadata"]["annotations"]["openshift.io/scc"] == "restricted-v2"
    assert '"Number of evictions/requests"' in operator.log()


def test_the_objects_are_owned_and_announced_and_the_status_describes_them(operator):
    operator.configure(profiles=PROFILES)
    config, deployment = operator.get(CONFIG), operator.get("deployment/descheduler")
    owner = {"apiVersion": config["apiVersion"], "kind": config["kind"], "name": "cluster"}
    for reference in OWNED:
        assert operator.get(reference)["metadata"]["ownerReferences"] == [owner | {"uid": config["metadata"]["uid"]}]
    assert operator.get(MONITOR)["spec"]["endpoints"][0]["tlsConfig"]["serverName"] == f"metrics.{NAMESPACE}.svc"
    created = f"Created Deployment.apps/descheduler -n {NAMESPACE} because it was missing"
    assert ("DeploymentCreated", created) in operator.events
    assert {each["type"]: each["status"] for each in config["status"]["conditions"]} == {
        f"{name}Degraded": "False" for name in ("ConfigObservation", "ResourceSyncController", "TargetConfigController")
    }
    where = {"group": "apps", "resource": "deployments", "namespace": NAMESPACE, "name": "descheduler"}
    assert config["status"]["generations"] == [where | {"lastGeneration": deployment["metadata"]["generation"]}]
    assert config["status"]["version"] == VERSION


def test_whatever_is_deleted_comes_back(fake_cluster, operator):
    operator.configure(profiles=PROFILES)
    for reference in (*OWNED, MONITOR):
        before = operator.get(reference)
        fake_cluster.delete(reference, namespace=NAMESPACE)
        after = operator.get(reference)
        assert (content(after), after["metadata"]["uid"] != before["metadata"]["uid"]) == (content(before), True)
    assert '"Number of evictions/requests"' in operator.log()


def test_edits_are_undone(operator):
    operator.configure(profiles=PROFILES)
    for reference, edit in {
        "configmap/cluster": {"data": {"policy.yaml": "mine", "more": ""}},
        "service/metrics": {"spec": {"selector": {"app": "other"}}},
        f"clusterrole/{OPERAND}": {"rules": []},
        f"rolebinding/{OPERAND}": {"subjects": []},
        MONITOR: {"spec": {"endpoints": []}},
        "deployment/descheduler": {"spec": {"replicas": 0}},
    }.items():
        before = content(operator.get(reference))
        operator.patch(reference, edit)
        assert content(operator.get(reference)) == before
    container = operator.container
    operator.patch(
        "deployment/descheduler", {"spec": {"template": {"spec": {"containers": [container | {"args": []}]}}}}
    )
    assert operator.container == container
    assert ("ConfigMapUpdated", f"Updated ConfigMap/cluster -n {NAMESPACE} because it changed") in operator.events


def test_unmanaged_leaves_edits_alone_and_managed_undoes_them(operator):
    operator.configure(profiles=PROFILES)
    operator.change(managementState="Unmanaged", logLevel="Debug")
    operator.patch("deployment/descheduler", {"spec": {"replicas": 2}})
    assert (len(operator.pods()), operator.container["args"][-1]) == (2, "-v=2")
    operator.change(managementState="Managed")
    assert (len(operator.pods()), operator.container["args"][-1]) == (1, "-v=4")


@pytest.mark.parametrize("removed", [True, False], ids=["Removed", "deleted"])
def test_removing_or_deleting_takes_the_objects_away(fake_cluster, operator, removed):
    operator.configure(profiles=PROFILES)
    operator.change(managementState="Removed") if removed else fake_cluster.delete(CONFIG, namespace=NAMESPACE)
    for reference in (*OWNED, *([MONITOR] if removed else [])):
        with users.refused(404):
            operator.get(reference)
    assert (operator.pods(), operator.names("kubedeschedulers")) == ([], ["cluster"] if removed else [])


def test_log_levels_reach_the_operand_and_the_operator(operator):
    operator.cluster.apply(manifests.pod("bare"))
    operator.configure(profiles=["TopologyAndDuplicates"])
    assert "pod does not have any ownerRefs" not in operator.log()
    operator.change(logLevel="TraceAll", operatorLogLevel="Trace")
    assert (operator.container["args"][-1], "pod does not have any ownerRefs" in operator.log()) == ("-v=8", True)
    assert ("OperatorLogLevelChange", 'Operator log level changed from "Normal" to "Trace"') in operator.events


def test_image_resources_and_flags_are_the_users_to_set(operator):
    resources = {"requests": {"memory": "1Gi"}, "limits": {"memory": "2Gi"}}
    operator.configure(profiles=PROFILES, image="qa/descheduler:dev", resources=resources, flags=["--dry-run"])
    container = operator.container
    assert [container["image"], container["resources"], container["args"][-1]] == [
        *("qa/descheduler:dev", resources, "--dry-run")
    ]
    assert "dryRun=true" in operator.log()


def test_an_unknown_flag_crashes_the_operand_by_name(operator):
    operator.configure(profiles=PROFILES, flags=["--node-selector=a"])
    assert operator.log() == "Error: unknown flag: --node-selector\n"


def test_the_clusters_tls_profile_is_observed(fake_cluster, operator):
    operator.configure(profiles=PROFILES)
    custom = {"ciphers": ["ECDHE-RSA-AES128-GCM-SHA256"], "minTLSVersion": "VersionTLS11"}
    fake_cluster.patch("apiserver/cluster", {"spec": {"tlsSecurityProfile": {"type": "Custom", "custom": custom}}})
    flags = ["--tls-cipher-suites=TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256", "--tls-min-version=VersionTLS11"]
    assert operator.container["args"][5:7] == flags


def test_the_monitoring_label_is_put_on_the_namespace(fake_cluster, operator):
    label = "openshift.io/cluster-monitoring"
    fake_cluster.patch(f"namespace/{NAMESPACE}", {"metadata": {"labels": {label: None}}})
    operator.configure(profiles=PROFILES)
    assert fake_cluster.get(f"namespace/{NAMESPACE}")["metadata"]["labels"][label] == "true"


def test_monitoring_objects_and_the_scheduler_config_are_optional(fake_cluster, operator):
    for reference in ("crd/servicemonitors.monitoring.coreos.com", "schedulers.config.openshift.io/cluster"):
        fake_cluster.delete(reference)
    operator.configure(profiles=PROFILES)
    assert (operator.problem, len(operator.pods())) == (None, 1)


def test_only_cluster_in_the_operators_namespace_counts(fake_cluster, operator):
    config = manifests.kube_descheduler(profiles=PROFILES)
    with users.refused(422, "kubedescheduler is a singleton, .metadata.name must be 'cluster'"):
        fake_cluster.apply(config | {"metadata": {"name": "config", "namespace": NAMESPACE}})
    fake_cluster.apply(config | {"metadata": {"name": "cluster"}})
    (event,) = (each for each in fake_cluster.list("events") if each["involvedObject"]["kind"] == config["kind"])
    assert (event["type"], event["message"].endswith(NAMESPACE)) == ("Warning", True)
    assert fake_cluster.list("deployments", namespace=None) == []
