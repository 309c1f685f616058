from e2e import manifests
from e2e.controllers.objects import (
    BY_HAND,
    autoscaler,
    claim_spec,
    job,
    of_kind,
    owned,
    quota,
    steering,
    template,
    utilization,
    with_metadata,
    workload,
)


def _budget(name, app, **spec):
    return of_kind("PodDisruptionBudget", name, spec={"selector": {"matchLabels": {"app": app}}} | spec)


def budgets_follow_their_workloads(ns):
    ns.create(workload("Deployment", "web", replicas=3))
    ns.create(workload("StatefulSet", "db", replicas=2))
    yield
    ns.create(_budget("web", "web", maxUnavailable="50%"))
    ns.create(_budget("db", "db", minAvailable=1))
    ns.create(_budget("idle", "absent", minAvailable=1))
    yield
    ns.patch("Pod", "db-0", {"metadata": {"annotations": steering(ready="false")}})
    ns.patch("Deployment", "web", {"spec": {"replicas": 2}})
    yield
    ns.evict(ns.names("Pod")[-1])
    yield


def budgets_cannot_count_pods_without_a_scale(ns):
    ns.create(with_metadata(manifests.pod("bare"), labels={"app": "bare"}))
    ns.create(job("work", steering(run_for="24h")))
    yield
    ns.create(_budget("bare", "bare", maxUnavailable=1))
    ns.create(_budget("work", "work", maxUnavailable=1))
    yield


def quota_counts_and_holds_back_pods(ns):
    hard = {"pods": "2", "requests.cpu": "1", "configmaps": "5", "count/replicasets.apps": "3"}
    ns.create(of_kind("ResourceQuota", "team", spec={"hard": hard}))
    ns.create(of_kind("ResourceQuota", "cheap", spec={"hard": {"pods": "1"}, "scopes": ["BestEffort"]}))
    yield
    ns.create(workload("ReplicaSet", "web", template("web", containers=[manifests.container(cpu="10m")]), replicas=2))
    yield
    ns.patch("ReplicaSet", "web", {"spec": {"replicas": 3}})
    yield
    ns.patch("ReplicaSet", "web", {"spec": {"replicas": 1}})
    yield


def roles_are_aggregated(ns):
    rule = {"verbs": ["get"], "apiGroups": ["example.com"], "resources": ["widgets"]}
    selectors = {"clusterRoleSelectors": [{"matchLabels": {"part-of": ns.name}}]}
    ns.create(of_kind("ClusterRole", ns.name, aggregationRule=selectors))
    for name, rules in (("z-part", [rule]), ("a-part", [rule | {"verbs": ["list"]}, rule])):
        ns.create(with_metadata(of_kind("ClusterRole", name, rules=rules), labels={"part-of": ns.name}))
    yield
    ns.delete("ClusterRole", "a-part")
    yield


def autoscaler_leaves_a_missing_or_stopped_target_alone(ns):
    ns.create(autoscaler("absent"))
    ns.create(workload("Deployment", "web", replicas=0))
    yield
    ns.create(autoscaler("web"))
    yield


def autoscaler_scales_by_usage(ns):
    pod = template("web", containers=[manifests.container(memory="100Mi")])
    ns.create(workload("Deployment", "web", pod))
    yield
    ns.create(autoscaler("web", utilization("memory", 20), maxReplicas=3))
    yield 15


def quota_follows_objects_of_every_sort(ns):
    counted = ("secrets", "services", "services.nodeports", "services.loadbalancers", "replicationcontrollers")
    hard = dict.fromkeys((*counted, "resourcequotas", "requests.example.com/dongle", "count/jobs.batch"), "5")
    ns.create(of_kind("ResourceQuota", "team", spec={"hard": hard}))
    yield
    for scope in ("Terminating", "NotTerminating", "NotBestEffort"):
        ns.create(of_kind("ResourceQuota", scope.lower(), spec={"hard": {"pods": "5"}, "scopes": [scope]}))
    yield
    dongle = manifests.container() | {"resources": {"limits": {"example.com/dongle": "2", "cpu": "1"}}}
    objects = [
        of_kind("Secret", "password"),
        of_kind("Service", "web", spec={"type": "LoadBalancer", "ports": [{"port": 80}]}),
        workload("ReplicationController", "web", replicas=0),
        manifests.pod("dongle", containers=[dongle], schedulerName="none"),
        manifests.pod("brief", activeDeadlineSeconds=86400),
    ]
    for each in objects:
        ns.create(each)
    yield
    for each in objects:
        ns.delete(each["kind"], each["metadata"]["name"])
    yield


def replica_failure_ends_when_the_pods_fit_the_quota(ns):
    ns.create(of_kind("ResourceQuota", "team", spec={"hard": {"pods": "1"}}))
    yield
    ns.create(workload("ReplicationController", "web"))
    yield
    for replicas in (2, 1):
        ns.patch("ReplicationController", "web", {"spec": {"replicas": replicas}}, "scale")
        yield


def budget_forgets_a_disruption_whose_pod_is_gone(ns):
    ns.create(workload("StatefulSet", "db"))
    yield
    ns.create(_budget("db", "db", minAvailable=0))
    yield
    ns.patch("PodDisruptionBudget", "db", {"status": {"disruptedPods": {"absent": "2100-01-01T00:00:00Z"}}}, "status")
    yield
    ns.patch("PodDisruptionBudget", "db", {"spec": {"minAvailable": None, "maxUnavailable": 0}})
    yield


def empty_selector_covers_every_pod_and_no_selector_none(ns):
    ns.create(workload("StatefulSet", "db", replicas=2))
    yield
    ns.create(of_kind("PodDisruptionBudget", "all", spec={"selector": {}, "minAvailable": "50%"}))
    ns.create(of_kind("PodDisruptionBudget", "none", spec={"minAvailable": 1}))
    ns.create(_budget("unbounded", "db"))
    yield


def budget_counts_by_the_scale_of_a_custom_owner(ns):
    for name, kind in (("herd", "Herd"), ("widget", "Widget")):
        owner = ns.create(of_kind(kind, name, spec={"replicas": 3}))
        ns.create(with_metadata(owned(manifests.pod(name), owner, controller=True), labels={"app": name}))
    yield
    for name in ("herd", "widget"):
        ns.create(_budget(name, name, maxUnavailable=1))
    yield


def disruption_that_never_came_is_called_off(ns):
    marked = {"type": "DisruptionTarget", "status": "True", "lastTransitionTime": "2020-01-01T00:00:00Z"}
    for name, phase, reason in (
        ("running", "Running", "EvictionByEvictionAPI"),
        ("failed", "Failed", "EvictionByEvictionAPI"),
        ("stopping", "Running", "TerminationByKubelet"),
    ):
        ns.create(manifests.pod(name, **BY_HAND))
        ns.report(name, phase, conditions=[marked | {"reason": reason, "message": "about to go"}])
    yield


def quota_counts_custom_objects_and_frees_finished_pods(ns):
    ns.create(
        quota(**{"count/widgets.example.com": "2", "count/unknown.example.com": "1", "pods": "2", "count/pods": "2"})
    )
    yield
    ns.create(of_kind("Widget", "first"))
    ns.create(manifests.pod("done", **BY_HAND))
    yield
    ns.report("done", "Succeeded")
    ns.delete("Widget", "first")
    yield
    ns.patch("ResourceQuota", "team", {"spec": {"hard": {"pods": None, "requests.storage": "1Gi"}}})
    yield


def autoscaler_brings_its_target_within_bounds(ns):
    ns.create(workload("Deployment", "web", replicas=3))
    yield
    ns.create(autoscaler("web", utilization("memory", 50), maxReplicas=1))
    yield 30


def quota_follows_claims_and_priority_classes(ns):
    ns.create(quota(**{"requests.storage": "9Gi", "gold.storageclass.storage.k8s.io/persistentvolumeclaims": "2"}))
    scope = {"scopeName": "PriorityClass", "operator": "NotIn", "values": ["system-node-critical"]}
    ns.create(
        of_kind("ResourceQuota", "plain", spec={"hard": {"pods": "5"}, "scopeSelector": {"matchExpressions": [scope]}})
    )
    yield
    ns.create(of_kind("PersistentVolumeClaim", "data", spec=claim_spec("gold")))
    ns.create(manifests.pod("plain", **BY_HAND))
    ns.create(manifests.pod("vital", priorityClassName="system-node-critical", **BY_HAND))
    yield
    ns.delete("PersistentVolumeClaim", "data")
    yield
