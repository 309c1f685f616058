import json
import threading

import pytest
import urllib3
from kubernetes import client, watch

import fakecp
from e2e import manifests


def names(cluster):
    return {each["metadata"]["name"] for each in cluster.list("configmaps")} - {"kube-root-ca.crt"}


def status_of(call, *arguments):
    with pytest.raises(client.ApiException) as raised:
        call(*arguments)
    return raised.value.status, json.loads(raised.value.body)["reason"], raised.value.headers.get("Retry-After")


def test_a_status_is_given_so_many_times_and_stores_nothing(fake_cluster, core):
    fault = fake_cluster.faults.add(verb="create", resource="configmaps", status=500, times=2)
    for _ in range(2):
        assert status_of(core.create_namespaced_config_map, "default", manifests.config_map("a"))[:2] == (
            500,
            "InternalError",
        )
    assert names(fake_cluster) == set()
    core.create_namespaced_config_map("default", manifests.config_map("a"))
    assert (fault.hits, names(fake_cluster)) == (2, {"a"})


@pytest.mark.parametrize(
    ("effect", "answer"),
    [({"status": 409}, (409, "Conflict", None)), ({"status": 429, "retry_after": 7}, (429, "TooManyRequests", "7"))],
)
def test_a_fault_lasts_until_it_is_cleared(fake_cluster, core, effect, answer):
    fake_cluster.apply(manifests.config_map("a"))
    change = ("a", "default", {"data": {"k": "v"}})
    with fake_cluster.faults.add(verb="patch", **effect) as fault:
        assert [status_of(core.patch_namespaced_config_map, *change) for _ in range(3)] == [answer] * 3
    assert core.patch_namespaced_config_map(*change).data == {"k": "v"}
    assert fault.hits == 3


@pytest.mark.parametrize(
    "other",
    [
        {"verb": "update"},
        {"resource": "secrets"},
        {"resource": "pods/status"},
        {"name": "b"},
        {"namespace": "kube-system"},
        {"user": "somebody"},
    ],
    ids=str,
)
def test_a_request_has_to_match_in_everything(fake_cluster, core, other):
    match = {"verb": "create", "resource": "configmaps", "name": "a", "namespace": "default", "user": "admin"}
    missed = fake_cluster.faults.add(**match | other, status=500)
    met = fake_cluster.faults.add(**match, status=409)
    assert status_of(core.create_namespaced_config_map, "default", manifests.config_map("a"))[1] == "AlreadyExists"
    assert (missed.hits, met.hits) == (0, 1)


@pytest.mark.parametrize(("when", "stored"), [("before", set()), ("after", {"a"})])
def test_a_connection_is_dropped_before_or_after_the_commit(fake_cluster, core, when, stored):
    fake_cluster.faults.add(verb="create", drop=when, times=1)
    with pytest.raises(urllib3.exceptions.HTTPError):
        core.create_namespaced_config_map("default", manifests.config_map("a"))
    assert names(fake_cluster) == stored
    assert [request.code for request in fake_cluster.requests.writes()] == [0]


def test_a_delay_outlasts_a_clients_timeout_and_holds_up_nobody_else(fake_cluster, core):
    fake_cluster.faults.add(verb="create", name="slow", delay=600)
    with pytest.raises(urllib3.exceptions.TimeoutError):
        core.create_namespaced_config_map("default", manifests.config_map("slow"), _request_timeout=(5, 0.1))
    core.create_namespaced_config_map("default", manifests.config_map("quick"))
    assert names(fake_cluster) == {"quick"}


def test_a_delayed_write_does_not_land_after_a_reset(fake_cluster, core):
    fault = fake_cluster.faults.add(verb="create", delay=600)
    answers = []
    write = (core.create_namespaced_config_map, "default", manifests.config_map("late"))
    writer = threading.Thread(target=lambda: answers.append(status_of(*write)))
    writer.start()
    fake_cluster.wait_for("namespace/default", lambda _: fault.hits)
    fake_cluster.reset()
    writer.join()
    assert (answers[0][0], names(fake_cluster), fake_cluster.faults.list()) == (409, set(), [])


def test_hosted_controllers_meet_no_fault(fake_cluster):
    fault = fake_cluster.faults.add(status=500)
    fake_cluster.apply(manifests.deployment("web"))
    assert (fake_cluster.get("deploy/web")["status"]["readyReplicas"], fault.hits) == (1, 0)


def test_closed_watches_end_cleanly_and_others_go_on(fake_cluster, core):
    secrets = core.list_namespaced_secret("default", watch=True, _preload_content=False)
    pods = core.list_namespaced_pod("default", watch=True, _preload_content=False)
    assert fake_cluster.faults.close_watches(resource="secrets") == 1
    assert secrets.read() == b""
    fake_cluster.apply(manifests.pod("a"))
    assert json.loads(next(pods.stream()).splitlines()[0])["type"] == "ADDED"
    pods.close()


def test_after_a_compaction_even_the_latest_version_is_gone(fake_cluster, core):
    version = core.list_namespaced_secret("default").metadata.resource_version
    fake_cluster.faults.compact()
    with pytest.raises(client.ApiException) as raised:
        list(watch.Watch().stream(core.list_namespaced_secret, "default", resource_version=version, timeout_seconds=5))
    assert raised.value.status == 410

    version = core.list_namespaced_pod("default").metadata.resource_version
    fake_cluster.apply(manifests.pod("a"))
    assert next(watch.Watch().stream(core.list_namespaced_pod, "default", resource_version=version))["type"] == "ADDED"


@pytest.mark.parametrize(
    ("fault", "complaint"),
    [
        ({"resource": "pod", "status": 500}, "no resource is called 'pod'"),
        ({"resource": "pods/stats", "status": 500}, "no resource is called 'pods/stats'"),
        ({"verb": "post", "status": 500}, "verb: Input should be 'get'"),
        ({"verb": "get"}, "needs a status, a delay or a drop"),
        ({"status": 200}, "between 400 and 599"),
        ({"status": 500, "drop": "after"}, "not both"),
        ({"status": 500, "times": 0}, "at least 1"),
    ],
)
def test_a_fault_that_could_never_be_met_is_refused(fake_cluster, fault, complaint):
    with pytest.raises(fakecp.ClusterError, match=complaint):
        fake_cluster.faults.add(**fault)


@pytest.mark.needs("kubectl")
def test_faults_and_the_log_from_the_command_line(fake_cluster, cli):
    cli("fault", "add", "--verb=create", "--resource=configmaps", "--status=500", "--times=1")
    with pytest.raises(fakecp.ClusterError, match="fault injected"):
        fake_cluster.kubectl("create", "configmap", "a")
    assert json.loads(cli("fault", "list"))["hits"] == 1
    assert cli("requests", "--writes").startswith("500 create configmaps default/a by admin: fault injected")
