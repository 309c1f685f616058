"""Webhooks behind a Service, and what fakecp tells about them."""

import pytest

import fakecp
from e2e.webhooks.hook_server import add, deny, patch
from e2e.webhooks.stage import ADMISSION, POD, PODS, rule

SERVICES = "/api/v1/namespaces/$ns/services"


def behind(api, hooks, namespace, name, port=443):
    service = {"namespace": namespace, "name": name, "path": "/check", "port": port}
    api.install("Validating", api.hook("check", deny, clientConfig={"service": service, "caBundle": hooks.bundle}))
    return api.create_map()["body"]["message"]


def test_a_service_is_mapped_to_a_local_port(ours, hooks):
    assert behind(ours, hooks, "default", "hooks").endswith("denied the request: no")


def test_a_missing_service_is_named(api, hooks):
    url = f"https://gone.{api.namespace}.svc:443/check?timeout=10s"
    assert behind(api, hooks, "$ns", "gone").endswith(f'Post "{url}": service "gone" not found')


def test_a_service_that_leads_nowhere_names_the_option(ours, hooks):
    ours.made(SERVICES, {"metadata": {"name": "idle"}, "spec": {"ports": [{"port": 443}]}})
    assert f"--map-service {ours.namespace}/idle=PORT" in behind(ours, hooks, "$ns", "idle")


def test_an_external_name_is_followed_and_the_certificate_must_name_the_service(api, hooks):
    api.made(SERVICES, {"metadata": {"name": "out"}, "spec": {"type": "ExternalName", "externalName": "127.0.0.1"}})
    message = behind(api, hooks, "$ns", "out", hooks.server_port)
    assert f"out.{api.namespace}.svc" in message.partition("failed to verify certificate")[2]


@pytest.mark.parametrize("given", ["hooks=8443", "default/hooks=https", "default/hooks=70000"])
def test_a_mapping_that_cannot_be_read_is_refused(given):
    with pytest.raises(fakecp.ClusterError, match="NAMESPACE/NAME=PORT"):
        fakecp.Cluster(arguments=[f"--webhook-service={given}"])


def test_a_pods_story_has_what_webhooks_did(ours, bare_cluster):
    ours.install(
        "Mutating",
        ours.hook("broken", lambda _: (500, "oops"), rule("pods"), failurePolicy="Ignore"),
        ours.hook("check", lambda _: patch(add("/spec/hostname", "h")), rule("pods")),
    )
    ours.made(PODS, POD)
    story = bare_cluster.why("pod/a", namespace=ours.namespace)["text"]
    assert "webhook check.example.com set spec.hostname to h" in story
    assert 'failed calling webhook "broken.example.com"' in story


def idle_hook(stage, hooks, **settings):
    stage.made(SERVICES, {"metadata": {"name": "idle"}, "spec": {"selector": {"a": "b"}, "ports": [{"port": 443}]}})
    config = {"service": {"namespace": "$ns", "name": "idle", "path": "/check"}, "caBundle": hooks.bundle}
    body = {"metadata": {"name": "$ns"}, "webhooks": [stage.hook("check", deny, clientConfig=config, **settings)]}
    return stage(post=f"{ADMISSION}/validatingwebhookconfigurations", body=body)


def test_a_webhook_without_a_process_is_never_ignored_in_silence(ours, hooks):
    for answer in (idle_hook(ours, hooks, failurePolicy="Ignore"), ours.create_map()):
        (warning,) = answer["warnings"]
        assert (answer["code"], f"--skip-service {ours.namespace}/idle" in warning) == (201, True)


def test_a_skipped_webhook_is_passed_over_until_its_service_leads_somewhere(ours, hooks, bare_cluster):
    idle_hook(ours, hooks)
    assert ours.create_map()["code"] == 500
    try:
        bare_cluster.ports.skip()
        assert ours.create_map()["code"] == 201
        bare_cluster.ports.map("service/idle", namespace=ours.namespace, to=hooks.server_port)
        assert "failed to verify certificate" in ours.create_map("b")["body"]["message"]
    finally:
        bare_cluster.ports.clear()


def test_the_secret_that_a_webhooks_pods_wait_for_is_named(ours, hooks):
    volumes = [{"name": n, "secret": {"secretName": n, "optional": n == "spare"}} for n in ("tls", "spare", "there")]
    template = {"metadata": {"labels": {"a": "b"}}, "spec": POD["spec"] | {"volumes": volumes}}
    spec = {"selector": {"matchLabels": {"a": "b"}}, "template": template}
    ours.made("/apis/apps/v1/namespaces/$ns/deployments", {"metadata": {"name": "server"}, "spec": spec})
    ours.made("/api/v1/namespaces/$ns/secrets", {"metadata": {"name": "there"}})
    _, warning = idle_hook(ours, hooks)["warnings"]
    assert f"deployment {ours.namespace}/server wait for secret {ours.namespace}/tls" in warning
