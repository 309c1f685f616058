"""What a suite finds behind `fakecp envtest`, and what becomes of kube-apiserver's flags."""

import os
import re
import shutil
import subprocess

import jwt
import pytest
from cryptography.hazmat.primitives.asymmetric import rsa

from e2e import manifests
from e2e.envtest.plane import Plane, key_pem
from fakecp.api.errors import UsageError
from fakecp.envtest import flags

DEFAULT = "/api/v1/namespaces/default"
REVIEWS = "/apis/authentication.k8s.io/v1/selfsubjectreviews"
TRUST = "/api/v1/namespaces/kube-system/configmaps/extension-apiserver-authentication"
SUBJECTS = ("CN=jane", "CN=jane,O=b,O=a", "CN=a,CN=b", "CN=jane,1.3.6.1.4.1.57683.2=7", "O=dev", "")
SUBJECTS += ("CN=jane,1.3.6.1.4.1.57683.2=7,1.3.6.1.4.1.57683.2=8", "CN=jane,O=system:unauthenticated")


@pytest.fixture
def plane_of(tmp_path):
    made = []

    def make(folder):
        made.append(Plane(folder, tmp_path / f"plane-{len(made)}"))
        return made[-1]

    yield make
    for plane in made:
        plane.close()


def named(name, **more):
    return {"metadata": {"name": name}, **more}


def token_of_a_new_account(plane):
    plane.request("POST", f"{DEFAULT}/serviceaccounts", named("robot"))
    return plane.request("POST", f"{DEFAULT}/serviceaccounts/robot/token", {"spec": {}})["status"]["token"]


def objects(plane):
    """The names of all that can be listed."""
    groups = [f"/apis/{each['preferredVersion']['groupVersion']}" for each in plane.request("GET", "/apis")["groups"]]
    found = set()
    for prefix in ("/api/v1", *groups):
        for resource in plane.request("GET", prefix)["resources"]:
            path = f"{prefix}/{resource['name']}"
            found.add(path)
            # componentstatuses would make the real server call its absent neighbours.
            if "watch" in resource["verbs"]:
                found |= {f"{path}/{obj['metadata']['name']}" for obj in plane.request("GET", path)["items"]}
    return found


def identity(plane, subject):
    answer = plane.request("POST", REVIEWS, {"kind": "SelfSubjectReview"}, user=subject)
    if "message" in answer:
        return answer
    user = answer["status"]["userInfo"]
    return user | {"extra": re.sub("[0-9a-f]{64}", "FINGERPRINT", str(user["extra"]))}


def picture(plane):
    token = token_of_a_new_account(plane)
    claims = jwt.decode(token, options={"verify_signature": False})
    return {
        "users": [identity(plane, subject) for subject in SUBJECTS],
        "refusal": plane.request("GET", f"{DEFAULT}/pods", user="CN=jane"),
        "token": [claims["iss"], claims["aud"], jwt.get_unverified_header(token)["alg"]],
        "account": plane.request("GET", f"{DEFAULT}/pods", user="", token=token),
        "service": plane.request("GET", f"{DEFAULT}/services/kubernetes")["spec"]["clusterIPs"],
        "trust": plane.request("GET", TRUST)["data"] == {"client-ca-file": plane.clients.authority},
    }


@pytest.mark.needs("kube-apiserver", "etcd")
def test_the_bare_server_is_the_one_that_envtest_starts(plane_of, assets):
    real, ours = plane_of(os.path.dirname(shutil.which("kube-apiserver"))).start(), plane_of(assets()).start()
    assert picture(ours) == picture(real)
    theirs, own = objects(real), objects(ours)
    assert own - theirs == set()
    assert {re.sub("-[a-z0-9]{26}$", "", name) for name in theirs - own} <= {
        "/apis/coordination.k8s.io/v1/leases/apiserver"
    }


def test_objects_outlast_the_api_server_and_both_programs_end_on_sigterm(plane_of, assets):
    plane = plane_of(assets()).start()
    made = plane.request("POST", f"{DEFAULT}/pods", manifests.pod("kept"))
    assert "serviceAccountName" not in made["spec"]
    assert plane.stop_newest() == 0
    assert plane.start().request("GET", f"{DEFAULT}/pods/kept") == made
    assert [plane.stop_newest(), plane.stop_newest()] == [0, 0]


def test_flags_are_honoured(plane_of, assets):
    plane, key = plane_of(assets()), rsa.generate_private_key(65537, 2048)
    (plane.home / "rsa.key").write_bytes(b"\xef\xbb\xbf" + key_pem(key).replace("\n", "\r\n").encode())
    plane.start(
        authorization_mode="AlwaysAllow",
        enable_admission_plugins="AlwaysPullImages",
        runtime_config="batch/v1=false",
        api_audiences="a,b",
        service_account_key_file="rsa.key",
        service_account_signing_key_file="rsa.key",
        service_cluster_ip_range="10.1.2.0/28",
        v=4,
    )
    pod = plane.request("POST", f"{DEFAULT}/pods", manifests.pod("web"), user="CN=jane")
    assert pod["spec"]["containers"][0]["imagePullPolicy"] == "Always"
    assert "batch" not in [group["name"] for group in plane.request("GET", "/apis")["groups"]]
    service = plane.request("POST", f"{DEFAULT}/services", named("web", spec={"ports": [{"port": 80}]}))
    assert service["spec"]["clusterIP"].startswith("10.1.2.")
    token = token_of_a_new_account(plane)
    assert jwt.decode(token, key.public_key(), ["RS256"], audience="b")["aud"] == ["a", "b"]
    user = plane.request("POST", REVIEWS, {"kind": "SelfSubjectReview"}, user="", token=token)["status"]["userInfo"]
    assert user["username"] == "system:serviceaccount:default:robot"


def test_options_count_from_where_they_were_given_and_a_preset_is_whole(plane_of, assets, tmp_path):
    (tmp_path / "own.yaml").write_text("{apiVersion: v1, kind: ConfigMap, metadata: {name: own}}")
    plane = plane_of(assets("--preset", "kubernetes", "-f", "own.yaml", "--kubeconfig", "admin")).start()
    assert plane.request("GET", f"{DEFAULT}/configmaps/own")["kind"] == "ConfigMap"
    assert plane.request("POST", f"{DEFAULT}/pods", manifests.pod("web"))["spec"]["serviceAccountName"] == "default"
    assert plane.request("POST", "/fakecp/v1/settle", user="CN=jane")["code"] == 403
    assert plane.request("POST", "/fakecp/v1/settle")["status"] == "Success"
    assert plane.request("GET", f"{DEFAULT}/pods/web")["status"]["phase"] == "Running"
    assert (tmp_path / "admin").exists()


def test_controllers_can_be_added_to_the_bare_server(plane_of, assets):
    plane = plane_of(assets("--controllers", "garbagecollector,namespace")).start()
    plane.request("POST", "/api/v1/namespaces", named("brief"))
    plane.request("DELETE", "/api/v1/namespaces/brief")
    plane.request("POST", "/fakecp/v1/settle")
    assert plane.request("GET", "/api/v1/namespaces/brief")["code"] == 404
    assert plane.request("GET", "/api/v1/nodes")["items"] == []


def test_what_cannot_be_honoured_is_refused_by_name(plane_of, assets):
    plane = plane_of(assets())
    assert "--audit-log-path is not implemented" in plane.refusal(audit_log_path="-")
    assert "--authorization-mode=Node is not implemented" in plane.refusal(authorization_mode="Node,RBAC")
    assert "for other keys than the signing one" in plane.refusal(service_account_key_file="apiserver.crt")
    assert "at least one CERTIFICATE" in plane.refusal(client_ca_file="sa.key")
    assert "does not match public key" in plane.refusal(tls_private_key_file="sa.key")
    assert "one IPv4 network" in plane.refusal(service_cluster_ip_range="10.0.0.0/24,fd00::/112")
    assert "ImageVolume=true is not implemented" in plane.refusal(feature_gates="ImageVolume=true")
    plane.stop_newest()
    assert "must name the `etcd` of `fakecp envtest`" in plane.refusal()


def test_flags_are_read_as_go_reads_them():
    parsed = flags.Flags.parse(["--secure-port", "7", "", "--allow-privileged", "-v=2", "--secure-port=8"])
    assert parsed.address() == ("127.0.0.1", 8)
    with pytest.raises(UsageError, match="--allow-privileged is implemented only as true"):
        flags.Flags.parse(["--allow-privileged=0"])


@pytest.mark.needs("kube-apiserver")
def test_every_flag_that_we_name_is_a_real_one():
    real = set(re.findall(r"--([-\w]+)", subprocess.check_output(["kube-apiserver", "--help"], text=True)))
    assert {*flags.HONOURED, *flags.FIXED} - real == set()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--port=8443"], "--port cannot be set here"),
        (["--controllers=garbage"], "controller 'garbage' is not implemented"),
        (["-f", "missing.yaml"], "missing.yaml"),
        (["--program=app=true"], "--program needs a --preset"),
        (["--", "go", "test"], "envtest runs no command"),
    ],
)
def test_a_mistake_in_the_options_is_told_at_once(envtest, options, message):
    done = envtest(*options)
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr
