"""Run the enabled plugins in order."""

from collections.abc import Awaitable, Callable, Iterable

from fakecp.admission.plugin import Plugin, PluginContext, Registration
from fakecp.api import modules
from fakecp.api.admission import AdmissionRequest, Operation

Hook = Callable[[AdmissionRequest], Awaitable[None] | None]


class Chain:
    """Empty until `install`, because plugins need the registry, which needs the chain."""

    def __init__(self) -> None:
        self.plugins: dict[str, Plugin] = {}
        self._hooks: dict[tuple[str, str, str, Operation], list[Hook]] = {}

    def install(self, registrations: Iterable[Registration], context: PluginContext) -> None:
        for registration in registrations:
            self.plugins[registration.name] = modules.load(f"{__package__}.{registration.location}")(context)
        self._hooks.clear()

    async def mutate(self, request: AdmissionRequest) -> None:
        await self._run("mutate", request)

    async def validate(self, request: AdmissionRequest) -> None:
        await self._run("validate", request)

    def resync(self) -> None:
        for plugin in self.plugins.values():
            plugin.resync()

    async def _run(self, phase: str, request: AdmissionRequest) -> None:
        route = (phase, request.resource.name, request.subresource, request.operation)
        if route not in self._hooks:
            self._hooks[route] = [getattr(p, phase) for p in self.plugins.values() if _applies(p, phase, request)]
        for hook in self._hooks[route]:
            if (pending := hook(request)) is not None:
                await pending


def _applies(plugin: Plugin, phase: str, request: AdmissionRequest) -> bool:
    target = "/".join(filter(None, (request.resource.name, request.subresource)))
    return (
        getattr(type(plugin), phase) is not getattr(Plugin, phase)
        and request.operation in plugin.rule.operations
        and (target in plugin.rule.resources or "*" in plugin.rule.resources)
    )
