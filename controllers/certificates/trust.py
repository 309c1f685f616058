"""The ConfigMap from which aggregated servers and library-go learn how to authenticate their own callers."""

import re
from collections.abc import Iterable, Mapping

import orjson

from fakecp.api import meta
from fakecp.api.meta import Object, ObjectKey
from fakecp.api.resources import CONFIG_MAPS, NAMESPACES
from fakecp.sdk.controller import Context, Controller, Watch

KEY = ObjectKey("kube-system", "extension-apiserver-authentication")
_BUNDLES = ("client-ca-file", "requestheader-client-ca-file")
_LISTS = tuple(
    f"requestheader-{name}" for name in ("allowed-names", "extra-headers-prefix", "group-headers", "username-headers")
)
_CERTIFICATE = re.compile(r"-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----")


def config_map(data: Mapping[str, str]) -> Object:
    named = {"name": KEY.name, "namespace": KEY.namespace}
    return {"kind": "ConfigMap", "apiVersion": "v1", "metadata": named, "data": dict(sorted(data.items()))}


def published(client_authorities: str, front_proxy_authority: str, front_proxy_name: str) -> dict[str, str]:
    """The headers are those of kubeadm and OpenShift."""
    data = {_BUNDLES[0]: _bundle(client_authorities)}
    if front_proxy_authority:
        values = (front_proxy_name, "X-Remote-Extra-", "X-Remote-Group", "X-Remote-User")
        data |= {name: orjson.dumps([value]).decode() for name, value in zip(_LISTS, values, strict=True)}
        data[_BUNDLES[1]] = front_proxy_authority
    return data


class TrustPublisher(Controller[ObjectKey]):
    """Part of the API server. It keeps the authorities and names that others add, as each of several servers would."""

    def __init__(self, required: Mapping[str, str], context: Context) -> None:
        super().__init__(context)
        self._required = required

    def watches(self) -> Iterable[Watch[ObjectKey]]:
        yield Watch(CONFIG_MAPS, lambda old, new: [KEY] if meta.key(new or old or {}) == KEY else [])

    def start(self) -> None:
        self.context.worker.enqueue(KEY)

    async def reconcile(self, key: ObjectKey) -> None:
        existing = self.client.find(CONFIG_MAPS, key)
        if existing is None:
            if self.client.find(NAMESPACES, ObjectKey("", key.namespace)):
                await self.client.create(CONFIG_MAPS, config_map(self._required))
        elif (data := _merged(existing.get("data", {}), self._required)) not in (None, existing.get("data")):
            await self.client.update(CONFIG_MAPS, existing | {"data": data})


def _bundle(text: str) -> str:
    found = _CERTIFICATE.findall(text.replace("\r\n", "\n"))
    return "".join(f"{certificate}\n" for certificate in dict.fromkeys(found))


def _merged(present: Mapping[str, str], required: Mapping[str, str]) -> dict[str, str] | None:
    """None if what is there cannot be read: upstream then leaves it alone."""
    if any(present.get(name) and not _bundle(present[name]) for name in _BUNDLES):
        return None
    try:
        lists = {name: _names(present.get(name)) + _names(required.get(name)) for name in _LISTS}
    except ValueError:
        return None
    data = {name: bundle for name in _BUNDLES if (bundle := _bundle(present.get(name, "") + required.get(name, "")))}
    if _BUNDLES[1] in data:
        data |= {name: orjson.dumps(list(dict.fromkeys(names))).decode() for name, names in lists.items()}
    return data


def _names(text: str | None) -> list[str]:
    names = orjson.loads(text or "[]") or []
    if not isinstance(names, list) or not all(isinstance(name, str) for name in names):
        raise ValueError(text)
    return names
