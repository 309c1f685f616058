import base64
from collections.abc import Iterable

from fakecp.api import meta
from fakecp.api.meta import Object, ObjectKey
from fakecp.api.resources import SECRETS, SERVICE_ACCOUNTS
from fakecp.controllers.core.reconciling import with_annotations
from fakecp.controllers.runtime.controller import Controller, Watch

TOKEN_TYPE = "kubernetes.io/service-account-token"
ACCOUNT_NAME, ACCOUNT_UID = "kubernetes.io/service-account.name", "kubernetes.io/service-account.uid"
LONGEST_LIFE_SECONDS = 2**32


def by_account(secret: Object) -> Iterable[str]:
    return (str(_account_key(secret)),) if secret.get("type") == TOKEN_TYPE else ()


class AccountSecrets(Controller[ObjectKey]):
    """Put a token into each Secret that asks for one, and delete the Secret with its service account."""

    def watches(self) -> Iterable[Watch[ObjectKey]]:
        yield Watch(SECRETS, lambda old, new: [meta.key(new)] if new and by_account(new) else ())
        yield Watch(SERVICE_ACCOUNTS, self._account_changed)

    def _account_changed(self, old: Object | None, new: Object | None) -> Iterable[ObjectKey]:
        return map(meta.key, self.client.indexed(SECRETS, by_account, str(meta.key(old)))) if old and not new else ()

    async def reconcile(self, key: ObjectKey) -> None:
        secret = self.client.find(SECRETS, key)
        if secret is None or meta.is_deleting(secret) or not by_account(secret):
            return
        account = self.client.find(SERVICE_ACCOUNTS, _account_key(secret))
        if account is None or meta.annotations(secret).get(ACCOUNT_UID, meta.uid(account)) != meta.uid(account):
            await self.client.delete(SECRETS, key, uid=meta.uid(secret))
            return
        given = secret.get("data", {})
        data = given | {
            "ca.crt": _encoded(self.context.environment.root_ca),
            "namespace": given.get("namespace") or _encoded(key.namespace),
            "token": given.get("token") or _encoded(await self._token(account, secret)),
        }
        if data != given:
            await self.client.update(
                SECRETS, with_annotations(secret, {ACCOUNT_UID: meta.uid(account)}) | {"data": data}
            )

    async def _token(self, account: Object, secret: Object) -> str:
        """Bound to the Secret, so that deleting that revokes it."""
        bound = meta.owner_reference(secret, controller=False)
        spec = {"expirationSeconds": LONGEST_LIFE_SECONDS, "boundObjectRef": bound}
        request = {"metadata": meta.key(account)._asdict(), "spec": spec}
        return str((await self.client.create(SERVICE_ACCOUNTS, request, "token"))["status"]["token"])


def _account_key(secret: Object) -> ObjectKey:
    return ObjectKey(meta.namespace(secret), meta.annotations(secret).get(ACCOUNT_NAME, ""))


def _encoded(text: str) -> str:
    return base64.b64encode(text.encode()).decode()
