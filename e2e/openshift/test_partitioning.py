"""ManagementCPUsOverride and ManagedNode, under the rules of 2021 and the current ones."""

import json
from pathlib import Path

import pytest

import fakecp
from e2e import manifests
from e2e.users import refused

# Without the plugins that would add annotations of their own, or keep a test from deleting the Infrastructure.
OTHERS = "security.openshift.io/SecurityContextConstraint,config.openshift.io/DenyDeleteClusterConfiguration"
SNO = {"preset": "sno", "arguments": [f"--disable-admission-plugins={OTHERS}"]}
pytestmark = pytest.mark.fake_cluster(**SNO, config=Path(__file__).with_name("rules_of_2021.yaml"))
current = pytest.mark.fake_cluster(**SNO)
both_rules = pytest.mark.parametrize("rules", ["2021", pytest.param("current", marks=current)])

TARGET, SHORT = "target.workload.openshift.io/management", "workload.openshift.io/management"
NOTE, WARNING = "resources.workload.openshift.io/app", "workload.openshift.io/warning"
CORES = "management.workload.openshift.io/cores"
EFFECT, CANONICAL = '{"effect": "PreferredDuringScheduling"}', '{"effect":"PreferredDuringScheduling"}'
INFRASTRUCTURES = "/apis/config.openshift.io/v1/infrastructures"
HEADER = {"apiVersion": "config.openshift.io/v1", "kind": "Infrastructure"}
MERGE = {"content_type": "application/merge-patch+json"}
BURSTABLE = {"requests": {"cpu": "400m", "memory": "1Mi"}}


@pytest.fixture
def admit(fake_cluster):
    fake_cluster.apply(manifests.namespace("platform", {"workload.openshift.io/allowed": "other,management"}))

    def create(annotations=None, resources=BURSTABLE, namespace="platform", **spec):
        containers = [manifests.container() | {"resources": resources}]
        pod = manifests.pod(
            "p", {TARGET: EFFECT} if annotations is None else annotations, containers=containers, **spec
        )
        made = fake_cluster.request("POST", f"/api/v1/namespaces/{namespace}/pods?dryRun=All", pod)
        return made["metadata"].get("annotations", {}), made["spec"]["containers"][0]["resources"]

    return create


def set_status(cluster, **status):
    cluster.request("PATCH", f"{INFRASTRUCTURES}/cluster/status", {"status": status}, **MERGE)


@pytest.mark.parametrize(
    ("cpu", "shares", "cores"),
    [("0", 2, "0"), ("1m", 2, "1"), ("10m", 10, "10"), ("50m", 51, "50"), ("1", 1024, "1k"), ("300", 262144, "300k")],
)
def test_a_cpu_request_becomes_shares_and_cores(admit, cpu, shares, cores):
    annotations, resources = admit(resources={"requests": {"cpu": cpu, "memory": "1Mi"}})
    assert annotations == {TARGET: CANONICAL, NOTE: f'{{"cpushares": {shares}}}'}
    assert resources == {"requests": {CORES: cores, "memory": "1Mi"}, "limits": {CORES: cores}}


@both_rules
def test_a_best_effort_pod_gets_the_least_shares_and_no_resource(admit, rules):
    assert admit(resources={}) == ({TARGET: CANONICAL, NOTE: '{"cpushares": 2}'}, {})


def test_init_containers_are_rewritten_and_one_without_cpu_is_left_alone(admit):
    annotations, _ = admit(
        resources={"requests": {"memory": "1Mi"}}, initContainers=[manifests.container("init", cpu="1")]
    )
    assert annotations == {TARGET: CANONICAL, "resources.workload.openshift.io/init": '{"cpushares": 1024}'}


def test_the_short_spelling_comes_back_as_it_came_and_yields_to_the_long_one(admit):
    assert admit({SHORT: EFFECT})[0] == {SHORT: CANONICAL, NOTE: '{"cpushares": 409}'}
    assert admit({SHORT: "garbage", TARGET: EFFECT})[0].keys() == {SHORT, TARGET, NOTE}


@current
def test_current_rules_ignore_the_short_spelling_and_move_the_limit(admit):
    assert admit({SHORT: EFFECT}) == ({SHORT: EFFECT}, BURSTABLE)
    assert admit()[0][NOTE] == '{"cpushares":409}'
    annotations, resources = admit(resources=BURSTABLE | {"limits": {"cpu": "500m"}})
    assert (annotations[NOTE], resources["limits"]) == ('{"cpushares":409,"cpulimit":500}', {CORES: "400"})


def test_a_static_pod_is_untouched_and_any_other_loses_its_resource_annotations(admit):
    static = {TARGET: "garbage", NOTE: "x", "kubernetes.io/config.source": "file"}
    assert admit(static) == (static, BURSTABLE)
    assert admit({NOTE: "x", WARNING: "mine"}) == ({WARNING: "mine"}, BURSTABLE)


@pytest.mark.parametrize(
    ("annotations", "text"),
    [
        ({TARGET: EFFECT, "target.workload.openshift.io/b": EFFECT}, "can not have more than one workload annotations"),
        ({"target.workload.openshift.io/": EFFECT}, "when <workload_type> is non empty string"),
        ({TARGET: "{"}, 'failed to parse "{" annotation value: unexpected end of JSON input'),
        ({TARGET: ""}, 'failed to parse "" annotation value: unexpected end of JSON input'),
        ({TARGET: '{"effect": 1}'}, "json: cannot unmarshal number into Go value of type string"),
        ({TARGET: '{"b": "2", "a": "1"}'}, 'value map["a":"1" "b":"2"] has more than one key'),
        ({TARGET: '{"a": "1"}'}, 'value map["a":"1"] does not have "effect" key'),
        ({TARGET: '{"effect": "Required"}'}, 'only "PreferredDuringScheduling" effect is supported'),
    ],
)
def test_malformed_annotations_are_invalid(admit, annotations, text):
    with refused(422, "metadata.Annotations: Invalid value", text):
        admit(annotations)


@pytest.mark.parametrize(
    ("resources", "why"),
    [
        ({"limits": {"cpu": "1", "memory": "1Gi"}}, "it has guaranteed QoS class"),
        ({"limits": {"cpu": "1", "memory": "1Gi"}, "requests": {"cpu": "0"}}, "it has guaranteed QoS class"),
        ({"limits": {"cpu": "1"}}, "pod container has both CPU limit and request"),
        ({"requests": {"cpu": "1"}}, "it will change the pod QoS class from Burstable to BestEffort"),
    ],
)
def test_some_pods_are_skipped_with_a_warning(admit, resources, why):
    annotations, kept = admit(resources=resources)
    assert annotations == {WARNING: f"skip pod CPUs requests modifications because {why}"}
    assert "cpu" in kept["requests"]


def test_a_missing_or_undecided_infrastructure_refuses(fake_cluster, admit):
    fake_cluster.request("DELETE", f"{INFRASTRUCTURES}/cluster")
    with refused(403, 'infrastructure.config.openshift.io "cluster" not found'):
        admit()
    fake_cluster.request("POST", INFRASTRUCTURES, {"metadata": {"name": "cluster"}, "spec": {}} | HEADER)
    with refused(403, "ManagementCPUsOverride infrastructure resource has empty status"):
        admit()


def test_a_status_without_topologies_is_a_roll_back(fake_cluster, admit):
    path = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions/infrastructures.config.openshift.io"
    removal = [{"op": "remove", "path": "/spec/versions/0/schema/openAPIV3Schema/properties/status/properties"}]
    fake_cluster.request("PATCH", path, removal, content_type="application/json-patch+json")
    set_status(fake_cluster, controlPlaneTopology=None, infrastructureTopology=None)
    assert admit() == ({}, BURSTABLE)


def test_in_2021_either_the_topologies_or_cpu_partitioning_turn_it_on(fake_cluster, admit):
    set_status(fake_cluster, cpuPartitioning="None")
    assert NOTE in admit()[0]
    set_status(fake_cluster, infrastructureTopology="HighlyAvailable")
    assert admit({TARGET: "garbage"}) == ({}, BURSTABLE)
    set_status(fake_cluster, cpuPartitioning="AllNodes")
    assert NOTE in admit()[0]


@current
def test_current_rules_need_cpu_partitioning_or_a_single_node_with_the_resource(fake_cluster, admit):
    set_status(fake_cluster, cpuPartitioning="None")
    assert NOTE in admit()[0]
    set_status(fake_cluster, controlPlaneTopology="HighlyAvailable")
    assert admit() == ({}, BURSTABLE)
    fake_cluster.request("DELETE", "/api/v1/nodes/master-0")
    with refused(403, "the cluster does not have any nodes"):
        admit()


def test_in_2021_every_node_needs_the_resource_and_there_must_be_one(fake_cluster, admit):
    other = "target.workload.openshift.io/other"
    assert admit({other: EFFECT})[0] == {
        WARNING: 'the node "master-0" does not have resource "other.workload.openshift.io/cores"'
    }
    fake_cluster.request("DELETE", "/api/v1/nodes/master-0")
    with refused(403, "the cluster does not have any nodes"):
        admit()


@both_rules
def test_an_allow_list_is_compared_exactly(fake_cluster, admit, rules):
    fake_cluster.apply(manifests.namespace("spaced", {"workload.openshift.io/allowed": "a, management"}))
    with refused(403, 'the pod namespace "spaced" does not allow the workload type management'):
        admit(namespace="spaced")


@current
def test_current_rules_skip_a_namespace_without_an_allow_list(admit):
    assert "because the default namespace is not annotated with" in admit(namespace="default")[0][WARNING]


def test_a_plain_pod_may_not_ask_for_the_workload_resource(admit):
    with refused(422, "spec.containers.resources.requests", f'containers with workload resources "{CORES}"'):
        admit({}, {"limits": {CORES: "1"}})


@pytest.mark.needs("kubectl")
def test_oc_debug_is_told_to_keep_the_annotations(fake_cluster):
    containers = [manifests.container() | {"resources": {"limits": {CORES: "1"}}}]
    pod = manifests.pod("p", {"debug.openshift.io/source-resource": "x"}, containers=containers)
    with pytest.raises(fakecp.ClusterError, match="Warning: You must pass --keep-annotations"):
        fake_cluster.kubectl("create", "-f", "-", stdin=json.dumps(pod))


def test_the_scheduler_counts_management_cores_apart_from_cpu(fake_cluster, admit):
    def managed(name):
        return manifests.pod(name, {TARGET: EFFECT}, containers=[manifests.container(cpu="3", memory="1Mi")])

    fake_cluster.apply(
        [manifests.pod("app", containers=[manifests.container(cpu="3")]), managed("first")], namespace="platform"
    )
    fake_cluster.apply(managed("second"), namespace="platform")
    app, first, second = fake_cluster.request("GET", "/api/v1/namespaces/platform/pods")["items"]
    assert (app["status"]["phase"], first["status"]["phase"]) == ("Running", "Running")
    assert f"1 Insufficient {CORES}" in second["status"]["conditions"][0]["message"]


def test_a_partitioned_cluster_takes_only_nodes_with_the_resource(fake_cluster):
    def add(name, **status):
        fake_cluster.request("POST", "/api/v1/nodes", {"metadata": {"name": name}, "status": status})

    with refused(422, "status.capacity.workload.openshift.io/cores: Required", "status.allocatable.workload"):
        add("plain")
    add("zero", capacity={"any.workload.openshift.io/cores": "0"})
    set_status(fake_cluster, cpuPartitioning="None")
    add("plain")
    set_status(fake_cluster, cpuPartitioning="AllNodes")
    with refused(422, "node does not contain resource information"):
        fake_cluster.request("PATCH", "/api/v1/nodes/plain", {"spec": {"unschedulable": True}}, **MERGE)
    fake_cluster.request("DELETE", f"{INFRASTRUCTURES}/cluster")
    with refused(403, '"cluster" not found'):
        add("late")
