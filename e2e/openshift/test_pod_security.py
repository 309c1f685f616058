"""Security context constraints and CSI inline volumes."""

import pytest

from e2e import manifests
from e2e.users import refused
from fakecp.admission.openshift.scc import ordering
from fakecp.openshift.seeds import sccs

pytestmark = pytest.mark.fake_cluster(preset="openshift")
PODS, NAMESPACE = "/api/v1/namespaces/shop/pods", "/api/v1/namespaces/shop"
MERGE = {"content_type": "application/merge-patch+json"}
SCC, SUBJECT = "openshift.io/scc", "security.openshift.io/validated-scc-subject-type"
RANGES = {"openshift.io/sa.scc.uid-range": "5000/100", "openshift.io/sa.scc.mcs": "s0:c26,c5"}


@pytest.fixture
def dev(fake_cluster, log_in, grant):
    fake_cluster.apply(manifests.namespace("shop", RANGES))
    grant("dev", "", ["pods"], ["create", "patch"])
    return log_in("dev")


def pod(annotations=None, container=None, **spec):
    return manifests.pod("p", annotations, containers=[manifests.container() | (container or {})], **spec)


def securing(**context):
    return {"securityContext": context}


def test_each_namespace_gets_ranges_of_its_own(fake_cluster):
    fake_cluster.apply([manifests.namespace("a"), manifests.namespace("b")])
    everyone = [item["metadata"]["annotations"] for item in fake_cluster.request("GET", "/api/v1/namespaces")["items"]]
    for key in RANGES:
        assert len({annotations[key] for annotations in everyone}) == len(everyone)
    assert min(annotations["openshift.io/sa.scc.uid-range"] for annotations in everyone) == "1000000000/10000"


def test_a_plain_pod_runs_restricted_with_its_defaults(dev):
    made = dev.request("POST", PODS, pod())
    seccomp = {"seccomp.security.alpha.kubernetes.io/pod": "runtime/default"}
    assert made["metadata"]["annotations"] == {SCC: "restricted-v2", SUBJECT: "user"} | seccomp
    assert made["spec"]["securityContext"] == {
        "fsGroup": 5000,
        "seLinuxOptions": {"level": "s0:c26,c5"},
        "seccompProfile": {"type": "RuntimeDefault"},
    }
    assert made["spec"]["containers"][0]["securityContext"] == {
        "allowPrivilegeEscalation": False,
        "capabilities": {"drop": ["ALL"]},
        "runAsNonRoot": True,
        "runAsUser": 5000,
    }
    relabelled = dev.request("PATCH", f"{PODS}/p", {"metadata": {"labels": {"a": "b"}}}, MERGE["content_type"])
    assert relabelled["metadata"]["annotations"][SCC] == "restricted-v2"


def test_image_volumes_and_user_namespaces_are_for_everybody(dev):
    def scc_of(**spec):
        return dev.request("POST", f"{PODS}?dryRun=All", pod(**spec))["metadata"]["annotations"][SCC]

    assert scc_of(volumes=[{"name": "v", "image": {"reference": "data"}}]) == "restricted-v2"
    assert scc_of(hostUsers=False, **securing(runAsUser=1000)) == "restricted-v3"


def test_a_pod_that_may_be_root_does_not_pass_nonroot(fake_cluster, dev):
    with refused(403, "provider nonroot-v2: .containers[0].runAsNonRoot: Invalid value: false: must be true"):
        required = {"openshift.io/required-scc": "nonroot-v2"}
        fake_cluster.request("POST", PODS, pod(required, securing(runAsUser=7, runAsNonRoot=False)))


def test_an_admins_pod_gets_anyuid_unless_it_requires_another(fake_cluster, dev):
    def admitted(each):
        return fake_cluster.request("POST", f"{PODS}?dryRun=All", each)["metadata"]["annotations"]

    assert admitted(pod()) == {SCC: "anyuid", SUBJECT: "user"}
    assert admitted(pod(container=securing(privileged=True)))[SCC] == "privileged"
    assert admitted(pod({"openshift.io/required-scc": "nonroot-v2"}))[SCC] == "nonroot-v2"
    with refused(403, 'failed to retrieve the required SCC "absent"'):
        admitted(pod({"openshift.io/required-scc": "absent"}))
    fake_cluster.request("POST", PODS, pod())
    with refused(403, "invalid change of required security context constraint annotation"):
        change = {"metadata": {"annotations": {"openshift.io/required-scc": "anyuid"}}}
        fake_cluster.request("PATCH", f"{PODS}/p", change, **MERGE)


@pytest.mark.parametrize(
    ("each", "text"),
    [
        (
            pod(container=securing(runAsUser=0)),
            ".containers[0].runAsUser: Invalid value: 0: must be in the ranges: [5000, 5099]",
        ),
        (
            pod(**securing(fsGroup=5001)),
            ".spec.securityContext.fsGroup: Invalid value: [5001]: 5001 is not an allowed group",
        ),
        (pod(**securing(seLinuxOptions={"level": "s0"})), "must be s0:c26,c5"),
        (pod(container=securing(privileged=True)), "Privileged containers are not allowed"),
        (pod(container=securing(capabilities={"add": ["NET_ADMIN"]})), "capability may not be added"),
        (pod(container=securing(allowPrivilegeEscalation=True)), "Allowing privilege escalation for containers is not"),
        (
            pod(hostNetwork=True),
            ".containers[0].hostNetwork: Invalid value: true: Host network is not allowed to be used",
        ),
        (pod(hostPID=True), "Host PID is not allowed to be used"),
        (pod(hostIPC=True), "Host IPC is not allowed to be used"),
        (pod(container={"ports": [{"containerPort": 80, "hostPort": 80}]}), "Host ports are not allowed to be used"),
        (pod(volumes=[{"name": "v", "hostPath": {"path": "/"}}]), "hostPath volumes are not allowed to be used"),
        (pod(**securing(seccompProfile={"type": "Unconfined"})), "unconfined is not an allowed seccomp profile"),
        (pod(**securing(sysctls=[{"name": "net.core.somaxconn", "value": "1"}])), 'unsafe sysctl "net.core.somaxconn"'),
    ],
)
def test_a_pod_that_no_usable_scc_allows_is_forbidden(dev, each, text):
    first = 'constraint: [provider "anyuid": Forbidden: not usable by user or serviceaccount, '
    with refused(403, f"unable to validate against any security context {first}", text):
        dev.request("POST", PODS, each)


def test_a_deployments_pods_run_once_their_account_may_use_an_scc(fake_cluster, dev):
    fake_cluster.apply(manifests.deployment("root", securityContext={"runAsUser": 0}), namespace="shop")
    assert fake_cluster.request("GET", PODS)["items"] == []
    anyuid = "/apis/security.openshift.io/v1/securitycontextconstraints/anyuid"
    fake_cluster.request("PATCH", anyuid, {"users": ["system:serviceaccount:shop:default"]}, **MERGE)
    fake_cluster.clock.advance(seconds=60)
    assert [item["metadata"]["annotations"][SCC] for item in fake_cluster.request("GET", PODS)["items"]] == ["anyuid"]


@pytest.mark.parametrize(
    "labels", [{"security.openshift.io/disable-securitycontextconstraints": "true"}, {"openshift.io/run-level": "1"}]
)
def test_a_label_switches_a_namespace_off(fake_cluster, dev, labels):
    fake_cluster.request("PATCH", NAMESPACE, {"metadata": {"labels": labels}}, **MERGE)
    assert "annotations" not in dev.request("POST", PODS, pod(hostPID=True))["metadata"]


def test_windows_pods_and_the_default_namespace_are_left_alone(dev):
    assert "annotations" not in dev.request("POST", PODS, pod(os={"name": "windows"}))["metadata"]
    assert "annotations" not in dev.request("POST", "/api/v1/namespaces/default/pods", pod(hostPID=True))["metadata"]


def test_a_namespace_without_its_annotations_takes_no_pod(fake_cluster, dev):
    fake_cluster.request("PATCH", NAMESPACE, {"metadata": {"annotations": {"openshift.io/sa.scc.mcs": None}}}, **MERGE)
    with refused(403, 'error fetching namespace "shop": unable to find annotation openshift.io/sa.scc.mcs'):
        dev.request("POST", PODS, pod())


def test_stock_sccs_are_tried_by_priority_and_then_from_strict_to_loose():
    assert [scc["metadata"]["name"] for scc in sorted(sccs.objects(), key=ordering.rank)] == [
        *("anyuid", "restricted-v2", "restricted-v3", "restricted", "nested-container", "nonroot-v2", "nonroot"),
        *("hostmount-anyuid", "hostmount-anyuid-v2", "hostnetwork-v2", "hostnetwork", "hostaccess", "privileged"),
    ]


def driver(level):
    metadata = {"name": "d", "labels": {"security.openshift.io/csi-ephemeral-volume-profile": level}}
    return {"apiVersion": "storage.k8s.io/v1", "kind": "CSIDriver", "metadata": metadata, "spec": {}}


def test_an_inline_volume_needs_a_namespace_as_loose_as_its_driver(fake_cluster):
    def label(**levels):
        labels = {f"pod-security.kubernetes.io/{mode}": level for mode, level in levels.items()}
        fake_cluster.request("PATCH", NAMESPACE, {"metadata": {"labels": labels}}, **MERGE)

    def create(name):
        volumes = [{"name": "v", "csi": {"driver": "d"}}]
        return fake_cluster.apply(manifests.deployment(name, 0, volumes=volumes), namespace="shop")

    fake_cluster.apply(manifests.namespace("shop"))
    text = "a uses an inline volume provided by CSIDriver d and namespace shop has a pod security enforce level"
    with refused(403, f"{text} that is lower than privileged"):
        create("a")
    fake_cluster.apply(driver("bogus"))
    with refused(403, "invalid label security.openshift.io/csi-ephemeral-volume-profile for CSIDriver d"):
        create("a")
    fake_cluster.apply(driver("baseline"))
    with refused(403, f"{text} that is lower than baseline"):
        create("a")
    label(enforce="baseline")
    assert create("a")


def scc(**members):
    head = {"apiVersion": "security.openshift.io/v1", "kind": "SecurityContextConstraints", "metadata": {"name": "own"}}
    switches = ("HostDirVolumePlugin", "HostIPC", "HostNetwork", "HostPID", "HostPorts", "PrivilegedContainer")
    closed = {f"allow{name}": False for name in switches} | {"readOnlyRootFilesystem": False}
    strategies = {"runAsUser": {"type": "MustRunAsRange"}, "seLinuxContext": {"type": "MustRunAs"}}
    return head | closed | strategies | {"users": ["dev"], "priority": 20} | members


@pytest.mark.parametrize(
    ("members", "text"),
    [
        ({"runAsUser": {"type": "MustRunAsNonroot"}}, 'runAsUser.type: Invalid value: "MustRunAsNonroot"'),
        ({"fsGroup": {"type": "Any"}}, 'fsGroup.type: Unsupported value: "Any"'),
        ({"priority": -1}, "priority cannot be negative"),
        ({"volumes": ["none", "nfs"]}, "no other values are allowed"),
        ({"allowedCapabilities": ["KILL"], "requiredDropCapabilities": ["KILL"]}, "capability is listed in"),
        ({"allowedUnsafeSysctls": ["net.a"], "forbiddenSysctls": ["net.*"]}, "sysctl overlaps with net.*"),
    ],
)
def test_a_wrong_scc_is_invalid(fake_cluster, members, text):
    with refused(422, text):
        fake_cluster.apply(scc(**members))


def test_an_scc_without_volumes_allows_none(fake_cluster, dev):
    (stored,) = fake_cluster.apply(scc(volumes=[]))
    assert (stored["volumes"], stored["fsGroup"]) == (["none"], {"type": "RunAsAny"})
    with refused(403, "nfs volumes are not allowed to be used"):
        dev.request("POST", PODS, pod(volumes=[{"name": "v", "nfs": {"server": "a", "path": "/"}}]))
