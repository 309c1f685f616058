import kr8s
import lightkube
import pytest
from kubernetes import client, dynamic, watch
from lightkube.resources.apps_v1 import Deployment

from e2e import manifests


def test_the_typed_client_creates_patches_replaces_and_deletes(fake_cluster):
    apps = client.AppsV1Api(fake_cluster.api_client)
    created = apps.create_namespaced_deployment("default", manifests.deployment("web"))
    assert created.spec.strategy.rolling_update.max_surge == "25%"

    sidecar = {"spec": {"template": {"spec": {"containers": [manifests.container("sidecar")]}}}}
    patched = apps.patch_namespaced_deployment("web", "default", sidecar)
    assert [container.name for container in patched.spec.template.spec.containers] == ["sidecar", "app"]
    doubled = [{"op": "replace", "path": "/spec/replicas", "value": 2}]
    assert apps.patch_namespaced_deployment_scale("web", "default", doubled).spec.replicas == 2
    with pytest.raises(client.ApiException, match="the object has been modified") as stale:
        apps.replace_namespaced_deployment("web", "default", created)
    assert stale.value.status == 409

    apps.delete_namespaced_deployment("web", "default")
    assert apps.list_namespaced_deployment("default").items == []


def test_the_typed_client_pages_and_watches(fake_cluster):
    core = client.CoreV1Api(fake_cluster.api_client)
    fake_cluster.apply([manifests.pod(name) for name in "abc"])
    first = core.list_namespaced_pod("default", limit=2)
    rest = core.list_namespaced_pod("default", _continue=first.metadata._continue)
    assert [[pod.metadata.name for pod in page.items] for page in (first, rest)] == [["a", "b"], ["c"]]

    fake_cluster.apply(manifests.config_map("late"))
    event = next(
        watch.Watch().stream(
            core.list_namespaced_config_map, "default", resource_version=rest.metadata.resource_version
        )
    )
    assert (event["type"], event["object"].metadata.name) == ("ADDED", "late")


def test_the_dynamic_client_discovers_and_applies_a_custom_resource(fake_cluster, widget, tmp_path):
    api = dynamic.DynamicClient(fake_cluster.api_client, cache_file=str(tmp_path / "discovery"))
    widgets = api.resources.get(api_version=widget["apiVersion"], kind="Widget")
    assert widgets.server_side_apply(widget, namespace="default", field_manager="one").spec.size == 1
    with pytest.raises(dynamic.exceptions.ConflictError, match=r"\.spec\.size"):
        widgets.server_side_apply(widget | {"spec": {"size": 2}}, namespace="default", field_manager="two")

    assert [each.metadata.name for each in widgets.get().items] == ["a"]
    assert next(widgets.watch(namespace="default"))["object"].spec.size == 1
    widgets.delete("a", "default")
    with pytest.raises(dynamic.exceptions.NotFoundError):
        widgets.get("a", "default")


def test_kr8s_creates_scales_waits_and_deletes(fake_cluster):
    api = kr8s.api(kubeconfig=str(fake_cluster.kubeconfig))
    web = kr8s.objects.Deployment(manifests.deployment("web"), api=api)
    web.create()
    web.scale(2)
    web.wait("jsonpath='{.status.readyReplicas}'=2", timeout=30)
    web.label(tier="front")
    assert [each.name for each in api.get("deploy", label_selector={"tier": "front"})] == ["web"]
    assert [pod.ready() for pod in web.pods()] == [True, True]
    web.delete()
    assert not web.exists()


def test_lightkube_applies_lists_in_chunks_watches_and_deletes(fake_cluster):
    api = lightkube.Client(
        lightkube.KubeConfig.from_file(fake_cluster.kubeconfig), field_manager="light", trust_env=False
    )
    for name in "abc":
        api.apply(Deployment.from_dict(manifests.deployment(name, 0)))
    assert [each.metadata.name for each in api.list(Deployment, chunk_size=2)] == ["a", "b", "c"]

    api.patch(Deployment.Scale, "a", {"spec": {"replicas": 1}})
    assert api.wait(Deployment, "a", for_conditions=["Available"]).spec.replicas == 1
    with pytest.raises(lightkube.ApiError, match="conflict"):
        api.apply(Deployment.from_dict(manifests.deployment("a", 0)))
    api.deletecollection(Deployment)
    assert list(api.list(Deployment)) == []
