import hashlib
import itertools
from collections.abc import Iterable, Iterator, Sequence

import orjson

from fakecp.api import labels, meta, resources
from fakecp.api.errors import Conflict, StatusError
from fakecp.api.meta import Object, ObjectKey
from fakecp.api.resources import CRDS, DEPLOYMENTS, NAMESPACES, SECRETS, SERVICE_ACCOUNTS, Resource
from fakecp.controllers.core import reconciling
from fakecp.controllers.openshift.olm import Wanted, checks, deployments, listed, named, permissions
from fakecp.controllers.openshift.olm.checks import Phase
from fakecp.gocompat import times
from fakecp.openshift import PROXIES, olm
from fakecp.openshift.olm import CSVS, OPERATOR_CONDITIONS, OPERATOR_GROUPS
from fakecp.sdk.controller import Controller, Requeue, Watch

HASH, CONVERTED_BY = "olm.content-hash", "olm.converted-by"
TIMEOUT_SECONDS, RETRY_SECONDS, MAX_CONDITIONS = 300, 60, 20
SUCCEEDED = Phase("Succeeded", "InstallSucceeded", "install strategy completed with no errors")
TIMED_OUT = Phase("Failed", "InstallCheckFailed", "install timeout")
OWNED = (
    *(resources.MUTATING_WEBHOOKS, resources.VALIDATING_WEBHOOKS, DEPLOYMENTS, resources.SERVICES, SECRETS),
    *(resources.ROLE_BINDINGS, resources.CLUSTER_ROLE_BINDINGS, resources.ROLES, resources.CLUSTER_ROLES),
    *(SERVICE_ACCOUNTS, OPERATOR_CONDITIONS),
)


def by_owners_namespace(obj: Object) -> Iterable[str]:
    return [value for key, value in meta.labels(obj).items() if key == olm.OWNER_NAMESPACE]


class Installer(Controller[str]):
    """Its key is a namespace. That has one OperatorGroup, which says what the operators there watch."""

    def watches(self) -> Iterable[Watch[str]]:
        for resource in (CSVS, OPERATOR_GROUPS):
            yield Watch(resource, lambda old, new: [meta.namespace(old or new or {})])
        for resource in OWNED:
            yield Watch(resource, lambda old, new: by_owners_namespace(old or new or {}))
        yield Watch(SERVICE_ACCOUNTS, lambda old, new: [] if old or not new else self._homes(meta.namespace(new)))
        for resource in (CRDS, NAMESPACES, PROXIES, CSVS):
            yield Watch(resource, lambda old, new: self._homes())

    def _homes(self, namespace: str = "") -> list[str]:
        return [meta.namespace(group) for group in self.client.list(OPERATOR_GROUPS, namespace)]

    async def reconcile(self, key: str) -> Requeue | None:
        groups = self.client.list(OPERATOR_GROUPS, key)
        for group in groups:
            if (targets := self._targets(group)) != meta.dig(group, "status", "namespaces"):
                status = {"namespaces": targets, "lastUpdated": self.clock.timestamp()}
                await self.client.update(OPERATOR_GROUPS, group | {"status": status}, "status")
        csvs, home = self.client.list(CSVS, key), self.client.find(NAMESPACES, ObjectKey("", key))
        present = set(map(meta.name, csvs))
        await self._end_conversions(key, present)
        for resource, obj in self._owned_in(key):
            if meta.labels(obj).get(olm.OWNER) not in present:
                await self.client.delete(resource, meta.key(obj), uid=meta.uid(obj))
        active = [csv for csv in csvs if home and not meta.is_deleting(home) and not meta.is_deleting(csv)]
        return reconciling.soonest([await self._advance(csv, groups) for csv in active])

    def _targets(self, group: Object) -> list[str]:
        spec = group.get("spec", {})
        if spec.get("targetNamespaces") or not any(spec.get("selector", {}).values()):
            return sorted(set(spec.get("targetNamespaces") or olm.ALL_NAMESPACES))
        selector = labels.from_object(spec["selector"])
        return [meta.name(each) for each in self.client.list(NAMESPACES) if selector.matches(meta.labels(each))]

    def _owned_in(self, namespace: str) -> list[Wanted]:
        return [(each, obj) for each in OWNED for obj in self.client.indexed(each, by_owners_namespace, namespace)]

    async def _end_conversions(self, namespace: str, present: set[str]) -> None:
        """A CRD outlives its operator, and its objects could not be read while it calls for that."""
        for crd in self.client.list(CRDS):
            home, _, name = meta.annotations(crd).get(CONVERTED_BY, "").partition("/")
            if home == namespace and name not in present:
                released: Object = {"metadata": {"annotations": {CONVERTED_BY: None}}}
                released["spec"] = {"conversion": {"strategy": "None", "webhook": None}}
                await self.client.patch(CRDS, meta.key(crd), released)

    async def _advance(self, csv: Object, groups: Sequence[Object]) -> float | None:
        """Returns when to look again."""
        targets, version = self._targets(groups[0]) if groups else [], self.context.environment.version
        obstacles = checks.of_group(csv, groups, targets), checks.of_content(self.client, csv, targets, version)
        if obstacle := next(itertools.chain(*obstacles), None):
            await self._report(csv, obstacle)
            return None
        membership = {"olm.operatorGroup": meta.name(groups[0]), "olm.operatorNamespace": meta.namespace(csv)}
        if (member := reconciling.with_annotations(csv, membership | {checks.TARGETS: ",".join(targets)})) != csv:
            csv = await self.client.update(CSVS, member)
        try:
            await self._install(csv, targets)
        except Conflict:
            raise
        except StatusError as error:
            await self._report(csv, Phase("Failed", "InstallComponentFailed", f"install strategy failed: {error}"))
            return self.clock.now() + RETRY_SECONDS
        waiting, status = next(self._waiting(csv), None), csv.get("status", {})
        began = status.get("lastTransitionTime") if status.get("phase") == "Installing" else None
        deadline = (times.parse_timestamp(began) if began else self.clock.now()) + TIMEOUT_SECONDS
        if waiting is None or deadline <= self.clock.now() or status.get("reason") == TIMED_OUT.reason:
            await self._report(csv, TIMED_OUT if waiting else SUCCEEDED)
            return None
        await self._report(csv, Phase("Installing", "InstallWaiting", f"installing: {waiting}"))
        return deadline

    def _waiting(self, csv: Object) -> Iterator[str]:
        for name in (each["name"] for each in listed(csv, "install", "spec", "deployments")):
            found = self.client.find(DEPLOYMENTS, ObjectKey(meta.namespace(csv), name))
            if why := deployments.unreadiness(found) if found else f"missing deployment with name={name}":
                yield f"waiting for deployment {name} to become ready: {why}"

    async def _install(self, csv: Object, targets: list[str]) -> None:
        home, specs = meta.namespace(csv), listed(csv, "install", "spec", "deployments")
        # These are made once, because the bundle, the operator and other controllers add to them.
        once = [named(SERVICE_ACCOUNTS, home, account) for account in permissions.accounts(csv)]
        once.append(named(OPERATOR_CONDITIONS, home, meta.name(csv), spec={"deployments": [s["name"] for s in specs]}))
        for resource, obj in once:
            if self.client.find(resource, meta.key(obj)) is None:
                await self.client.create(resource, _owned_by(csv, obj))
        existing = [each for each in targets if not each or self.client.find(NAMESPACES, ObjectKey("", each))]
        wanted = [*permissions.of_operator(csv, existing), *permissions.of_users(csv)]
        proxy = meta.dig(self.client.find(PROXIES, ObjectKey("", "cluster")), "status") or {}
        conversions: dict[str, Object] = {}
        for spec in specs:
            tls = None
            if webhooks := deployments.webhooks_of(csv, spec):
                secret = self.client.find(SECRETS, ObjectKey(home, deployments.secret_name(spec)))
                tls = deployments.certificate(csv, spec, secret)
                wanted += [*deployments.serving(csv, spec, tls), *deployments.configurations(csv, spec, targets, tls)]
                for each in (each for each in webhooks if each["type"] == "ConversionWebhook"):
                    called = {"clientConfig": deployments.client_config(csv, spec, each, tls)}
                    called["conversionReviewVersions"] = each["admissionReviewVersions"]
                    conversions |= dict.fromkeys(each["conversionCRDs"], called)
            wanted.append(deployments.deployment_of(csv, spec, proxy, tls))
        # Webhooks come last: one that is not served yet may refuse what its own Deployment needs.
        for resource, obj in sorted(wanted, key=lambda pair: pair[0] in deployments.CONFIGURATIONS.values()):
            await self._ensure(csv, resource, obj)
        for name, called in conversions.items():
            crd, conversion = (
                await self.client.get(CRDS, ObjectKey("", name)),
                {"strategy": "Webhook", "webhook": called},
            )
            if crd["spec"].get("conversion") != conversion:
                marked = reconciling.with_annotations(crd, {CONVERTED_BY: str(meta.key(csv))})
                await self.client.update(CRDS, reconciling.with_spec(marked, conversion=conversion))
        kept = {(resource, meta.key(obj)) for resource, obj in wanted}
        for resource, obj in self._owned_in(home):
            is_made_here = HASH in meta.labels(obj) and meta.labels(obj).get(olm.OWNER) == meta.name(csv)
            if is_made_here and (resource, meta.key(obj)) not in kept:
                await self.client.delete(resource, meta.key(obj), uid=meta.uid(obj))

    async def _ensure(self, csv: Object, resource: Resource, wanted: Object) -> None:
        """An object is replaced when what the CSV asks for has changed. One that another CSV made is shared."""
        digest = hashlib.sha256(orjson.dumps(wanted, option=orjson.OPT_SORT_KEYS)).hexdigest()[:16]
        obj = _owned_by(csv, meta.with_metadata(wanted, labels=meta.labels(wanted) | {HASH: digest}))
        existing = self.client.find(resource, meta.key(obj))
        if existing is None:
            await self.client.create(resource, obj)
            return
        has = meta.labels(existing)
        is_others = olm.OWNER in has and (has.get(olm.OWNER_NAMESPACE), has[olm.OWNER]) != meta.key(csv)
        if has.get(HASH) != digest and not is_others:
            await self.client.update(
                resource, meta.with_metadata(obj, resourceVersion=meta.of(existing)["resourceVersion"])
            )

    async def _report(self, csv: Object, now_in: Phase) -> None:
        old, now = csv.get("status", {}), self.clock.timestamp()
        said = {"phase": now_in.phase, "reason": now_in.reason, "message": now_in.message}
        if said.items() <= old.items() and old.get("requirementStatus", []) == list(now_in.missing):
            return
        since = old.get("lastTransitionTime", now) if old.get("phase") == now_in.phase else now
        entry = said | {"lastUpdateTime": now, "lastTransitionTime": since}
        history = [*old.get("conditions", ()), entry][-MAX_CONDITIONS:]
        status = entry | {"conditions": history, "requirementStatus": list(now_in.missing)}
        await self.client.update(CSVS, csv | {"status": status}, "status")
        record = self.events.warning if now_in.phase == "Failed" else self.events.normal
        await record(csv, now_in.reason, now_in.message)


def _owned_by(csv: Object, obj: Object) -> Object:
    owners = [olm.owner_reference(csv)] if meta.namespace(obj) == meta.namespace(csv) else None
    return meta.with_metadata(obj, labels=meta.labels(obj) | olm.owner_labels(csv), ownerReferences=owners)
