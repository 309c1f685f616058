"""The operand outside the operator: as a process, as a Job, and against the real server."""

import os
import ssl
import subprocess
import sys
import urllib.request

import yaml

import fakecp
from e2e import manifests
from e2e.descheduler import staging
from e2e.descheduler.staging import evict_all, node, nodes, pod, taint
from tools.reference import free_port

COMMAND = [sys.executable, "-m", "fakecp", "descheduler"]


def test_version_prints_the_operands_version():
    printed = subprocess.check_output([*COMMAND, "version"], env=os.environ | {"OPERAND_VERSION": "5.1.0"}, text=True)
    assert printed == "Descheduler version 5.1.0\n"


@staging.still_cluster
def test_with_an_interval_it_follows_the_cluster_through_a_compaction_and_serves_metrics(fake_cluster, tmp_path):
    def wait_for(text):
        assert any(text in line for line in process.stderr)

    fake_cluster.load(nodes())
    port, file = free_port(), tmp_path / "policy.yaml"
    file.write_text(yaml.safe_dump(evict_all()))
    flags = [f"--policy-config-file={file}", "--descheduling-interval=100ms", f"--secure-port={port}"]
    command = ["timeout", "120", *COMMAND, f"--kubeconfig={fake_cluster.kubeconfig}", *flags]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            wait_for("totalEvicted=0")
            fake_cluster.faults.compact()
            fake_cluster.load(pod("late"))
            wait_for('"Evicted pod" pod="default/late"')
            self_signed = ssl._create_unverified_context()
            with urllib.request.urlopen(f"https://127.0.0.1:{port}/metrics", context=self_signed) as page:
                counted = 'namespace="default",node="a",profile="p",result="success",strategy="PodLifeTime"'
                assert f"descheduler_pods_evicted_total{{{counted}}} 1.0" in page.read().decode()
        finally:
            process.terminate()
            process.communicate()
    assert process.returncode == 0


@staging.still_cluster
def test_an_account_that_may_not_list_nodes_fails_the_cycle(fake_cluster, command):
    fake_cluster.load([*nodes(), pod("old")])
    run = command(fake_cluster.kubeconfig_as("default/default"), evict_all())
    assert (run.code, "nodes is forbidden" in run.log) == (1, True)


def test_a_job_runs_one_cycle_with_its_own_account_and_mounted_policy(fake_cluster, operator):
    operator.crowd("worker-0", manifests.deployment("web", 3))
    container = manifests.container() | {
        "command": ["/bin/descheduler"],
        "args": ["--policy-config-file", "/policy-dir/policy.yaml", "--v", "3", "--otel-sample-rate=1"],
        "volumeMounts": [{"name": "policy", "mountPath": "/policy-dir"}],
    }
    spec = {
        "containers": [container],
        "restartPolicy": "Never",
        "volumes": [{"name": "policy", "configMap": {"name": "p"}}],
    }
    job = {"apiVersion": "batch/v1", "kind": "Job", "metadata": {"name": "once"}, "spec": {"template": {"spec": spec}}}
    binding = {"apiVersion": "rbac.authorization.k8s.io/v1", "kind": "ClusterRoleBinding", "metadata": {"name": "once"}}
    binding["roleRef"] = {"apiGroup": "rbac.authorization.k8s.io", "kind": "ClusterRole", "name": "cluster-admin"}
    binding["subjects"] = [{"kind": "ServiceAccount", "namespace": "kube-system", "name": "default"}]
    policy = manifests.config_map("p", **{"policy.yaml": yaml.safe_dump(staging.policy("RemoveDuplicates"))})
    fake_cluster.apply([binding, policy], namespace="kube-system")
    fake_cluster.apply(job, namespace="kube-system")

    (done,) = fake_cluster.list("pods", namespace="kube-system")
    assert (done["status"]["phase"], operator.placement()["worker-0"]) == ("Succeeded", 1)
    log = fake_cluster.request("GET", f"/api/v1/namespaces/kube-system/pods/{done['metadata']['name']}/log")
    assert '"Flag has no effect in fakecp" flag="--otel-sample-rate"' in log


def test_against_the_real_server_it_evicts_obeys_a_budget_and_writes_events(reference_server, command):
    home, pool, web = "descheduling", {"pool": "descheduling"}, {"app": "web"}
    ready = {"conditions": [{"type": "Ready", "status": "True"}]}
    objects = [
        node("descheduling-a", pool, taints=[taint("maintenance")]),
        node("descheduling-b", pool),
        *(pod(f"{home}/web-{n}", "descheduling-a", labels=web, status=ready) for n in range(2)),
        pod(f"{home}/bare", "descheduling-a", owner=None),
        staging.budget("web", web, allowed=1),
    ]
    objects[-1]["metadata"]["namespace"], objects[-1]["status"]["observedGeneration"] = home, 1
    policy = staging.policy(
        "RemovePodsViolatingNodeTaints", {"includedTaints": ["maintenance"]}, nodeSelector=f"pool={home}"
    ) | {"gracePeriodSeconds": 7, "evictionFailureEventNotification": True}

    with fakecp.Cluster.connect(reference_server.kubeconfig) as real:
        real.request("POST", "/api/v1/namespaces", manifests.namespace(home))
        for obj in objects:
            real.apply(obj, namespace=home)
            reference = f"{obj['kind']}/{obj['metadata']['name']}"
            real.patch(reference, {"status": obj["status"]}, namespace=home, subresource="status")
        assert command(real.kubeconfig, policy, "--dry-run").evicted == [f"{home}/web-0", f"{home}/web-1"]
        run = command(real.kubeconfig, policy)
        grace = [each["metadata"].get("deletionGracePeriodSeconds") for each in real.list("pods", namespace=home)]
        events = {each["involvedObject"]["name"]: each["reason"] for each in real.list("events", namespace=home)}
        for name in ("descheduling-a", "descheduling-b"):
            real.delete(f"node/{name}")

    assert (run.evicted, grace) == ([f"{home}/web-0"], [None, 7, None])
    assert "would violate the pod's disruption budget" in run.log
    assert events == {"web-0": "RemovePodsViolatingNodeTaints", "web-1": "EvictionFailed"}


@staging.still_cluster
def test_a_pods_age_is_taken_on_the_servers_clock(fake_cluster, deschedule):
    old_ones = staging.policy("PodLifeTime", {"maxPodLifeTimeSeconds": 3600})
    assert deschedule([*nodes(), pod("young", age=0)], old_ones).evicted == []
    fake_cluster.clock.advance(hours=2)
    assert deschedule([], old_ones).evicted == ["young"]
