"""Run the enabled plugins in order, and journal their refusals and what they make of a new pod."""

from collections.abc import Awaitable, Callable, Iterable

from fakecp.admission.changes import Tracker
from fakecp.api import meta
from fakecp.api.errors import StatusError
from fakecp.api.meta import Object
from fakecp.api.resources import PODS
from fakecp.sdk import modules
from fakecp.sdk.admission import AdmissionRequest, Operation
from fakecp.sdk.plugin import Plugin, PluginContext, PluginEntry
from fakecp.sdk.resets import Resets

Hook = Callable[[AdmissionRequest], Awaitable[None] | None]


class Chain:
    """Empty until `install`, because plugins need the registry, which needs the chain."""

    _context: PluginContext
    _classes: dict[str, type[Plugin]]

    def __init__(self) -> None:
        self.plugins: dict[str, Plugin] = {}
        self._hooks: dict[tuple[str, str, str, Operation], list[tuple[str, Hook]]] = {}

    def install(self, entries: Iterable[PluginEntry], context: PluginContext, resets: Resets) -> None:
        self._context = context
        self._classes = {each.name: modules.resolve(each.plugin) for each in entries}
        self._make_plugins()
        resets.call(self._make_plugins)
        for resource in {each for plugin in self._classes.values() for each in plugin.subjects}:
            context.client.watch(resource, self._subject_changed)

    async def mutate(self, request: AdmissionRequest) -> None:
        untracked = request.credit
        if _creates_pod(request):
            request.credit = Tracker(request).credit
        await self._run("mutate", request)
        if request.reinvoke is not None:
            await self._run("mutate", request)
        request.credit = untracked  # The second phase changes nothing.

    async def validate(self, request: AdmissionRequest) -> None:
        await self._run("validate", request)
        if _creates_pod(request) and not self._context.client.find(PODS, meta.key(request.object)):
            self._record_admission(request)

    def _make_plugins(self) -> None:
        self.plugins = {name: build(self._context) for name, build in self._classes.items()}
        self._hooks.clear()

    def _subject_changed(self, old: Object | None, new: Object | None) -> None:
        if not (old and new):
            self._hooks.clear()

    def _has_work(self, plugin: Plugin) -> bool:
        return not plugin.subjects or any(map(self._context.client.list, plugin.subjects))

    async def _run(self, phase: str, request: AdmissionRequest) -> None:
        route = (phase, request.resource.name, request.subresource, request.operation)
        if (hooks := self._hooks.get(route)) is None:
            asked = ((name, each) for name, each in self.plugins.items() if _applies(each, phase, request))
            hooks = self._hooks[route] = [(name, getattr(each, phase)) for name, each in asked if self._has_work(each)]
        for name, hook in hooks:
            try:
                if (pending := hook(request)) is not None:
                    await pending
            except StatusError as error:
                self._record_refusal(name, request, error)
                raise
            request.credit(name)

    def _record_admission(self, request: AdmissionRequest) -> None:
        summary = f"{request.user.name} created it." + "".join(f" {remark}." for remark in request.remarks)
        details = {"user": request.user.name, "changes": request.changes}
        self._context.journal.record("admission", "admitted", request.object, summary, **details)

    def _record_refusal(self, plugin: str, request: AdmissionRequest, error: StatusError) -> None:
        if request.dry_run:
            return
        given = request.object.get("metadata", {}) | {"namespace": request.namespace, "name": request.name}
        sent = request.object | {"kind": request.resource.kind, "metadata": given}
        details = {"user": request.user.name, "operation": request.operation.value}
        self._context.journal.record_refusal("admission", error, sent, request.old, plugin=plugin, **details)


def _creates_pod(request: AdmissionRequest) -> bool:
    is_pod = request.resource.name == "pods" and not request.subresource
    return is_pod and request.operation is Operation.CREATE and not request.dry_run


def _applies(plugin: Plugin, phase: str, request: AdmissionRequest) -> bool:
    target = "/".join(filter(None, (request.resource.name, request.subresource)))
    return (
        getattr(type(plugin), phase) is not getattr(Plugin, phase)
        and request.operation in plugin.rule.operations
        and (target in plugin.rule.resources or "*" in plugin.rule.resources)
    )
