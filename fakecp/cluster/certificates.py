"""The parts of a cluster that need its certificate authorities."""

import functools

from fakecp.api import users
from fakecp.auth.credentials import FRONT_PROXY_CLIENT, Credentials
from fakecp.auth.flags import AuthFlags
from fakecp.controllers.certificates import trust
from fakecp.controllers.certificates.signer import Signer
from fakecp.sdk.controller import ControllerEntry, system_account
from fakecp.sdk.extension import Extension, Seeder


def extension(credentials: Credentials, flags: AuthFlags) -> Extension:
    async def seed(seeder: Seeder) -> None:
        seeder.plant([trust.config_map(_published(credentials, flags))])

    signer = ControllerEntry(
        "certificatesigningrequest-signing-controller",
        functools.partial(Signer, credentials.sign),
        system_account("certificate-controller"),
        aliases=("csrsigning",),
    )
    return Extension("certificates", controllers=[signer], seed=seed)


def publisher(credentials: Credentials, flags: AuthFlags) -> ControllerEntry:
    """It belongs to the API server, so `--controllers` has no say in it."""
    factory = functools.partial(trust.TrustPublisher, _published(credentials, flags))
    return ControllerEntry("cluster-authentication-trust-controller", factory, users.API_SERVER, "kube-apiserver")


def _published(credentials: Credentials, flags: AuthFlags) -> dict[str, str]:
    if flags.is_bare:
        return trust.published(flags.client_authorities, "", "")
    clients = credentials.authority + flags.client_authorities
    return trust.published(clients, credentials.front_proxy_authority, FRONT_PROXY_CLIENT)
