"""Ask a local command's probes, in real time. The kubelet samples their latest answers on the Clock."""

import asyncio
import contextlib
import http.client
import socket
import ssl
import time
from collections.abc import Callable

from fakecp.api.field import quote
from fakecp.api.meta import Object
from fakecp.controllers.local_commands import grpc_health
from fakecp.domain import pods
from fakecp.sdk.process import Process

KINDS = ("startupProbe", "readinessProbe", "livenessProbe")
BOOTING_SECONDS, RUNNING_SECONDS = 0.05, 1.0
"""From one look to the next."""

Connect = Callable[[int, float], socket.socket]
"""Takes a port of the program and a timeout."""


def ports(pod: Object, container: Object) -> set[int]:
    actions = (_action(container[kind]) for kind in KINDS if kind in container)
    return {number for action in actions if action and (number := pods.port_number(pod, action["port"]))}


async def keep_asking(process: Process, kind: str, connect: Connect) -> None:
    probe = process.container[kind]
    if _action(probe) is None:
        process.log(f"fakecp runs no command that a pod names, so the exec {kind} counts as passed")
        process.report_probe(kind, None)
        return
    # A process boots in real time, however far a test moves the Clock meanwhile.
    booted_at = time.monotonic() + max(probe.get("initialDelaySeconds", 0), probe["periodSeconds"])
    while True:
        failure = await asyncio.to_thread(_ask, process.pod, probe, connect)
        if failure and time.monotonic() < booted_at:
            await asyncio.sleep(BOOTING_SECONDS)
            continue
        process.report_probe(kind, failure)
        if kind == "startupProbe" and failure is None:
            return
        booted_at = 0
        await asyncio.sleep(RUNNING_SECONDS)


def _action(probe: Object) -> Object | None:
    return probe.get("httpGet") or probe.get("tcpSocket") or probe.get("grpc")


def _ask(pod: Object, probe: Object, connect: Connect) -> str | None:
    """Why it fails, in the kubelet's words."""
    action = _action(probe) or {}
    if not (port := pods.port_number(pod, action["port"])):
        return f"port {action['port']} not found"
    where, path = f"{pod['status'].get('podIP', '')}:{port}", f"/{action.get('path', '').lstrip('/')}"
    url = f"{action.get('scheme', '').lower()}://{where}{path}"
    about = f"Get {quote(url)}: " if "httpGet" in probe else ""
    try:
        with connect(port, probe["timeoutSeconds"]) as channel:
            if "grpc" in probe:
                return grpc_health.failure(channel, action.get("service") or "")
            code = _get(channel, action, port, path) if about else 200
    except ConnectionRefusedError:
        return f"{about}dial tcp {where}: connect: connection refused"
    except TimeoutError:
        late = f"{about}context deadline exceeded (Client.Timeout exceeded while awaiting headers)"
        return late if about else f"dial tcp {where}: i/o timeout"
    except (OSError, ValueError, http.client.HTTPException) as error:
        return f"{about}{error}"
    return None if 200 <= code < 400 else f"HTTP probe failed with statuscode: {code}"


def _get(channel: socket.socket, action: Object, port: int, path: str) -> int:
    if action["scheme"] == "HTTPS":
        # As the kubelet does, a probe takes any certificate.
        trusting = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        trusting.check_hostname, trusting.verify_mode = False, ssl.CERT_NONE
        channel = trusting.wrap_socket(channel)
    headers = {"User-Agent": "kube-probe/1.34", "Accept": "*/*", "Connection": "close"}
    headers |= {each["name"]: each["value"] for each in action.get("httpHeaders", ())}
    with contextlib.closing(http.client.HTTPConnection("127.0.0.1", port)) as connection:
        connection.sock = channel
        connection.request("GET", path, headers=headers)
        with connection.getresponse() as response:
            return response.status
