"""Bring a cluster up, and take it down again."""

import contextlib
import tempfile
from collections.abc import AsyncIterator
from dataclasses import dataclass
from pathlib import Path

from starlette.types import ASGIApp

from fakecp.api.errors import UsageError
from fakecp.api.meta import ObjectKey
from fakecp.api.resources import SERVICE_ACCOUNTS
from fakecp.auth.flags import AuthFlags
from fakecp.cluster import building, origin
from fakecp.cluster.config import Config
from fakecp.control import application
from fakecp.control.plane import ControlPlane
from fakecp.files import kubeconfig
from fakecp.gocompat import times
from fakecp.server import listener
from fakecp.storage.log import RevisionLog

LOOPBACK = {"0.0.0.0": "127.0.0.1", "::": "::1"}


@dataclass(frozen=True)
class Running:
    plane: ControlPlane
    server: str
    kubeconfig: Path
    folder: Path
    """Private, and gone when the cluster stops."""
    app: ASGIApp

    async def kubeconfig_as(self, account: str) -> Path:
        namespace, _, name = account.partition("/")
        asked = {"metadata": {"namespace": namespace, "name": name}, "spec": {"expirationSeconds": int(times.YEAR)}}
        if not (namespace and name and self.plane.client.find(SERVICE_ACCOUNTS, ObjectKey(namespace, name))):
            raise UsageError(f"there is no service account {account!r}: name it NS/NAME, and create it with -f")
        token = (await self.plane.client.create(SERVICE_ACCOUNTS, asked, "token"))["status"]["token"]
        path = self.folder / "service-account"
        kubeconfig.write(path, self.server, self.plane.credentials.authority, token, namespace)
        return path


@contextlib.asynccontextmanager
async def running(config: Config, auth: AuthFlags | None = None) -> AsyncIterator[Running]:
    auth = auth or AuthFlags()
    async with contextlib.AsyncExitStack() as stack:
        log = stack.enter_context(contextlib.closing(RevisionLog(config.data)))
        origin.check(config, log)
        # A data file remembers its port, so that the kubeconfigs handed out before a restart go on working.
        wanted_port = int(log.setting("port") or 0) if config.port is None else config.port
        listening = stack.enter_context(listener.bind(config.host, wanted_port, allow_remote=config.allow_remote))
        port = listening.getsockname()[1]
        log.set_setting("port", str(port))

        host = LOOPBACK.get(config.host, config.host)
        server = f"https://[{host}]:{port}" if ":" in host else f"https://{host}:{port}"
        plane = await stack.enter_async_context(building.build(config, log, server, auth))

        serving_pem = plane.credentials.serving_pem([host, "127.0.0.1", "::1", "localhost", *config.tls_names])
        app: ASGIApp = application.of(plane)
        clients = plane.credentials.authority + auth.client_authorities
        if config.audit_log_path:
            from fakecp.server.audit.log import audited

            app = stack.enter_context(audited(app, plane.registry, config.audit_log_path, config.audit_policy_file))
        await stack.enter_async_context(listener.serving(app, listening, serving_pem, clients))

        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="fakecp-")))
        path = config.kubeconfig or folder / "kubeconfig"
        kubeconfig.write(path, server, plane.credentials.authority, plane.credentials.admin_token)
        yield Running(plane, server, path.resolve(), folder, app)
