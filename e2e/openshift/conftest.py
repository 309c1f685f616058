import pytest

from e2e import users
from fakecp.openshift import oauth_tokens
from fakecp.testing.connection import Connection


@pytest.fixture
def log_in(fake_cluster, tmp_path):
    """Makes a User with an OAuth access token. The connection that it returns has the path of its `kubeconfig`."""

    def as_user(name, **token_fields):
        user = fake_cluster.request("POST", "/apis/user.openshift.io/v1/users", {"metadata": {"name": name}})
        token = f"sha256~secret-of-{name}"
        stored = {"metadata": {"name": oauth_tokens.object_name(token)}, "clientName": "cli"}
        stored |= {"userName": name, "userUID": user["metadata"]["uid"]} | token_fields
        fake_cluster.request("POST", "/apis/oauth.openshift.io/v1/oauthaccesstokens", stored)
        (tmp_path / name).mkdir()
        path = users.kubeconfig_with(fake_cluster, tmp_path / name, token)
        connection = Connection.own(path)
        connection.kubeconfig = path
        return connection

    return as_user


@pytest.fixture
def grant(fake_cluster):
    """Gives a user some verbs on some resources of one group, everywhere."""

    def rights(user, group, resources, verbs):
        name, rbac = "-".join([user, *resources, *verbs]).replace("/", "-"), "/apis/rbac.authorization.k8s.io/v1"
        rule = {"apiGroups": [group], "resources": resources, "verbs": verbs}
        fake_cluster.request("POST", f"{rbac}/clusterroles", {"metadata": {"name": name}, "rules": [rule]})
        role = {"apiGroup": "rbac.authorization.k8s.io", "kind": "ClusterRole", "name": name}
        binding = {"metadata": {"name": name}, "roleRef": role, "subjects": [{"kind": "User", "name": user}]}
        fake_cluster.request("POST", f"{rbac}/clusterrolebindings", binding)

    return rights
