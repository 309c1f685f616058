import base64
from collections.abc import Iterable

from fakecp.api import meta
from fakecp.api.meta import Object, ObjectKey
from fakecp.api.resources import SECRETS, SERVICE_ACCOUNTS
from fakecp.controllers.core.reconciling import with_annotations
from fakecp.sdk.controller import Controller, Watch

TYPE = "kubernetes.io/service-account-token"
ACCOUNT_NAME, ACCOUNT_UID = "kubernetes.io/service-account.name", "kubernetes.io/service-account.uid"
LONGEST_SECONDS = 2**32


class TokenSecrets(Controller[ObjectKey]):
    """Fill in the secrets that ask for a service account's token, and delete those whose account is gone."""

    def watches(self) -> Iterable[Watch[ObjectKey]]:
        yield Watch(SECRETS, lambda old, new: [meta.key(new)] if new and new.get("type") == TYPE else [])
        yield Watch(SERVICE_ACCOUNTS, self._secrets_of)

    async def reconcile(self, key: ObjectKey) -> None:
        secret = self.client.find(SECRETS, key)
        if secret is None or secret.get("type") != TYPE or meta.is_deleting(secret):
            return
        asked = meta.annotations(secret)
        account = self.client.find(SERVICE_ACCOUNTS, ObjectKey(key.namespace, asked.get(ACCOUNT_NAME, "")))
        if account is None or asked.get(ACCOUNT_UID) not in (None, "", meta.uid(account)):
            await self.client.delete(SECRETS, key, uid=meta.uid(secret))
            return
        data = {"namespace": _encoded(key.namespace)} | secret.get("data", {})
        if root_ca := self.context.environment.root_ca:
            data["ca.crt"] = _encoded(root_ca)
        data["token"] = data.get("token") or _encoded(await self._token(account, secret))
        if data != secret.get("data"):
            filled = with_annotations(secret, {ACCOUNT_UID: meta.uid(account)}) | {"data": data}
            await self.client.update(SECRETS, filled)

    def _secrets_of(self, old: Object | None, new: Object | None) -> Iterable[ObjectKey]:
        nearby = self.client.list(SECRETS, meta.namespace(old)) if old else ()
        return [meta.key(secret) for secret in nearby if secret.get("type") == TYPE]

    async def _token(self, account: Object, secret: Object) -> str:
        spec = {"expirationSeconds": LONGEST_SECONDS, "boundObjectRef": meta.owner_reference(secret, controller=False)}
        asked = {"metadata": {"namespace": meta.namespace(account), "name": meta.name(account)}, "spec": spec}
        return str((await self.client.create(SERVICE_ACCOUNTS, asked, "token"))["status"]["token"])


def _encoded(text: str) -> str:
    return base64.b64encode(text.encode()).decode()
