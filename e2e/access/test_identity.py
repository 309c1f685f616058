"""Who a client is, and what it may do, through kubectl and the official client."""

import base64
import json
import subprocess

import pytest
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec, utils
from kubernetes import client

import fakecp
from e2e import manifests

pytestmark = pytest.mark.needs("kubectl")
ROBOT = "system:serviceaccount:default:robot"


def grant(cluster, rule, *subject):
    cluster.kubectl("create", "role", "granted", *rule.split())
    cluster.kubectl("create", "rolebinding", "granted", "--role=granted", *subject)


def can(cluster, question):
    command = ["kubectl", f"--kubeconfig={cluster.kubeconfig}", "--cache-dir=", "auth", "can-i", *question.split()]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    return {("yes\n", 0): True, ("no\n", 1): False}[done.stdout, done.returncode]


def who_am_i(cluster, *options):
    return json.loads(cluster.kubectl("auth", "whoami", "-o=json", *options))["status"]["userInfo"]


def decoded(text):
    return base64.urlsafe_b64decode(text + "==")


@pytest.fixture
def robot(fake_cluster):
    fake_cluster.apply({"apiVersion": "v1", "kind": "ServiceAccount", "metadata": {"name": "robot"}})
    return lambda *options: fake_cluster.kubectl("create", "token", "robot", *options).strip()


def test_can_i_follows_the_role_and_its_namespace(fake_cluster):
    grant(fake_cluster, "--verb=get --resource=pods,pods/log", "--user=dev")
    assert can(fake_cluster, "get pods --as=dev")
    assert can(fake_cluster, "get pods --subresource=log --as=dev")
    assert not can(fake_cluster, "delete pods --as=dev")
    assert not can(fake_cluster, "get pods --as=dev -n kube-system")
    assert not can(fake_cluster, "get /metrics --as=dev")
    assert can(fake_cluster, "* * --all-namespaces")


def test_can_i_lists_the_rules(fake_cluster):
    grant(fake_cluster, "--verb=get,update --resource=deployments --resource-name=web", "--group=team")
    rows = fake_cluster.kubectl("auth", "can-i", "--list", "--as=dev", "--as-group=team").splitlines()
    assert ["deployments.apps", "[]", "[web]", "[get", "update]"] in [row.split() for row in rows]


def test_as_acts_with_the_rights_of_the_other_user(fake_cluster):
    fake_cluster.kubectl("create", "rolebinding", "viewers", "--clusterrole=view", "--group=team")
    member = ("--as=dev", "--as-group=team", "--as-group=other", "--as-uid=7")
    assert who_am_i(fake_cluster, *member) == {
        "username": "dev",
        "uid": "7",
        "groups": ["team", "other", "system:authenticated"],
    }
    assert "kube-root-ca.crt" in fake_cluster.kubectl("get", "configmaps", *member)
    with pytest.raises(fakecp.ClusterError, match='User "dev" cannot list resource "secrets"'):
        fake_cluster.kubectl("get", "secrets", *member)


def test_an_admin_of_a_namespace_cannot_grant_more_than_that(fake_cluster):
    fake_cluster.kubectl("create", "rolebinding", "owner", "--clusterrole=admin", "--user=dev")
    fake_cluster.kubectl("create", "rolebinding", "friend", "--clusterrole=edit", "--user=friend", "--as=dev")
    with pytest.raises(fakecp.ClusterError, match="attempting to grant RBAC permissions not currently held"):
        fake_cluster.kubectl("create", "rolebinding", "all", "--clusterrole=cluster-admin", "--user=dev", "--as=dev")


def test_auth_reconcile_adds_what_a_role_lacks(fake_cluster):
    grant(fake_cluster, "--verb=get --resource=pods", "--user=dev")
    role = {"apiVersion": "rbac.authorization.k8s.io/v1", "kind": "Role"}
    role["metadata"] = {"name": "granted", "namespace": "default"}
    wanted = role | {"rules": [{"apiGroups": [""], "resources": ["secrets"], "verbs": ["list"]}]}
    fake_cluster.kubectl("auth", "reconcile", "-f-", stdin=json.dumps(wanted))
    assert [rule["resources"] for rule in fake_cluster.get("role/granted")["rules"]] == [["pods"], ["secrets"]]


def test_a_token_has_the_rights_of_its_account_until_that_goes(fake_cluster, robot):
    token = f"--token={robot()}"
    grant(fake_cluster, "--verb=list --resource=configmaps", "--serviceaccount=default:robot")
    assert "kube-root-ca.crt" in fake_cluster.kubectl("get", "configmaps", token)
    with pytest.raises(fakecp.ClusterError, match=f'User "{ROBOT}" cannot impersonate'):
        fake_cluster.kubectl("get", "--raw=/api", token, "--as=admin")
    fake_cluster.delete("serviceaccount/robot")
    with pytest.raises(fakecp.ClusterError, match="You must be logged in"):
        fake_cluster.kubectl("get", "--raw=/api", token)


def test_a_token_bound_to_a_pod_names_it_and_goes_with_it(fake_cluster, robot):
    fake_cluster.apply(manifests.pod("web", serviceAccountName="robot", nodeName="worker-1"))
    token = f"--token={robot('--bound-object-kind=Pod', '--bound-object-name=web')}"
    extra = who_am_i(fake_cluster, token)["extra"]
    assert extra["authentication.kubernetes.io/pod-name"] == ["web"]
    assert extra["authentication.kubernetes.io/node-name"] == ["worker-1"]
    fake_cluster.delete("pod/web")
    with pytest.raises(fakecp.ClusterError, match="You must be logged in"):
        fake_cluster.kubectl("get", "--raw=/api", token)


def test_moving_the_clock_expires_no_token(fake_cluster, robot):
    token = robot("--duration=10m")
    fake_cluster.clock.advance(days=1)
    assert who_am_i(fake_cluster, f"--token={token}")["username"] == ROBOT


def test_a_token_with_changed_claims_is_refused(fake_cluster, robot):
    header, claims, signature = robot().split(".")
    longer = json.loads(decoded(claims)) | {"exp": 2**32}
    changed = base64.urlsafe_b64encode(json.dumps(longer).encode()).decode().rstrip("=")
    review = client.AuthenticationV1Api(fake_cluster.api_client).create_token_review
    assert review({"spec": {"token": f"{header}.{claims}.{signature}"}}).status.user.username == ROBOT
    assert not review({"spec": {"token": f"{header}.{changed}.{signature}"}}).status.authenticated


def test_the_secret_of_an_account_holds_a_token_that_works(fake_cluster, robot):
    metadata = {"name": "token", "annotations": {"kubernetes.io/service-account.name": "robot"}}
    kind = {"apiVersion": "v1", "kind": "Secret", "type": "kubernetes.io/service-account-token"}
    fake_cluster.apply(kind | {"metadata": metadata})
    token = base64.b64decode(fake_cluster.get("secret/token")["data"]["token"]).decode()
    assert who_am_i(fake_cluster, f"--token={token}")["username"] == ROBOT


def test_a_token_can_be_verified_with_the_published_key(fake_cluster, robot):
    header, claims, signature = robot("--audience=vault").split(".")
    discovered = fake_cluster.request("GET", "/.well-known/openid-configuration")
    assert json.loads(decoded(claims))["iss"] == discovered["issuer"]
    assert discovered["jwks_uri"] == f"{fake_cluster.api_client.configuration.host}/openid/v1/jwks"
    (key,) = json.loads(fake_cluster.kubectl("get", "--raw=/openid/v1/jwks"))["keys"]
    assert key["kid"] == json.loads(decoded(header))["kid"]
    point = b"\x04" + decoded(key["x"]) + decoded(key["y"])
    r, s = (int.from_bytes(half, "big") for half in (decoded(signature)[:32], decoded(signature)[32:]))
    ec.EllipticCurvePublicKey.from_encoded_point(ec.SECP256R1(), point).verify(
        utils.encode_dss_signature(r, s), f"{header}.{claims}".encode(), ec.ECDSA(hashes.SHA256())
    )


def test_a_hosted_controller_is_held_to_its_own_role(fake_cluster):
    role = "clusterrole/system:controller:replicaset-controller"
    rules = fake_cluster.get(role)["rules"]
    fake_cluster.patch(role, {"rules": [rule for rule in rules if "pods" not in rule["resources"]]})
    fake_cluster.apply(manifests.deployment("web"))
    (replica_set,) = fake_cluster.list("replicasets")
    (failure,) = replica_set["status"]["conditions"]
    assert 'User "system:serviceaccount:kube-system:replicaset-controller" cannot create' in failure["message"]
    fake_cluster.patch(role, {"rules": rules})
    fake_cluster.clock.advance(seconds=60)
    assert len(fake_cluster.list("pods")) == 1


def test_a_role_too_large_to_check_for_escalation_is_refused_with_the_limit(fake_cluster):
    fake_cluster.kubectl("create", "rolebinding", "owner", "--clusterrole=admin", "--user=dev")
    many = [f"n{number}" for number in range(50)]
    role = {"metadata": {"name": "huge"}, "rules": [{"apiGroups": many, "resources": many, "verbs": many}]}
    with pytest.raises(client.ApiException, match="at most 100000 granted permissions"):
        client.RbacAuthorizationV1Api(fake_cluster.client_as("dev")).create_namespaced_role("default", role)
