"""Start a folder's `etcd` and `kube-apiserver` with envtest's flags, without Go."""

import datetime
import http.client
import json
import ssl
import subprocess
import time

from cryptography import x509
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec

from fakecp.auth.credentials import Credentials
from tools.reference import free_port


def key_pem(key):
    form = (serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    return key.private_bytes(*form).decode()


class Plane:
    def __init__(self, assets, home):
        self.assets, self.home, self.port, self.processes = assets, home, free_port(), []
        self.etcd = f"http://127.0.0.1:{free_port()}"
        self.serving, self.clients = Credentials.generate(), Credentials.generate()
        home.mkdir()
        key, begin, rest = self.serving.serving_pem(["127.0.0.1"]).partition("-----BEGIN CERTIFICATE")
        (home / "apiserver.key").write_text(key)
        (home / "apiserver.crt").write_text(begin + rest)
        (home / "clients.crt").write_text(self.clients.authority)
        (home / "sa.key").write_text(self.clients.authority_key)
        urls = [f"--{name}-client-urls={self.etcd}" for name in ("listen", "advertise")]
        self._spawn("etcd", f"--data-dir={home}/etcd", f"--listen-peer-urls=http://127.0.0.1:{free_port()}", *urls)
        self._wait(lambda: http.client.HTTPConnection(self.etcd.removeprefix("http://")), "/health")

    def flags(self, **changes):
        """Names are written with underscores."""
        usual = {
            "allow_privileged": "true",
            "authorization_mode": "RBAC",
            "bind_address": "127.0.0.1",
            "cert_dir": ".",
            "client_ca_file": "clients.crt",
            "disable_admission_plugins": "ServiceAccount",
            "etcd_servers": self.etcd,
            "secure_port": self.port,
            "service_account_issuer": "https://issuer.example.com/",
            "service_account_key_file": "clients.crt",
            "service_account_signing_key_file": "sa.key",
            "service_cluster_ip_range": "10.0.0.0/24",
        }
        return [f"--{name.replace('_', '-')}={value}" for name, value in (usual | changes).items()]

    def start(self, **changes):
        self._spawn("kube-apiserver", *self.flags(**changes))
        self._wait(self._link, "/readyz")
        return self

    def refusal(self, **changes):
        command = [f"{self.assets}/kube-apiserver", *self.flags(**changes)]
        done = subprocess.run(command, cwd=self.home, capture_output=True, text=True, timeout=60)
        assert (done.returncode, done.stderr.count("\n")) == (2, 1), done.stderr
        return done.stderr

    def stop_newest(self):
        self.processes[-1].terminate()
        return self.processes.pop().wait(60)

    def close(self):
        for process in self.processes:
            process.kill()
            process.wait()

    def request(self, method, path, body=None, user="CN=admin,O=system:masters", token=""):
        link = self._link(user)
        try:
            headers = {"Content-Type": "application/json", "Authorization": f"Bearer {token}"}
            link.request(method, path, body and json.dumps(body), headers)
            return json.load(link.getresponse())
        finally:
            link.close()

    def _link(self, user=""):
        tls = ssl.create_default_context(cadata=self.serving.authority)
        if user:
            key, now = ec.generate_private_key(ec.SECP256R1()), datetime.datetime.now(datetime.timezone.utc)
            hour, subject = datetime.timedelta(hours=1), x509.Name.from_rfc4514_string(user)
            draft = x509.CertificateBuilder(None, subject, key.public_key(), 1, now - hour, now + hour)
            (self.home / "user.pem").write_text(key_pem(key) + self.clients.sign(draft))
            tls.load_cert_chain(self.home / "user.pem")
        return http.client.HTTPSConnection("127.0.0.1", self.port, context=tls)

    def _spawn(self, name, *flags):
        with (self.home / "log").open("a") as log:
            how = {"cwd": self.home, "stdin": subprocess.DEVNULL, "stdout": log, "stderr": log}
            self.processes.append(subprocess.Popen([f"{self.assets}/{name}", *flags], **how))

    def _wait(self, connect, path):
        deadline = time.monotonic() + 120
        while self.processes[-1].poll() is None and time.monotonic() < deadline:
            link = connect()
            try:
                link.request("GET", path)
                if link.getresponse().status == 200:
                    return
            except OSError:
                pass
            finally:
                link.close()
            time.sleep(0.02)
        self.close()
        raise AssertionError((self.home / "log").read_text())
