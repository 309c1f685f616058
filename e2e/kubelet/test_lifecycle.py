"""From a pod's first status to its last."""

import pytest

import fakecp
from e2e import manifests
from e2e.kubelet.stage import NODE, STATIC, Stage, condition, container, container_status, guaranteed, sidecar, state

FIVE = ["PodReadyToStartContainers", "Initialized", "Ready", "ContainersReady", "PodScheduled"]


def phase(pod):
    return pod["status"]["phase"]


def test_a_running_pod_has_the_whole_status(node):
    pod = node.run("web", container("zebra"), container(cpu="100m"))
    status, app = pod["status"], container_status(pod)
    address = node.node()["status"]["addresses"][0]["address"]

    assert [(c["type"], c["status"], c["observedGeneration"]) for c in status["conditions"]] == [
        (kind, "True", 1) for kind in FIVE
    ]
    assert (status["phase"], status["observedGeneration"], status["hostIPs"]) == ("Running", 1, [{"ip": address}])
    assert status["podIPs"] == [{"ip": status["podIP"]}] != node.run("other")["status"]["podIPs"]
    assert node.run("host", hostNetwork=True)["status"]["podIP"] == status["hostIP"] == address
    assert [each["name"] for each in status["containerStatuses"]] == ["app", "zebra"]
    assert app["state"] == {"running": {"startedAt": status["startTime"]}}
    assert (app["ready"], app["started"], app["restartCount"], app["lastState"]) == (True, True, 0, {})
    assert (app["resources"], app["allocatedResources"]) == ({"requests": {"cpu": "100m"}}, {"cpu": "100m"})
    assert (app["image"], app["imageID"][:11], app["containerID"][:9]) == ("app:1", "app@sha256:", "fakecp://")
    assert [event["reason"] for event in node.events("other")] == ["Pulled", "Created", "Started"]


@pytest.mark.parametrize(
    ("policy", "code", "expected", "restarts"),
    [
        ("Always", 0, "Running", 1),
        ("Always", 1, "Running", 1),
        ("OnFailure", 0, "Succeeded", 0),
        ("OnFailure", 1, "Running", 1),
        ("Never", 0, "Succeeded", 0),
        ("Never", 1, "Failed", 0),
    ],
)
def test_the_restart_policy_and_the_exit_code_decide_the_phase(node, policy, code, expected, restarts):
    node.run("job", restartPolicy=policy, steer={"run-for": "90s", "exit-code": str(code)})
    node.wait(90)
    pod = node.pod("job")
    assert (phase(pod), container_status(pod)["restartCount"]) == (expected, restarts)
    ended = container_status(pod)["lastState" if restarts else "state"]["terminated"]
    assert (ended["exitCode"], ended["reason"]) == (code, "Error" if code else "Completed")
    assert ended["startedAt"] == pod["status"]["startTime"] < ended["finishedAt"]


@pytest.mark.parametrize(
    ("code", "initialized", "reason"), [("0", ("True", "PodCompleted"), "PodCompleted"), ("3", ("True",), "PodFailed")]
)
def test_a_pod_ends_with_its_last_container(node, code, initialized, reason):
    steer = {"run-for.a": "1s", "run-for.b": "2s", "exit-code.a": code, "termination-message.a": "bye"}
    node.run("job", container("a"), container("b"), restartPolicy="Never", steer=steer)
    node.wait(1)
    assert phase(node.pod("job")) == "Running"
    node.wait(1)
    pod = node.pod("job")
    unready = ("False", reason)
    assert [condition(pod, kind) for kind in FIVE] == [("False",), initialized, unready, unready, ("True",)]
    assert container_status(pod, "a")["state"]["terminated"]["message"] == "bye"


def test_init_containers_run_in_turn_and_a_sidecar_lets_the_next_begin_once_started(node):
    steer = {"run-for.z": "10s", "started-after.side": "10s", "run-for.a": "10s"}
    pod = node.run("web", initContainers=[container("z"), sidecar(), container("a")], steer=steer)
    assert [each["name"] for each in pod["status"]["initContainerStatuses"]] == ["z", "side", "a"]
    waiting, done = "PodInitializing", (0, "Completed")
    for states, incomplete in (
        (["running", waiting, waiting, waiting], "[z side a]"),
        ([done, "running", waiting, waiting], "[side a]"),
        ([done, "running", "running", waiting], "[a]"),
    ):
        pod, message = node.pod("web"), f"containers with incomplete status: {incomplete}"
        assert (phase(pod), [state(pod, name) for name in ("z", "side", "a", "app")]) == ("Pending", states)
        assert condition(pod, "Initialized") == ("False", "ContainersNotInitialized", message)
        node.wait(10)
    pod = node.pod("web")
    assert (phase(pod), condition(pod, "Ready"), container_status(pod, "z")["ready"]) == ("Running", ("True",), True)


def test_a_failed_init_container_fails_the_pod_or_is_tried_again(node):
    failing = {"initContainers": [container("init")], "steer": {"exit-code.init": "1,1,0"}}
    never = node.run("never", restartPolicy="Never", **failing)
    assert (phase(never), state(never, "init"), state(never)) == ("Failed", (1, "Error"), "PodInitializing")
    always = node.run("always", **failing)
    assert (phase(always), state(always, "init")) == ("Pending", "CrashLoopBackOff")
    node.wait(10)
    assert phase(node.pod("always")) == "Running"


def test_a_sidecar_always_restarts_and_is_stopped_when_the_work_is_done(node):
    steer = {"run-for": "60s", "run-for.side": "40s", "exit-code.side": "9"}
    node.run("job", initContainers=[sidecar()], restartPolicy="Never", steer=steer)
    node.wait(60)
    pod = node.pod("job")
    assert (phase(pod), container_status(pod, "side")["restartCount"]) == ("Succeeded", 1)
    assert node.told("job", "Killing") == [("Normal", "Stopping container side")]


def test_readiness_comes_after_its_delay_and_goes_on_request(node):
    pod = node.run("web", container("a"), container("b"), steer={"ready-after": "30s"})
    unready = ("False", "ContainersNotReady", "containers with unready status: [a b]")
    assert (phase(pod), condition(pod, "Ready"), condition(pod, "ContainersReady")) == ("Running", unready, unready)
    node.wait(30)
    assert condition(node.pod("web"), "Ready") == ("True",)
    assert condition(node.steer("web", {"ready.b": "false"}), "Ready")[2] == "containers with unready status: [b]"


def test_readiness_gates_hold_ready_back_and_their_conditions_come_first(node):
    def report(**statuses):
        conditions = [{"type": kind, "status": status} for kind, status in statuses.items()]
        path, strategic = "/api/v1/namespaces/default/pods/web/status", "application/strategic-merge-patch+json"
        node.cluster.request("PATCH", path, {"status": {"conditions": conditions}}, content_type=strategic)
        node.cluster.settle()
        return node.pod("web")

    node.run("web", readinessGates=[{"conditionType": "a"}, {"conditionType": "b"}])
    pod = report(b="False")
    assert condition(pod, "ContainersReady") == ("True",)
    assert condition(pod, "Ready") == (
        "False",
        "ReadinessGatesNotReady",
        'corresponding condition of pod readiness gate "a" does not exist., '
        'the status of pod readiness gate "b" is not "True", but False',
    )
    pod = report(a="True", b="True")
    assert ([c["type"] for c in pod["status"]["conditions"]][2:], condition(pod, "Ready")) == (FIVE, ("True",))


def test_an_active_deadline_fails_the_pod(node):
    node.run("web", activeDeadlineSeconds=60)
    node.wait(59)
    assert phase(node.pod("web")) == "Running"
    node.wait(1)
    status, message = node.pod("web")["status"], "Pod was active on the node longer than the specified deadline"
    assert (status["phase"], status["reason"], status["message"]) == ("Failed", "DeadlineExceeded", message)


def test_a_new_image_restarts_the_container(node):
    node.run("web", restartPolicy="Never")
    node.cluster.request(
        "PATCH",
        "/api/v1/namespaces/default/pods/web",
        [{"op": "replace", "path": "/spec/containers/0/image", "value": "app:2"}],
        content_type="application/json-patch+json",
    )
    node.cluster.settle()
    pod = node.pod("web")
    assert (container_status(pod)["image"], container_status(pod)["restartCount"]) == ("app:2", 1)
    assert pod["status"]["observedGeneration"] == 2


def test_an_ephemeral_container_runs_and_requests_nothing(node):
    node.run("web")
    debugger = {"spec": {"ephemeralContainers": [{"name": "debug", "image": "tools:1"}]}}
    node.cluster.patch("pod/web", debugger, subresource="ephemeralcontainers")
    assert state(node.pod("web"), "debug") == "running"
    pod = node.steer("web", {"exit-now.debug": "1"})
    assert (state(pod, "debug"), condition(pod, "Ready")) == ((1, "Error"), ("True",))


def test_a_reset_gives_the_room_of_its_pods_back(node):
    node.cluster.apply(manifests.pod("before", nodeName="worker-0", containers=[container(cpu="4")]))
    node.cluster.reset()
    assert phase(node.run("after", container(cpu="4"), nodeName="worker-0")) == "Running"
    assert NODE not in [each["metadata"]["name"] for each in node.cluster.list("nodes")]


def test_a_restarted_server_takes_its_pods_up_where_they_were(tmp_path):
    with fakecp.Cluster(preset="kubernetes", nodes=0, data=tmp_path / "data") as cluster:
        stage = Stage(cluster)
        stage.add_node(STATIC)
        steady = stage.run("steady", guaranteed("2"), initContainers=[guaranteed("1", "init")])
        cpus = stage.runtime("steady")
        stage.run("crashing", steer={"run-for": "0s", "exit-code": "1"})
        stage.wait(310)
    with fakecp.Cluster(preset="kubernetes", nodes=0, data=tmp_path / "data") as cluster:
        stage = Stage(cluster)
        assert (stage.pod("steady"), stage.runtime("steady")) == (steady, cpus)
        assert (state(stage.pod("crashing")), container_status(stage.pod("crashing"))["restartCount"]) == (
            "CrashLoopBackOff",
            6,
        )
        stage.wait(300)
        assert container_status(stage.pod("crashing"))["restartCount"] == 7
        assert stage.run("new")["status"]["podIP"] != steady["status"]["podIP"]
