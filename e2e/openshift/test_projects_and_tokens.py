"""Projects, OAuth access tokens and `oc`."""

import subprocess

import pytest
import yaml

from e2e import manifests, users
from e2e.users import refused
from fakecp.openshift import oauth_tokens
from fakecp.testing.connection import Connection

PROJECTS, REQUESTS = (f"/apis/project.openshift.io/v1/{plural}" for plural in ("projects", "projectrequests"))
ME = "/apis/user.openshift.io/v1/users/~"


def test_a_requester_becomes_admin_of_a_project_that_others_do_not_see(fake_cluster, log_in):
    dev, other = log_in("dev"), log_in("other")
    project = dev.request("POST", REQUESTS, {"metadata": {"name": "shop"}, "displayName": "Shop"})
    assert project["metadata"]["annotations"] == {
        "openshift.io/description": "",
        "openshift.io/display-name": "Shop",
        "openshift.io/requester": "dev",
    }
    assert [item["metadata"]["name"] for item in dev.request("GET", PROJECTS)["items"]] == ["shop"]
    assert other.request("GET", PROJECTS)["items"] == []
    with refused(409, 'project.project.openshift.io "shop" already exists'):
        other.request("POST", REQUESTS, {"metadata": {"name": "shop"}})
    with refused(403):
        other.request("DELETE", f"{PROJECTS}/shop")
    dev.request("DELETE", f"{PROJECTS}/shop")
    fake_cluster.settle()
    with refused(404):
        fake_cluster.request("GET", "/api/v1/namespaces/shop")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("kube", 'with the name "kube"'),
        ("openshift-x", 'starting with "openshift-"'),
        ("kube-x", 'starting with "kube-"'),
    ],
)
def test_not_even_an_admin_may_request_a_reserved_name(fake_cluster, name, text):
    with refused(403, f'project.project.openshift.io "{name}" is forbidden: cannot request a project {text}'):
        fake_cluster.request("POST", REQUESTS, {"metadata": {"name": name}})
    assert fake_cluster.apply(manifests.namespace(name))


def test_a_token_names_its_user_with_their_groups_until_it_expires(fake_cluster, log_in):
    fake_cluster.clock.freeze()
    dev = log_in("dev", expiresIn=600)
    fake_cluster.request("POST", "/apis/user.openshift.io/v1/groups", {"metadata": {"name": "team"}, "users": ["dev"]})
    fake_cluster.clock.advance(seconds=598)
    assert dev.request("GET", ME)["groups"] == ["system:authenticated", "system:authenticated:oauth", "team"]
    fake_cluster.clock.advance(seconds=3)
    with refused(401):
        dev.request("GET", ME)


@pytest.mark.parametrize("set_on", ["token", "cluster"])
def test_use_keeps_a_token_from_timing_out(fake_cluster, log_in, set_on):
    fake_cluster.clock.freeze()
    if set_on == "cluster":
        spec = {"tokenConfig": {"accessTokenInactivityTimeout": "5m"}}
        fake_cluster.apply(
            {"apiVersion": "config.openshift.io/v1", "kind": "OAuth", "metadata": {"name": "cluster"}, "spec": spec}
        )
    dev = log_in("dev", inactivityTimeoutSeconds=300 if set_on == "token" else 0)
    for _ in range(3):
        fake_cluster.clock.advance(seconds=200)
        assert dev.request("GET", ME)["metadata"]["name"] == "dev"
    fake_cluster.clock.advance(seconds=301)
    with refused(401):
        dev.request("GET", ME)


def test_only_the_token_itself_works_and_only_for_the_same_user(fake_cluster, log_in, tmp_path):
    dev = log_in("dev")
    for token in ("secret-of-dev", oauth_tokens.object_name("sha256~secret-of-dev")):
        with refused(401):
            Connection.own(users.kubeconfig_with(fake_cluster, tmp_path, token)).request("GET", ME)
    fake_cluster.request("DELETE", "/apis/user.openshift.io/v1/users/dev")
    fake_cluster.request("POST", "/apis/user.openshift.io/v1/users", {"metadata": {"name": "dev"}})
    with refused(401):
        dev.request("GET", ME)


@pytest.mark.needs("oc")
@pytest.mark.fake_cluster(preset="openshift")
def test_oc_takes_a_developer_from_a_new_project_to_a_route(fake_cluster, log_in, tmp_path):
    def oc(kubeconfig, line):
        command = ["oc", f"--kubeconfig={kubeconfig}", f"--cache-dir={tmp_path}", *line.split()]
        done = subprocess.run(command, capture_output=True, text=True, timeout=120)
        assert done.returncode == 0, done.stderr
        return done.stdout

    dev, admin = log_in("dev").kubeconfig, fake_cluster.kubeconfig
    assert oc(dev, "whoami") == "dev\n"
    assert oc(dev, "new-project shop --display-name=Shop").startswith('Now using project "shop"')
    assert oc(dev, "get projects").split() == ["NAME", "DISPLAY", "NAME", "STATUS", "shop", "Shop", "Active"]
    oc(dev, "create deployment web --image=app:1 --port=8080")
    assert oc(dev, "expose deployment web") == "service/web exposed\n"
    assert oc(dev, "expose service web") == "route.route.openshift.io/web exposed\n"
    assert oc(dev, "get route web -o jsonpath={.status.ingress[0].host}") == "web-shop.router.default.svc.cluster.local"

    oc(dev, "adm policy add-role-to-user view colleague")
    assert "colleague" in oc(dev, "adm policy who-can get pods")
    assert "colleague" not in oc(dev, "adm policy who-can delete pods")
    oc(admin, "-n shop adm policy add-scc-to-user anyuid -z default")
    assert "system:serviceaccount:shop:default" in oc(admin, "-n shop adm policy who-can use scc anyuid")
    assert "Server Version: 4.21.0" in oc(admin, "version")


@pytest.mark.needs("oc")
def test_oc_logs_in_with_a_token(fake_cluster, log_in, tmp_path):
    def oc(*words):
        command = ["oc", f"--kubeconfig={tmp_path / 'new'}", f"--cache-dir={tmp_path}", *words]
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout

    dev = log_in("dev")
    (tmp_path / "ca").write_text(fake_cluster.get("configmap/kube-root-ca.crt")["data"]["ca.crt"])
    server = yaml.safe_load(dev.kubeconfig.read_text())["clusters"][0]["cluster"]["server"]
    said = oc("login", server, "--token=sha256~secret-of-dev", f"--certificate-authority={tmp_path / 'ca'}")
    assert "You don't have any projects. You can try to create a new project" in said
    assert oc("whoami") == "dev\n"
    of_another = {"user": "other", "verb": "get", "resource": "pods"}
    with refused(403, 'User "dev" cannot create resource "subjectaccessreviews"'):
        dev.request("POST", "/apis/authorization.openshift.io/v1/subjectaccessreviews", of_another)
