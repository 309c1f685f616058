"""The clients that users have. Each returns the milliseconds of one pod's creation."""

import http.client
import subprocess
from pathlib import Path
from typing import Any

import orjson

from bench import objects
from bench.servers import Server, seconds
from bench.wire import JSON, Link

ROOT = Path(__file__).parent.parent
CREATES = 500


class Standard(Link):
    """Python's own http.client, on a connection that is kept alive."""

    def __init__(self, kubeconfig: Path) -> None:
        super().__init__(kubeconfig)
        self._http = http.client.HTTPConnection(*self.socket.getpeername()[:2])
        self._http.sock = self.socket
        self._fields = dict(line.split(": ", 1) for line in self._headers.splitlines())

    def request(self, method: str, path: str, body: Any = None, content_type: str = JSON) -> bytes:
        payload = None if body is None else orjson.dumps(body)
        self._http.request(method, path, payload, self._fields | {"Content-Type": content_type})
        answer = self._http.getresponse()
        content = answer.read()
        assert answer.status < 300, content
        return content


def official_python(server: Server) -> float:
    from kubernetes import client, config

    core = client.CoreV1Api(config.new_client_from_config(str(server.kubeconfig)))
    core.create_namespaced_pod("default", objects.pod("python"))
    pods = [objects.pod(f"python-{index}") for index in range(CREATES)]
    return 1000 * seconds(lambda: [core.create_namespaced_pod("default", pod) for pod in pods]) / CREATES


def client_go(server: Server) -> float:
    program = ROOT / "build/bench-creates"
    subprocess.run(
        ["go", "build", "-o", program, ROOT / "bench/creates.go"], cwd=ROOT / "examples/go-operator", check=True
    )
    pod = orjson.dumps(objects.pod("go"))
    return float(subprocess.check_output([program, server.kubeconfig, str(CREATES)], input=pod))
