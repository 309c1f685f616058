"""Ask a local command's readiness probe on loopback, in real time, until it has passed once."""

import asyncio
import contextlib
import http.client
import socket
import ssl

from fakecp.api.meta import Object
from fakecp.domain import pods
from fakecp.sdk.process import Process

PERIOD_SECONDS = 0.05
LOOPBACK = "127.0.0.1"


async def probe_until_ready(process: Process) -> None:
    probe = process.container["readinessProbe"]
    if "exec" in probe:
        process.log("fakecp runs no command that a pod names, so the exec readiness probe counts as passed")
    else:
        while not await asyncio.to_thread(_passes, process.pod, probe):
            await asyncio.sleep(PERIOD_SECONDS)
    process.pass_probe()


def _passes(pod: Object, probe: Object) -> bool:
    """A gRPC probe passes once its port is open."""
    action = probe.get("httpGet") or probe.get("tcpSocket") or probe["grpc"]
    port, timeout = pods.port_number(pod, action["port"]) or 0, probe.get("timeoutSeconds", 1)
    try:
        if "httpGet" not in probe:
            socket.create_connection((LOOPBACK, port), timeout).close()
            return True
        with contextlib.closing(_connection(action.get("scheme"), port, timeout)) as connection:
            headers = {each["name"]: each["value"] for each in action.get("httpHeaders", ())}
            connection.request("GET", f"/{action.get('path', '').lstrip('/')}", headers=headers)
            return 200 <= connection.getresponse().status < 400
    except (OSError, ValueError, http.client.HTTPException):
        return False


def _connection(scheme: str | None, port: int, timeout: int) -> http.client.HTTPConnection:
    if scheme != "HTTPS":
        return http.client.HTTPConnection(LOOPBACK, port, timeout=timeout)
    # As the kubelet does, a probe takes any certificate.
    trusting = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    trusting.check_hostname, trusting.verify_mode = False, ssl.CERT_NONE
    return http.client.HTTPSConnection(LOOPBACK, port, timeout=timeout, context=trusting)
