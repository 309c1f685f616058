import itertools
import stat

import pytest
from kubernetes import watch

import fakecp
from e2e import manifests


def by_name(objects):
    return {each["metadata"]["name"]: each for each in objects}


def placements(cluster):
    pods = cluster.list("pods", namespace=None)
    return {p["metadata"]["uid"]: (p["spec"]["nodeName"], p["status"]["phase"], p["status"]["podIP"]) for p in pods}


def test_a_watch_follows_a_restore_to_the_saved_state(fake_cluster, core):
    fake_cluster.apply([manifests.config_map(name, v="1") for name in ("changed", "deleted", "replaced")])
    fake_cluster.snapshots.save("before")
    saved = by_name(fake_cluster.list("configmaps"))
    fake_cluster.delete("configmap/deleted")
    fake_cluster.delete("configmap/replaced")
    fake_cluster.apply([manifests.config_map(name, v="2") for name in ("changed", "replaced", "added")])
    version = core.list_namespaced_config_map("default").metadata.resource_version

    fake_cluster.snapshots.restore("before")

    stream = watch.Watch().stream(core.list_namespaced_config_map, "default", resource_version=version)
    seen = [(event["type"], event["object"].metadata.name) for event in itertools.islice(stream, 5)]
    assert seen.index(("DELETED", "replaced")) < seen.index(("ADDED", "replaced"))
    assert sorted(seen) == [
        ("ADDED", "deleted"),
        ("ADDED", "replaced"),
        ("DELETED", "added"),
        ("DELETED", "replaced"),
        ("MODIFIED", "changed"),
    ]
    restored = by_name(fake_cluster.list("configmaps"))
    assert {n: (o["metadata"]["uid"], o["data"]) for n, o in restored.items()} == {
        n: (o["metadata"]["uid"], o["data"]) for n, o in saved.items()
    }


def test_snapshots_outlive_a_reset_and_each_other_and_controllers_go_on(fake_cluster):
    fake_cluster.apply(manifests.deployment("web", 2))
    fake_cluster.snapshots.save("two")
    two = placements(fake_cluster)
    fake_cluster.patch("deployment/web", {"spec": {"replicas": 5}})
    fake_cluster.snapshots.save("five")
    five = placements(fake_cluster)
    fake_cluster.reset()

    for name, expected in (("five", five), ("two", two), ("five", five)):
        fake_cluster.snapshots.restore(name)
        assert placements(fake_cluster) == expected
    fake_cluster.patch("deployment/web", {"spec": {"replicas": 7}})
    assert len({address for _, _, address in placements(fake_cluster).values()}) == 7

    fake_cluster.snapshots.delete("two")
    with pytest.raises(fakecp.ClusterError, match="there is no snapshot 'two'"):
        fake_cluster.snapshots.restore("two")


def test_an_export_starts_another_cluster_like_this_one(fake_cluster, cli, tmp_path):
    fake_cluster.apply(manifests.deployment("web", 4))
    cli("snapshot", "export", tmp_path / "all.yaml")
    assert stat.S_IMODE((tmp_path / "all.yaml").stat().st_mode) == 0o600
    with fakecp.Cluster(arguments=[f"--load={tmp_path / 'all.yaml'}"]) as copy:
        copy.clock.advance(minutes=10)
        assert placements(copy) == placements(fake_cluster)


@pytest.mark.needs("kubectl")
def test_a_dump_of_nodes_and_pods_alone_keeps_its_pods(fake_cluster):
    fake_cluster.apply(manifests.namespace("shop"))
    fake_cluster.apply(manifests.deployment("web", 4), namespace="shop")
    dump, before = fake_cluster.kubectl("get", "nodes,pods", "-A", "-o", "yaml"), placements(fake_cluster)
    fake_cluster.reset()

    assert fake_cluster.load(dump) == ["Namespace shop", "ServiceAccount shop/default"]
    fake_cluster.clock.advance(minutes=10)
    assert placements(fake_cluster) == before


@pytest.mark.parametrize(
    ("bad", "complaint"),
    [
        ({"apiVersion": "x.test/v1", "kind": "Widget", "metadata": {"name": "a"}}, "no CRD for them: Widget"),
        (manifests.pod("a", nodeName="elsewhere"), "pod default/a is on node 'elsewhere'"),
        (manifests.pod("a", containers=7), "Pod 'a'.*containers"),
    ],
)
def test_a_dump_that_cannot_be_loaded_leaves_nothing(fake_cluster, bad, complaint):
    with pytest.raises(fakecp.ClusterError, match=complaint):
        fake_cluster.load([manifests.config_map("good"), bad])
    assert "good" not in by_name(fake_cluster.list("configmaps"))
