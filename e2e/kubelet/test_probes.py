"""Probes, hooks, real delays and termination messages."""

import pytest

from e2e import manifests
from e2e.kubelet.stage import condition, container, container_status, sidecar, state
from fakecp import Cluster, ClusterError

HTTP = {"httpGet": {"path": "/healthz", "port": 8080}}
CHECK = {"exec": {"command": ["check"]}}
FAILING = {"exec": {"check": {"stdout": "no quorum", "exitCode": 1}}}
REAL = {"real-delays": "true"}


def is_ready(stage, name="p"):
    return condition(stage.pod(name), "Ready")[0] == "True"


def restarts(stage, name="app"):
    return container_status(stage.pod("p"), name)["restartCount"]


def test_probes_that_nobody_staged_pass_at_once(node):
    slow = HTTP | {"initialDelaySeconds": 60}
    node.run("p", container() | {"startupProbe": slow, "readinessProbe": slow | {"successThreshold": 3}})
    node.run("other", container() | {"readinessProbe": CHECK}, steer={"exec": {"backup": {"exitCode": 1}}})
    assert is_ready(node)
    assert is_ready(node, "other")


def test_readiness_follows_the_scripted_reply_through_both_thresholds(node):
    node.run("p", container() | {"readinessProbe": CHECK | {"periodSeconds": 5, "successThreshold": 2}})
    node.wait(seconds=1)
    node.steer("p", FAILING)
    node.wait(seconds=13)
    assert is_ready(node)
    node.wait(seconds=1)
    assert not is_ready(node)
    node.wait(seconds=600)
    assert [(e["message"], e["count"]) for e in node.events("p", "Unhealthy")] == [
        ("Readiness probe failed: no quorum", 3)
    ]
    node.wait(seconds=1)
    node.steer("p", {"exec": None})
    node.wait(seconds=8)
    assert not is_ready(node)
    node.wait(seconds=1)
    assert is_ready(node)
    assert restarts(node) == 0


def test_a_pass_between_failures_starts_the_count_again(node):
    node.run("p", container() | {"livenessProbe": HTTP}, steer={"liveness-probe": "500,25s=pass,35s=500"})
    node.wait(seconds=59)
    assert restarts(node) == 0
    node.wait(seconds=1)
    assert restarts(node) == 1
    assert node.told("p", "Killing") == [("Normal", "Container app failed liveness probe, will be restarted")]


@pytest.mark.parametrize(("budget", "survives"), [(8, False), (9, True)])
def test_a_slow_starter_lives_only_within_the_budget_of_its_startup_probe(node, budget, survives):
    probes = {"startupProbe": HTTP | {"failureThreshold": budget}, "livenessProbe": HTTP}
    node.run("p", container() | probes, steer={"started-after": "90s"})
    node.wait(seconds=90)
    assert (is_ready(node), restarts(node)) == (survives, 0 if survives else 1)


def test_a_liveness_probe_kills_a_slow_starter_into_a_crash_loop(node):
    probe = HTTP | {"initialDelaySeconds": 15, "terminationGracePeriodSeconds": 5}
    node.run("p", container() | {"livenessProbe": probe}, steer={"started-after": "2m", "stop-after": "1h"})
    node.wait(seconds=44)
    assert restarts(node) == 0
    node.wait(seconds=46)
    assert state(node.pod("p")) == "CrashLoopBackOff"
    assert container_status(node.pod("p"))["lastState"]["terminated"]["exitCode"] == 137


def test_a_sidecar_that_does_not_start_is_restarted_and_holds_up_the_pod(node):
    side = sidecar() | {"startupProbe": HTTP}
    node.run("p", initContainers=[side], restartPolicy="Never", steer={"startup-probe.side": "503"})
    node.wait(seconds=30)
    assert (restarts(node, "side"), state(node.pod("p"))) == (1, "PodInitializing")
    assert node.told("p", "Killing") == [("Normal", "Init container side failed startup probe")]
    node.steer("p", {"startup-probe.side": None})
    assert is_ready(node)


@pytest.mark.parametrize(
    ("handler", "outcome", "words"),
    [
        (HTTP, "503", "HTTP probe failed with statuscode: 503"),
        (HTTP, "refused", 'Get "http://IP:8080/healthz": dial tcp IP:8080: connect: connection refused'),
        ({"tcpSocket": {"port": 5432}}, "timeout", "dial tcp IP:5432: i/o timeout"),
        ({"grpc": {"port": 9000}}, "fail", 'service unhealthy (responded with "NOT_SERVING")'),
        (CHECK, "timeout", 'command timed out: "check" timed out after 1s'),
    ],
)
def test_each_kind_of_probe_fails_in_its_own_words(node, handler, outcome, words):
    pod = node.run("p", container() | {"readinessProbe": handler}, steer={"readiness-probe": outcome})
    expected = f"Readiness probe failed: {words.replace('IP', pod['status']['podIP'])}"
    assert node.told("p", "Unhealthy") == [("Warning", expected)]


def test_a_probe_of_a_port_name_that_the_container_lacks_counts_neither_way(node):
    named = {"httpGet": {"port": "http"}}
    node.run("p", container() | {"readinessProbe": named, "livenessProbe": named})
    node.run("q", container() | {"readinessProbe": named, "ports": [{"name": "http", "containerPort": 80}]})
    node.wait(seconds=600)
    assert (is_ready(node), restarts(node), is_ready(node, "q")) == (False, 0, True)
    errored = 'probe errored and resulted in unknown state: strconv.Atoi: parsing "http": invalid syntax'
    assert node.told("p", "Unhealthy") == [("Warning", f"{kind} {errored}") for kind in ("Readiness", "Liveness")]


@pytest.mark.parametrize("steer", [{"liveness-probe": "500"}, {"readiness-probe": "bad"}, {"pre-stop": "fail"}])
def test_an_outcome_that_would_stage_nothing_is_refused(node, steer):
    with pytest.raises(ClusterError, match=next(iter(steer))):
        node.run("p", container() | {"readinessProbe": HTTP}, steer=steer)


def test_a_failing_post_start_hook_kills_its_container(node):
    pod = node.run("p", container() | {"lifecycle": {"postStart": CHECK}}, steer=FAILING)
    assert state(pod) == "CrashLoopBackOff"
    assert node.told("p", "FailedPostStartHook") == [("Warning", "PostStartHook failed")]


@pytest.mark.parametrize(("outcome", "events"), [("refused", 1), ("500", 0)])
def test_an_http_hook_fails_only_without_a_response(node, outcome, events):
    node.run("p", container() | {"lifecycle": {"preStop": HTTP}}, steer={"pre-stop": outcome})
    node.cluster.delete("pod/p")
    assert (node.names(), len(node.events("p", "FailedPreStopHook"))) == ([], events)


@pytest.mark.parametrize("hook", [{"sleep": {"seconds": 20}}, {"exec": {"command": ["/bin/sh", "-c", "sleep 20"]}}])
def test_a_pre_stop_sleep_is_kept_only_with_real_delays(node, hook):
    for name, steer in (("quick", {}), ("real", REAL)):
        node.run(name, container() | {"lifecycle": {"preStop": hook}}, steer=steer)
        node.cluster.delete(f"pod/{name}")
    node.wait(seconds=19)
    assert node.names() == ["real"]
    node.wait(seconds=1)
    assert node.names() == []


def test_a_new_image_starts_after_the_old_ones_pre_stop_hook(node):
    hooked = container() | {"lifecycle": {"preStop": {"sleep": {"seconds": 5}}}}
    for image in ("app:1", "app:2"):
        node.run("p", hooked | {"image": image}, restartPolicy="Never", steer=REAL)
    node.wait(seconds=4)
    assert container_status(node.pod("p"))["image"] == "app:1"
    node.wait(seconds=1)
    assert (container_status(node.pod("p"))["image"], state(node.pod("p"))) == ("app:2", "running")


def test_a_post_start_sleep_holds_up_the_containers_after_it(node):
    node.run("p", container() | {"lifecycle": {"postStart": {"sleep": {"seconds": 5}}}}, container("b"), steer=REAL)
    node.wait(seconds=4)
    assert [state(node.pod("p"), name) for name in ("app", "b")] == ["ContainerCreating"] * 2
    node.wait(seconds=1)
    assert is_ready(node)


def test_one_option_keeps_the_delays_of_every_pod():
    probed = container() | {"readinessProbe": HTTP | {"initialDelaySeconds": 30}}
    with Cluster(arguments=["--real-delays"]) as cluster:
        cluster.clock.freeze()
        cluster.apply(manifests.pod("p", {}, containers=[probed]))
        cluster.clock.advance(seconds=29)
        assert condition(cluster.get("pod/p"), "Ready")[0] == "False"
        cluster.clock.advance(seconds=1)
        assert condition(cluster.get("pod/p"), "Ready")[0] == "True"


@pytest.mark.parametrize(
    ("policy", "steer", "message"),
    [
        ("File", {"exit-code": "1"}, None),
        ("FallbackToLogsOnError", {"exit-code": "0"}, None),
        ("FallbackToLogsOnError", {"exit-code": "1"}, "".join(f"{n}\n" for n in range(20, 100))),
        ("FallbackToLogsOnError", {"exit-code": "1", "termination-message": "a" + "b" * 4096}, "b" * 4096),
    ],
    ids=["file", "success", "logs", "long"],
)
def test_a_termination_message_follows_its_policy(node, policy, steer, message):
    steer = steer | {"run-for": "0s", "logs": "".join(f"{n}\n" for n in range(100))}
    pod = node.run("p", container() | {"terminationMessagePolicy": policy}, restartPolicy="Never", steer=steer)
    assert container_status(pod)["state"]["terminated"].get("message") == message
