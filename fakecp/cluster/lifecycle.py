"""Bring a cluster up, and take it down again."""

import contextlib
import tempfile
from collections.abc import AsyncIterator
from dataclasses import dataclass
from pathlib import Path

from fakecp.cluster import kubeconfig
from fakecp.cluster.config import Config
from fakecp.cluster.plane import ControlPlane
from fakecp.server import listener
from fakecp.storage.log import RevisionLog

LOOPBACK = {"0.0.0.0": "127.0.0.1", "::": "::1"}


@dataclass(frozen=True)
class Running:
    plane: ControlPlane
    server: str
    kubeconfig: Path


@contextlib.asynccontextmanager
async def running(config: Config) -> AsyncIterator[Running]:
    async with contextlib.AsyncExitStack() as stack:
        log = stack.enter_context(contextlib.closing(RevisionLog(config.data)))
        # A data file remembers its port, so that the kubeconfigs handed out before a restart go on working.
        wanted_port = int(log.setting("port") or 0) if config.port is None else config.port
        listening = stack.enter_context(listener.bind(config.host, wanted_port))
        port = listening.getsockname()[1]
        log.set_setting("port", str(port))

        host = LOOPBACK.get(config.host, config.host)
        server = f"https://[{host}]:{port}" if ":" in host else f"https://{host}:{port}"
        plane = ControlPlane(config, log, server)
        stack.callback(plane.stop)
        await plane.start()

        serving_pem = plane.credentials.serving_pem([host, "127.0.0.1", "::1", "localhost"])
        await stack.enter_async_context(listener.serving(plane.application(), listening, serving_pem))

        path = config.kubeconfig or Path(
            stack.enter_context(tempfile.TemporaryDirectory(prefix="fakecp-")), "kubeconfig"
        )
        kubeconfig.write(path, server, plane.credentials.authority, plane.credentials.admin_token)
        yield Running(plane, server, path.resolve())
