from collections.abc import Iterable

import orjson

from fakecp.api import meta
from fakecp.api.meta import Object, ObjectKey
from fakecp.api.resources import NAMESPACES, SECRETS, SERVICE_ACCOUNTS
from fakecp.gocompat import times
from fakecp.openshift.certificates import encoded
from fakecp.sdk.controller import Controller, Watch, itself

SECRET_OF_ACCOUNT = "openshift.io/internal-registry-pull-secret-ref"
ACCOUNT_OF_SECRET = "openshift.io/internal-registry-auth-token.service-account"
BINDING = "openshift.io/internal-registry-auth-token.binding"
REGISTRIES = [f"image-registry.openshift-image-registry.svc{domain}:5000" for domain in ("", ".cluster.local")]
KEY, NO_TOKEN = ".dockercfg", encoded("{}")


class PullSecrets(Controller[ObjectKey]):
    """Give each service account a Secret for the internal registry, and put it back when somebody takes it off."""

    def watches(self) -> Iterable[Watch[ObjectKey]]:
        yield Watch(SERVICE_ACCOUNTS, itself)
        yield Watch(SECRETS, _its_account)

    async def reconcile(self, key: ObjectKey) -> None:
        account = self.client.find(SERVICE_ACCOUNTS, key)
        namespace = self.client.find(NAMESPACES, ObjectKey("", key.namespace))
        if account is None or namespace is None or meta.is_deleting(account) or meta.is_deleting(namespace):
            return
        name = meta.annotations(account).get(SECRET_OF_ACCOUNT) or self._name_for(key)
        wanted = meta.with_metadata(account, annotations=meta.annotations(account) | {SECRET_OF_ACCOUNT: name})
        for field in ("secrets", "imagePullSecrets"):
            if all(each.get("name") != name for each in account.get(field, ())):
                wanted[field] = [*account.get(field, ()), {"name": name}]
        if wanted != account:
            await self.client.update(SERVICE_ACCOUNTS, wanted)
        await self._provide(ObjectKey(key.namespace, name), account)

    def _name_for(self, account: ObjectKey) -> str:
        """An operator that replaces its account takes the annotation away, but the Secret is still there."""
        for secret in self.client.indexed(SECRETS, _by_account, str(account)):
            return meta.name(secret)
        return self.context.environment.entropy.name(f"{account.name[:47].rstrip('.')}-dockercfg-")

    async def _provide(self, key: ObjectKey, account: Object) -> None:
        owners = [meta.owner_reference(account, controller=False)]
        secret = self.client.find(SECRETS, key)
        if secret is None:
            metadata = {"annotations": {ACCOUNT_OF_SECRET: meta.name(account)}, "ownerReferences": owners}
            blank = {"type": "kubernetes.io/dockercfg", "data": {KEY: NO_TOKEN}}
            secret = await self.client.create(SECRETS, {"metadata": key._asdict() | metadata} | blank)
        is_current = meta.owners(secret) == owners and secret.get("data", {}).get(KEY) != NO_TOKEN
        if is_current or meta.annotations(secret).get(ACCOUNT_OF_SECRET) != meta.name(account):
            return
        # Upstream's token lasts an hour and is renewed, which would keep an idle cluster at work.
        bound = {"apiVersion": "v1", "kind": "Secret", "name": key.name, "uid": meta.uid(secret)}
        spec = {"boundObjectRef": bound, "expirationSeconds": int(times.YEAR)}
        issued = await self.client.create(
            SERVICE_ACCOUNTS, {"metadata": meta.key(account)._asdict(), "spec": spec}, "token"
        )
        login = {"auth": encoded(f"<token>:{issued['status']['token']}")}
        data = {KEY: encoded(orjson.dumps(dict.fromkeys(REGISTRIES, login)).decode())}
        changes = {"annotations": {BINDING: "bound"}, "ownerReferences": owners}
        await self.client.patch(SECRETS, key, {"metadata": changes, "data": data})


def _by_account(secret: Object) -> Iterable[str]:
    return [str(key) for key in _its_account(secret, None)]


def _its_account(old: Object | None, new: Object | None) -> list[ObjectKey]:
    named = (state for state in (old, new) if state and ACCOUNT_OF_SECRET in meta.annotations(state))
    return [ObjectKey(meta.namespace(secret), meta.annotations(secret)[ACCOUNT_OF_SECRET]) for secret in named]
