"""What holds for any pods."""

from hypothesis import given, settings
from hypothesis import strategies as st

from e2e.kubelet.stage import CRITICAL, GI, MI, Stage, container
from fakecp.api import quantity
from fakecp.controllers.kubelet import eviction, prober, thresholds
from fakecp.controllers.kubelet.behaviours import Behaviours
from fakecp.controllers.kubelet.look import Look
from fakecp.controllers.kubelet.pod_state import PodState
from fakecp.controllers.kubelet.pressure import Level
from fakecp.domain import pods, resource_lists

AMOUNTS = st.sampled_from(["0", "1m", "1", "1500m", "100Mi", "1e3", "1G", "7Ei"])
LISTS = st.dictionaries(st.sampled_from(["cpu", "memory", "ephemeral-storage"]), AMOUNTS)
RESOURCES = st.fixed_dictionaries({}, optional={"requests": LISTS, "limits": LISTS})
USAGES = ("memory-usage", "ephemeral-storage-usage", "log-usage", "inode-usage", "pid-usage", "volume-usage.v")


@st.composite
def any_pod(draw):
    """Valid or not, and running."""

    def containers(prefix, least, policies):
        drawn = draw(st.lists(st.tuples(RESOURCES, st.sampled_from(policies)), min_size=least, max_size=4))
        return [{"name": f"{prefix}{n}", "resources": own} | policy for n, (own, policy) in enumerate(drawn)]

    optional = {"resources": RESOURCES, "overhead": LISTS, "priority": st.integers(-(2**31), 2**31 - 1)}
    spec = draw(st.fixed_dictionaries({}, optional=optional)) | {
        "containers": containers("app", 1, [{}]),
        "initContainers": containers("init", 0, [{}, {"restartPolicy": "Always"}]),
        "volumes": [{"name": "v", "emptyDir": {}}],
    }
    usage = draw(st.dictionaries(st.sampled_from([*USAGES, "memory-usage.app0", "memory-usage.init0"]), AMOUNTS))
    annotations = {f"fakecp.test/{name}": amount for name, amount in usage.items()}
    statuses = [{"name": each["name"], "state": {"running": {}}} for each in spec["containers"]]
    return {
        "kind": "Pod",
        "metadata": {"name": draw(st.sampled_from("ab")), "uid": "1", "annotations": annotations},
        "spec": spec,
        "status": {"phase": "Running", "podIP": "10.128.0.2", "containerStatuses": statuses},
    }


@settings(max_examples=100)
@given(st.lists(any_pod(), min_size=1, max_size=3), st.booleans())
def test_any_pods_can_be_ranked_and_told_why_for_every_signal(drawn, separate):
    states = [PodState(pod, (), Behaviours(journal=None), now=0) for pod in drawn]
    for signal, (resource, _) in thresholds.SIGNALS.items():
        ranking = eviction.ranked(states, signal, separate_imagefs=separate)
        assert sorted(map(id, ranking)) == sorted(map(id, states))
        message, _ = eviction.explain(ranking[0], thresholds.Threshold(signal, "5%"), Level(GI, GI))
        assert message.startswith(f"The node was low on resource: {resource}. ")


@settings(max_examples=60)
@given(any_pod())
def test_a_pod_requests_the_most_that_runs_at_any_moment_of_its_life(pod):
    spec = {group: pod["spec"][group] for group in ("initContainers", "containers")}
    first, pod = spec["initContainers"], {"spec": spec}
    moments = [[*filter(pods.is_sidecar, first[:turn]), each] for turn, each in enumerate(first)]
    moments.append([*filter(pods.is_sidecar, first), *spec["containers"]])
    most = max(sum(pods.declared(each, "requests").get("cpu", 0) for each in running) for running in moments)
    assert pods.effective(pod).get("cpu", 0) == most
    assert resource_lists.of_pod(pod, "requests").get("cpu", quantity.of_units(0)).milli == most


TENANT = st.tuples(st.integers(0, 500), st.integers(0, 3000), st.sampled_from([{}, {}, {"priority": 5}, CRITICAL]))


@settings(max_examples=20)
@given(tenants=st.lists(TENANT, min_size=1, max_size=6), free=st.integers(0, 499), reclaim=st.sampled_from([0, 1000]))
def test_eviction_stops_as_soon_as_the_pressure_is_relieved(fake_cluster, tenants, free, reclaim):
    fake_cluster.reset()
    stage, signal = Stage(fake_cluster), "memory.available"
    stage.add_node(
        {"evictionHard": {signal: "500Mi"}, "evictionMinimumReclaim": {signal: f"{reclaim}Mi"}}, memory="32Gi"
    )
    used = {}
    for number, (request, usage, spec) in enumerate(tenants):
        stage.run(f"p{number}", container(memory=f"{request}Mi"), steer={"memory-usage": f"{usage}Mi"}, **spec)
        used[f"p{number}"] = usage
    stage.steer_node({"memory-usage": str(32 * GI - (free + sum(used.values())) * MI)})
    stage.wait(600)

    victims, evictable = (
        stage.evicted(),
        {name for name, each in zip(used, tenants, strict=True) if each[2] != CRITICAL},
    )
    relieved = free + sum(used[name] for name in victims) >= 500 + reclaim
    assert set(victims) <= evictable if relieved else set(victims) == evictable
    assert free + sum(used[name] for name in victims[:-1]) < 500 + reclaim
    assert (stage.taints() == set()) == relieved


def readiness_by_polling(probe, passes_at, seconds):
    """A prober that never pauses."""
    ready, last, streak = False, None, 0
    for now in range(seconds):
        if now % probe["periodSeconds"] == 0 and now >= probe["initialDelaySeconds"]:
            passed = passes_at(now)
            last, streak = passed, streak + 1 if passed == last else 1
            if streak >= probe["successThreshold" if passed else "failureThreshold"]:
                ready = passed
        yield ready


@settings(max_examples=200)
@given(
    st.fixed_dictionaries(
        {name: st.integers(1, 4) for name in ("periodSeconds", "successThreshold", "failureThreshold")}
        | {"initialDelaySeconds": st.integers(0, 9), "httpGet": st.just({"port": 80})}
    ),
    st.dictionaries(st.integers(0, 40), st.sampled_from(["pass", "500", "refused"]), min_size=1, max_size=8),
    st.sets(st.integers(0, 60)),
)
def test_pausing_a_probe_changes_nothing_and_ends_in_rest(probe, outcomes, extra_looks):
    timeline = ",".join(f"{at}s={outcome}" for at, outcome in sorted(outcomes.items()))
    annotations = {"fakecp.test/readiness-probe": timeline}
    spec = {"containers": [{"name": "app", "readinessProbe": probe}]}
    pod = {"metadata": {"name": "p", "uid": "1", "annotations": annotations}, "spec": spec, "status": {}}
    state = PodState(pod, (), Behaviours(journal=None), now=0)
    app, wake, seen = state.containers["app"], 0, []
    app.start("1", 0)
    for now in range(61):
        if now == wake or now in extra_looks:
            prober.probe(look := Look(state, now, real_delays=True), app, app.run)
            wake = look.wake
        seen.append(app.ready)

    def passes_at(now):
        return outcomes.get(max((at for at in outcomes if at <= now), default=None), "pass") == "pass"

    assert (seen, wake) == (list(readiness_by_polling(probe, passes_at, 61)), None)
