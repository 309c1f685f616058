"""Client certificates, their signing, and what other servers are told about them."""

import base64
import contextlib
import http.client
import ipaddress
import json
import sqlite3
import ssl
import subprocess
import time
import urllib.parse

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

import fakecp
from fakecp.auth import client_certificates
from fakecp.auth.credentials import Credentials
from tools import reference

REQUESTS = "/apis/certificates.k8s.io/v1/certificatesigningrequests"
TRUST = "/api/v1/namespaces/kube-system/configmaps/extension-apiserver-authentication"
CLIENT, KUBELET, SERVING = (
    f"kubernetes.io/{name}" for name in ("kube-apiserver-client", "kube-apiserver-client-kubelet", "kubelet-serving")
)
KEY = ec.generate_private_key(ec.SECP256R1())
NODE, SIGN = "CN=system:node:a,O=system:nodes", "digital signature"
DNS, IP = x509.DNSName("a.example.com"), x509.IPAddress(ipaddress.ip_address("192.0.2.7"))
EMAIL, URI = x509.RFC822Name("a@example.com"), x509.UniformResourceIdentifier("spiffe://example.com/a")

CASES = {
    "user": (CLIENT, "CN=jane,O=b,O=a,OU=u,C=SE,DC=example", ["client auth"], [IP, URI, DNS, EMAIL], None),
    "user-id": (CLIENT, f"CN=jane,{client_certificates.UID.dotted_string}=7", ["client auth", SIGN], [], 600),
    "long": (CLIENT, "CN=jane", ["client auth", "key encipherment"], [], 86400),
    "too-long": (CLIENT, "CN=jane", ["client auth"], [], 10**9),
    "user-serves": (CLIENT, "CN=jane", ["client auth", "server auth"], [], None),
    "user-idle": (CLIENT, "CN=jane", [SIGN], [], None),
    "kubelet": (KUBELET, NODE, [SIGN, "client auth"], [], None),
    "kubelet-group": (KUBELET, "CN=system:node:a", [SIGN, "client auth"], [], None),
    "kubelet-name": (KUBELET, "CN=a,O=system:nodes", ["client auth"], [], None),
    "kubelet-usage": (KUBELET, NODE, ["client auth"], [], None),
    **{f"kubelet-san-{n}": (KUBELET, NODE, [SIGN], [DNS, EMAIL, IP, URI][n:], None) for n in range(4)},
    "serving": (SERVING, NODE, [SIGN, "key encipherment", "server auth"], [DNS, IP], None),
    "serving-nameless": (SERVING, NODE, [SIGN, "server auth"], [EMAIL], None),
    "serving-email": (SERVING, NODE, [SIGN, "server auth"], [DNS, EMAIL], None),
    "serving-usage": (SERVING, "CN=a,O=system:nodes", ["server auth"], [DNS], None),
    "serving-name": (SERVING, "CN=a,O=system:nodes", [SIGN, "server auth"], [DNS], None),
}


def ask(cluster, name, signer, subject, usages, names=(), seconds=None, verdict="Approved"):
    draft = x509.CertificateSigningRequestBuilder().subject_name(x509.Name.from_rfc4514_string(subject))
    draft = draft.add_extension(x509.BasicConstraints(ca=True, path_length=None), critical=True)
    draft = draft.add_extension(x509.SubjectAlternativeName(names), critical=False) if names else draft
    request = base64.b64encode(draft.sign(KEY, hashes.SHA256()).public_bytes(serialization.Encoding.PEM)).decode()
    spec = {"request": request, "signerName": signer, "usages": usages, "expirationSeconds": seconds}
    csr = cluster.request("POST", REQUESTS, {"metadata": {"name": name}, "spec": spec})
    if verdict:
        csr["status"] = {"conditions": [{"type": verdict, "status": "True"}]}
        cluster.request("PUT", f"{REQUESTS}/{name}/approval", csr)


def status_of(cluster, name):
    return cluster.request("GET", f"{REQUESTS}/{name}")["status"]


def issued(cluster, folder, subject):
    """A file with the key and its certificate."""
    ask(cluster, "asked", CLIENT, subject, ["client auth"])
    cluster.settle()
    key = KEY.private_bytes(serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    (folder / "user.pem").write_bytes(key + base64.b64decode(status_of(cluster, "asked")["certificate"]))
    return folder / "user.pem"


def who_am_i(cluster, pem, token=""):
    entry = json.loads(cluster.kubeconfig.read_text())["clusters"][0]["cluster"]
    tls = ssl.create_default_context(cadata=base64.b64decode(entry["certificate-authority-data"]).decode())
    tls.load_cert_chain(pem)
    link = http.client.HTTPSConnection(urllib.parse.urlsplit(entry["server"]).netloc, context=tls)
    headers = {"Content-Type": "application/json", "Authorization": f"Bearer {token}"}
    try:
        link.request("POST", "/apis/authentication.k8s.io/v1/selfsubjectreviews", "{}", headers)
        return json.load(link.getresponse())
    finally:
        link.close()


def test_an_approved_request_gives_a_certificate_that_goes_before_any_token(fake_cluster, tmp_path):
    pem = issued(fake_cluster, tmp_path, "CN=jane,O=dev")
    fingerprint = x509.load_pem_x509_certificate(pem.read_bytes()).fingerprint(hashes.SHA256()).hex()
    assert who_am_i(fake_cluster, pem, token="wrong")["status"]["userInfo"] == {
        "username": "jane",
        "groups": ["dev", "system:authenticated"],
        "extra": {"authentication.kubernetes.io/credential-id": [f"X509SHA256={fingerprint}"]},
    }


@pytest.mark.needs("kubectl")
def test_kubectl_with_a_certificate_has_the_rights_of_its_groups(fake_cluster, tmp_path):
    pem = issued(fake_cluster, tmp_path, "CN=jane,O=dev")
    command = ["kubectl", f"--kubeconfig={fake_cluster.kubeconfig}", "--cache-dir=", "get", "pods"]
    command += [f"--client-certificate={pem}", f"--client-key={pem}"]
    assert 'User "jane" cannot list' in subprocess.run(command, capture_output=True, text=True).stderr
    fake_cluster.kubectl("create", "rolebinding", "dev", "--clusterrole=view", "--group=dev")
    subprocess.run(command, check=True)


def test_a_certificate_without_a_name_is_nobody(fake_cluster, tmp_path):
    assert (
        'User "system:anonymous" cannot' in who_am_i(fake_cluster, issued(fake_cluster, tmp_path, "O=dev"))["message"]
    )


def test_a_certificate_of_another_authority_fails_the_handshake(fake_cluster, tmp_path):
    (tmp_path / "other.pem").write_text(Credentials.generate().front_proxy_pem())
    with pytest.raises((ssl.SSLError, ConnectionError)):
        who_am_i(fake_cluster, tmp_path / "other.pem")


def test_a_certificate_ends_even_on_an_open_connection(fake_cluster, tmp_path, monkeypatch):
    certificate = x509.load_pem_x509_certificate(issued(fake_cluster, tmp_path, "CN=jane").read_bytes())
    der = certificate.public_bytes(serialization.Encoding.DER)
    assert client_certificates.user_of(der).name == "jane"
    monkeypatch.setattr(time, "time", lambda: certificate.not_valid_after_utc.timestamp() + 1)
    with pytest.raises(client_certificates.InvalidCertificate):
        client_certificates.user_of(der)


@pytest.mark.parametrize(("signer", "verdict"), [(CLIENT, ""), (CLIENT, "Denied"), ("example.com/own", "Approved")])
def test_other_requests_are_left_alone(fake_cluster, signer, verdict):
    ask(fake_cluster, "asked", signer, "CN=jane", ["client auth"], verdict=verdict)
    fake_cluster.settle()
    status = status_of(fake_cluster, "asked")
    assert "certificate" not in status
    assert "".join(condition["type"] for condition in status.get("conditions", ())) == verdict


def outcomes(cluster):
    for name, case in CASES.items():
        ask(cluster, name, *case)
    return {name: outcome(cluster, name) for name in CASES}


def outcome(cluster, name):
    deadline = time.monotonic() + 120
    while "certificate" not in (status := status_of(cluster, name)):
        if failed := status["conditions"][1:]:
            return [(each["type"], each["status"], each["reason"], each["message"]) for each in failed]
        assert time.monotonic() < deadline, f"{name} got no answer"
        time.sleep(0.1)
    certificate = x509.load_pem_x509_certificate(base64.b64decode(status["certificate"]))
    life = certificate.not_valid_after_utc - certificate.not_valid_before_utc
    return certificate.subject, life, {each.oid: each for each in certificate.extensions}


@pytest.mark.needs("kube-controller-manager")
def test_the_signer_answers_as_kube_controller_manager_does(tmp_path):
    """Subjects, lives, extensions (in any order) and failures are compared; serial numbers and times are not."""
    data = tmp_path / "cluster.db"
    with fakecp.Cluster(preset="kubernetes", nodes=0, controllers="csrsigning", data=data) as cluster:
        ours = outcomes(cluster)
    credentials = stored_credentials(data)
    (tmp_path / "ca.pem").write_text(credentials.authority + credentials.authority_key)
    with fakecp.Cluster(preset="kubernetes", nodes=0, controllers="none") as cluster:
        flags = [f"--cluster-signing-{part}-file={tmp_path}/ca.pem" for part in ("cert", "key")]
        flags += [f"--kubeconfig={cluster.kubeconfig}", "--controllers=csrsigning", *reference.UNLIMITED]
        with subprocess.Popen(["kube-controller-manager", *flags], stderr=subprocess.DEVNULL) as real:
            try:
                assert ours == outcomes(cluster)
            finally:
                real.kill()


def stored_credentials(data):
    with contextlib.closing(sqlite3.connect(data)) as database:
        ((text,),) = database.execute("SELECT value FROM settings WHERE name = 'credentials'")
    return Credentials(**json.loads(text))


def test_the_published_authorities_verify_users_and_the_front_proxy_and_not_each_others(tmp_path):
    data = tmp_path / "cluster.db"
    with fakecp.Cluster(preset="kubernetes", nodes=0, controllers="csrsigning", data=data) as cluster:
        first = cluster.request("GET", TRUST)
        user = x509.load_pem_x509_certificate(issued(cluster, tmp_path, "CN=front-proxy-client").read_bytes())
    with fakecp.Cluster(preset="kubernetes", controllers="none", data=data) as cluster:
        assert cluster.request("GET", TRUST) == first
    proxy = x509.load_pem_x509_certificate(stored_credentials(data).front_proxy_pem().encode())
    clients, proxies = (
        x509.load_pem_x509_certificate(first["data"].pop(f"{prefix}client-ca-file").encode())
        for prefix in ("", "requestheader-")
    )
    user.verify_directly_issued_by(clients)
    proxy.verify_directly_issued_by(proxies)
    assert clients.public_key() != proxies.public_key()
    assert first["data"] == {
        "requestheader-allowed-names": '["front-proxy-client"]',
        "requestheader-extra-headers-prefix": '["X-Remote-Extra-"]',
        "requestheader-group-headers": '["X-Remote-Group"]',
        "requestheader-username-headers": '["X-Remote-User"]',
    }


def test_the_config_map_comes_back_and_keeps_what_others_add(fake_cluster):
    first, other = fake_cluster.request("GET", TRUST), Credentials.generate().authority
    fake_cluster.request("DELETE", TRUST)
    fake_cluster.settle()
    again = fake_cluster.request("GET", TRUST)
    assert again["data"] == first["data"]
    again["data"] = {"client-ca-file": other, "requestheader-allowed-names": '["mine"]', "stray": "x"}
    fake_cluster.request("PUT", TRUST, again)
    fake_cluster.settle()
    assert fake_cluster.request("GET", TRUST)["data"] == first["data"] | {
        "client-ca-file": other + first["data"]["client-ca-file"],
        "requestheader-allowed-names": '["mine","front-proxy-client"]',
    }
