"""What the real control plane showed in some of the stories, so that ours is held to it without the real binaries."""

import itertools

import pytest

from e2e import manifests
from e2e.controllers.objects import BY_HAND, claim_spec, node, of_kind, steering, template, with_metadata, workload
from e2e.controllers.stories import daemons, deployments, garbage, nodes, policy, services, stateful, volumes, workloads


@pytest.fixture
def play(fake_cluster, default):
    """Plays so many more steps of a story, or all that are left."""
    begun = {}
    fake_cluster.apply(node("a"))

    def play(story, steps=None):
        for seconds in itertools.islice(begun.setdefault(story, story(default)), steps):
            fake_cluster.clock.advance(seconds or 0)

    return play


def owners(obj):
    return [each["name"] for each in obj["metadata"].get("ownerReferences", ())]


def condition(pod, name):
    return next(each for each in pod["status"]["conditions"] if each["type"] == name)


def addresses(default, service):
    own = [each for each in default.list("EndpointSlice") if each["metadata"]["name"].startswith(f"{service}-")]
    return sorted([endpoint["addresses"][0] for endpoint in each["endpoints"] or ()] for each in own)


def test_an_annotation_rolls_a_deployment_back(play, default):
    play(deployments.annotation_rolls_a_deployment_back)
    rolled_back = default.get("Deployment", "web")
    assert rolled_back["metadata"]["annotations"] == {"deployment.kubernetes.io/revision": "3", "first": "yes"}
    assert [pod["spec"]["containers"][0]["image"] for pod in default.list("Pod")] == ["app:1"]
    assert len(default.messages("DeploymentRollbackRevisionNotFound")) == 2
    assert len(default.messages("DeploymentRollbackTemplateUnchanged")) == 1


def test_an_adopter_comes_first_among_the_owners(play, default):
    play(deployments.adoption_keeps_other_owners, 2)
    assert owners(default.get("Pod", "shared")) == ["web", "other"]


def test_a_finished_pod_keeps_the_owners_that_it_has(play, default):
    play(deployments.replica_set_neither_adopts_nor_releases_a_finished_pod)
    by_phase = {pod["status"]["phase"]: owners(pod) for pod in default.list("Pod")}
    assert by_phase == {"Succeeded": [], "Failed": ["web"], "Pending": ["web"]}


def test_a_stateful_set_that_is_being_deleted_still_counts_its_pods(play, default):
    play(garbage.workloads_that_a_finalizer_holds_only_report)
    status = default.get("StatefulSet", "statefulset")["status"]
    assert (status["observedGeneration"], status["replicas"]) == (2, 0)


def test_a_stateful_set_waits_for_a_deleted_claim_and_says_so(play, default):
    play(stateful.stateful_set_waits_for_a_claim_that_is_being_deleted)
    (message,) = default.messages("FailedCreate")
    assert message == "create Pod db-0 in StatefulSet db failed error: pvc data-db-0 is being deleted"
    assert default.names("Pod") == ["db-0"]


def test_a_refused_claim_is_also_reported_as_a_failure_of_its_pod(play, default):
    play(stateful.stateful_set_says_that_its_claim_is_refused)
    assert {message.split()[1] for message in default.messages("FailedCreate")} == {"Claim", "Pod"}


def test_a_claim_with_another_controller_gets_a_warning(play, default):
    play(stateful.stateful_set_leaves_a_claim_to_its_other_controller)
    assert [message.split()[1] for message in default.messages("ConflictingController")] == ["data-db-0"]


def test_the_claims_of_pending_pods_change_owners_without_an_event(play, default):
    play(stateful.claims_change_owners_with_the_retention_policy, 2)
    assert owners(default.get("PersistentVolumeClaim", "data-db-0")) == ["db"]
    assert default.messages("SuccessfulUpdate") == []


def test_scaling_down_does_not_complete_an_update(play, default):
    play(stateful.scaling_down_does_not_complete_an_update)
    status = default.get("StatefulSet", "db")["status"]
    assert status["currentRevision"] != status["updateRevision"]


def test_a_revision_in_use_counts_towards_a_daemon_sets_limit(play, default):
    play(daemons.revision_in_use_counts_towards_a_daemon_sets_limit)
    assert sorted(each["revision"] for each in default.list("ControllerRevision")) == [1, 3]


def test_a_surging_daemon_set_reports_on_the_older_pods_even_within_one_second(default):
    surge = {"rollingUpdate": {"maxSurge": "100%", "maxUnavailable": 0}}
    default.create(workload("DaemonSet", "agent", updateStrategy=surge))
    default.patch("DaemonSet", "agent", {"spec": {"template": template("agent", steering(ready_after="24h"))}})
    status = default.get("DaemonSet", "agent")["status"]
    assert (status["numberReady"], "updatedNumberScheduled" in status) == (3, False)


def test_a_stateful_set_does_not_notice_a_deleted_revision_until_it_changes(play, default):
    play(workloads.deleted_revisions_are_made_again, 2)
    assert len(default.names("ControllerRevision")) == 1
    play(workloads.deleted_revisions_are_made_again)
    assert len(default.names("ControllerRevision")) == 2


def test_a_daemon_set_does_not_wait_for_an_ended_pod_to_go(play, default):
    play(daemons.daemon_set_replaces_an_ended_pod_that_a_finalizer_holds)
    assert sorted(pod["status"]["phase"] for pod in default.list("Pod")) == ["Pending", "Succeeded"]


@pytest.mark.parametrize(
    ("story", "revisions"),
    [
        (daemons.daemon_set_keeps_the_later_of_two_equal_revisions, 1),
        (daemons.relabelled_revisions_still_serve, 2),
        (daemons.daemon_set_adopts_a_pod_of_its_generation, 1),
    ],
)
def test_no_pod_is_replaced_while_the_template_stays(play, default, story, revisions):
    play(story)
    assert default.messages("SuccessfulDelete") == []
    assert len(default.names("ControllerRevision")) == revisions


def test_a_daemon_pod_on_a_newly_tainted_node_stays_until_the_next_rollout(play, default):
    play(daemons.daemon_set_leaves_a_tainted_node_by_the_effect, 3)
    assert [each["status"]["desiredNumberScheduled"] for each in default.list("DaemonSet")] == [1, 1]
    play(daemons.daemon_set_leaves_a_tainted_node_by_the_effect, 1)
    assert default.names("Pod") == []


def test_a_disruption_is_called_off_after_two_minutes(fake_cluster, play, default):
    play(policy.disruption_that_never_came_is_called_off)
    default.create(manifests.pod("recent", **BY_HAND))
    now = fake_cluster.clock.now().strftime("%Y-%m-%dT%H:%M:%SZ")
    default.report("recent", conditions=[{"type": "DisruptionTarget", "status": "True", "lastTransitionTime": now}])
    for seconds, expected in ((119, ["running"]), (1, ["recent", "running"])):
        fake_cluster.clock.advance(seconds)
        lifted = [pod for pod in default.list("Pod") if condition(pod, "DisruptionTarget")["status"] == "False"]
        assert [pod["metadata"]["name"] for pod in lifted] == expected


def test_the_collector_of_a_stranded_pod_names_the_generation_that_it_saw(play, default):
    play(nodes.pods_that_no_kubelet_will_finish_are_failed)
    assert condition(default.get("Pod", "stranded"), "DisruptionTarget")["observedGeneration"] == 1


def test_pods_stay_ready_when_their_kubelet_says_that_it_is_not(play, default):
    play(nodes.pods_stay_ready_when_their_kubelet_says_that_it_is_not)
    assert default.conditions("Node", "default")["Ready"][0] == "False"
    assert default.conditions("Pod", "web")["Ready"][0] == "True"


def test_a_pod_of_higher_priority_takes_over_a_nomination(play, default):
    play(nodes.nomination_passes_to_a_pod_of_higher_priority, 4)
    assert [pod["metadata"]["name"] for pod in default.list("Pod") if "nominatedNodeName" in pod["status"]] == ["vital"]
    assert len(default.messages("Preempted")) == 1


def test_a_mirror_merges_subsets_copies_annotations_and_skips_a_lock(play, default):
    story = services.mirror_merges_subsets_and_follows_annotations
    play(story, 2)
    (merged,) = default.list("EndpointSlice")[1:]
    assert (len(merged["ports"]), merged["metadata"]["annotations"]) == (2, {"team": "a"})
    play(story, 2)
    assert addresses(default, "outside") == [["192.0.2.1", "192.0.2.2", "192.0.2.3"], ["192.0.2.2"]]
    play(story)
    assert addresses(default, "outside") == []


def test_a_slice_takes_the_ipv4_address_of_a_pod_once_its_node_exists(play, default):
    play(services.endpoints_take_the_address_of_their_family)
    assert (addresses(default, "eager"), addresses(default, "web")) == ([["192.0.2.1", "192.0.2.3"]], [[]])
    (message,) = default.messages("FailedToUpdateEndpointSlices")
    assert message.endswith("skipping Pod four for Service default/web: Node default Not Found")
    default.create(with_metadata(node("default"), annotations={"fakecp.test/kubelet": "off"}))
    assert addresses(default, "web") == [["192.0.2.3"]]


def test_the_slice_of_a_service_that_is_being_deleted_stays_current(play, default):
    play(services.service_that_a_finalizer_holds_keeps_its_endpoints)
    assert addresses(default, "web") == [[default.get("Pod", "web")["status"]["podIP"]]]


def test_a_slice_keeps_the_annotations_of_others(play, default):
    play(services.edited_slice_is_put_right)
    assert default.list("EndpointSlice")[-1]["metadata"]["annotations"]["a"] == "b"


def test_the_automatic_topology_mode_is_refused_by_name(play, default):
    play(services.hints_follow_the_traffic_distribution)
    default.patch("Service", "web", {"metadata": {"annotations": {"service.kubernetes.io/topology-mode": "Auto"}}})
    assert not any("hints" in endpoint for endpoint in default.list("EndpointSlice")[-1]["endpoints"])
    assert "does not implement" in default.messages("TopologyAwareHintsDisabled")[0]


def test_a_released_volume_is_deleted_only_by_what_can_delete_it(play, default):
    play(volumes.volumes_that_nothing_can_delete_say_so)
    spec = {"capacity": {"storage": "1Gi"}, "accessModes": ["ReadWriteOnce"], "hostPath": {"path": "/tmp/data"}}
    default.create(of_kind("PersistentVolume", "scratch", spec=spec | {"persistentVolumeReclaimPolicy": "Delete"}))
    default.create(of_kind("PersistentVolumeClaim", "scratch", spec=claim_spec("")))
    default.delete("PersistentVolumeClaim", "scratch")
    on_host, on_nfs, of_driver = (each["status"] for each in default.own("PersistentVolume"))
    assert on_host["message"].startswith("host_path deleter only supports /tmp/.+")
    assert (on_nfs["phase"], of_driver["phase"]) == ("Failed", "Released")
