"""Run a real Kubernetes control plane on loopback, to compare with.

    python -m tools.reference DIR [--controllers] [--kubernetes-version MINOR] [--flag=FLAG]... [-- COMMAND...]

It starts etcd and kube-apiserver as envtest does (no fsync, RBAC on), writes DIR/kubeconfig and serves
until interrupted, or for as long as COMMAND runs with KUBECONFIG set. The binaries come from PATH;
`make tools` installs them into .tools/bin. Those of another release than the default one are installed into
build/kubernetes when they are first needed, which takes micromamba.
"""

import argparse
import base64
import contextlib
import json
import os
import secrets
import shutil
import signal
import socket
import ssl
import subprocess
import sys
import time
import urllib.request
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from fakecp.schema import releases

READY_TIMEOUT_SECONDS = 180
UNLIMITED = ("--leader-elect=false", "--secure-port=0", "--kube-api-qps=5000", "--kube-api-burst=5000")


def binary(name: str) -> str:
    found = shutil.which(name)
    if found is None:
        raise FileNotFoundError(f"{name} is not on PATH: run `make tools`")
    return found


def installed(release: releases.Release) -> Path:
    """The folder with the programs of a release that is not the default one."""
    prefix = Path(__file__).parent.parent / "build/kubernetes" / release.version
    if not prefix.exists():
        create = [binary("micromamba"), "create", "--yes", "--quiet", "--prefix", str(prefix), "--channel=conda-forge"]
        subprocess.run([*create, f"kubernetes-server={release.version[1:]}"], check=True)
    return prefix / "bin"


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


@dataclass
class Reference:
    home: Path
    release: releases.Release = releases.DEFAULT
    port: int = field(default_factory=free_port)
    token: str = field(default_factory=lambda: secrets.token_hex(16))
    processes: list[subprocess.Popen[bytes]] = field(default_factory=list)
    ready_seconds: float = 0.0

    @property
    def server(self) -> str:
        return f"https://127.0.0.1:{self.port}"

    @property
    def kubeconfig(self) -> Path:
        return self.home / "kubeconfig"

    def read(self, path: str, accept: str = "application/json") -> bytes:
        headers = {"Authorization": f"Bearer {self.token}", "Accept": accept}
        context = ssl.create_default_context(cafile=self.home / "tls.crt")
        request = urllib.request.Request(self.server + path, headers=headers)
        with urllib.request.urlopen(request, context=context, timeout=30) as response:
            return bytes(response.read())

    def get(self, path: str, accept: str = "application/json") -> Any:
        return json.loads(self.read(path, accept))

    def start_controller_manager(self) -> None:
        keys = [f"--root-ca-file={self.home}/tls.crt", f"--service-account-private-key-file={self.home}/tls.key"]
        self.spawn("kube-controller-manager", f"--kubeconfig={self.kubeconfig}", *UNLIMITED, *keys)

    def start_scheduler(self) -> None:
        self.spawn("kube-scheduler", f"--kubeconfig={self.kubeconfig}", *UNLIMITED)

    def binary(self, name: str) -> str:
        return (
            binary(name) if self.release is releases.DEFAULT or name == "etcd" else str(installed(self.release) / name)
        )

    def spawn(self, name: str, *flags: str) -> None:
        with (self.home / f"{name}.log").open("wb") as log:
            self.processes.append(subprocess.Popen([self.binary(name), *flags], stdout=log, stderr=log))


@contextlib.contextmanager
def running(
    home: Path, *, controllers: bool = False, release: releases.Release = releases.DEFAULT, flags: Sequence[str] = ()
) -> Iterator[Reference]:
    """With `controllers`, kube-controller-manager and kube-scheduler run too, their rate limits lifted.

    The flags are kube-apiserver's.
    """
    home.mkdir(parents=True, exist_ok=True)
    reference = Reference(home.resolve(), release)
    _write_credentials(reference)
    began = time.monotonic()
    try:
        _start_api_server(reference, flags, service_account_admission=controllers)
        _wait_until_ready(reference)
        reference.ready_seconds = time.monotonic() - began
        if controllers:
            reference.start_controller_manager()
            reference.start_scheduler()
        yield reference
    finally:
        for process in reversed(reference.processes):
            process.kill()
            process.wait()


def _write_credentials(reference: Reference) -> None:
    home = reference.home
    request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN=reference"
    files = ["-keyout", str(home / "tls.key"), "-out", str(home / "tls.crt")]
    names = ["-addext", "subjectAltName=IP:127.0.0.1,DNS:localhost"]
    subprocess.run([binary("openssl"), *request.split(), *names, *files], check=True, capture_output=True)
    (home / "tokens.csv").write_text(f"{reference.token},admin,admin,system:masters\n")
    authority = base64.b64encode((home / "tls.crt").read_bytes()).decode()
    cluster = {"server": reference.server, "certificate-authority-data": authority}
    kubeconfig = {
        "apiVersion": "v1",
        "kind": "Config",
        "current-context": "reference",
        "clusters": [{"name": "reference", "cluster": cluster}],
        "users": [{"name": "admin", "user": {"token": reference.token}}],
        "contexts": [{"name": "reference", "context": {"cluster": "reference", "user": "admin"}}],
    }
    reference.kubeconfig.write_text(json.dumps(kubeconfig))


def _start_api_server(reference: Reference, flags: Sequence[str], *, service_account_admission: bool) -> None:
    home, etcd = reference.home, f"http://127.0.0.1:{free_port()}"
    reference.spawn(
        "etcd",
        f"--data-dir={home}/etcd",
        "--unsafe-no-fsync",
        f"--listen-client-urls={etcd}",
        f"--advertise-client-urls={etcd}",
        f"--listen-peer-urls=http://127.0.0.1:{free_port()}",
    )
    reference.spawn(
        "kube-apiserver",
        f"--etcd-servers={etcd}",
        f"--secure-port={reference.port}",
        "--bind-address=127.0.0.1",
        "--advertise-address=127.0.0.1",
        "--endpoint-reconciler-type=none",
        "--allow-privileged=true",
        f"--tls-cert-file={home}/tls.crt",
        f"--tls-private-key-file={home}/tls.key",
        f"--token-auth-file={home}/tokens.csv",
        "--authorization-mode=RBAC",
        "--service-cluster-ip-range=10.96.0.0/16",
        "--service-account-issuer=https://kubernetes.default.svc.cluster.local",
        f"--service-account-key-file={home}/tls.crt",
        f"--service-account-signing-key-file={home}/tls.key",
        *([] if service_account_admission else ["--disable-admission-plugins=ServiceAccount"]),
        *flags,
    )


def _wait_until_ready(reference: Reference) -> None:
    deadline = time.monotonic() + READY_TIMEOUT_SECONDS
    while True:
        with contextlib.suppress(OSError):
            reference.read("/readyz")
            reference.read("/api/v1/namespaces/default")
            return
        if time.monotonic() > deadline or any(process.poll() is not None for process in reference.processes):
            raise RuntimeError(f"the reference did not become ready: see the logs in {reference.home}")
        time.sleep(0.02)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("home", type=Path, metavar="DIR")
    parser.add_argument("--controllers", action="store_true")
    parser.add_argument("--kubernetes-version", choices=releases.RELEASES, default=releases.DEFAULT.minor)
    parser.add_argument("--flag", action="append", default=[], help="one more for kube-apiserver")
    parser.add_argument("command", nargs="*", metavar="COMMAND")
    arguments = parser.parse_intermixed_args()
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    release = releases.RELEASES[arguments.kubernetes_version]
    serving = running(arguments.home, controllers=arguments.controllers, release=release, flags=arguments.flag)
    with contextlib.suppress(KeyboardInterrupt), serving as real:
        if arguments.command:
            sys.exit(subprocess.call(arguments.command, env=os.environ | {"KUBECONFIG": str(real.kubeconfig)}))
        print(f"export KUBECONFIG={real.kubeconfig}", flush=True)
        signal.pause()


if __name__ == "__main__":
    main()
