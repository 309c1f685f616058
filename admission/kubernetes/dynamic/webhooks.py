"""Call the webhooks that want a request: mutating ones in turn, validating ones at once."""

import asyncio
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from fakecp.admission.kubernetes.dynamic import matching, reviews
from fakecp.admission.kubernetes.dynamic.view import View
from fakecp.api import meta
from fakecp.api.errors import Forbidden, InternalError, StatusError
from fakecp.api.field import quote
from fakecp.api.meta import Object
from fakecp.api.resources import MUTATING_WEBHOOKS
from fakecp.calls.webhooks import CallError, NoProcess
from fakecp.sdk.admission import AdmissionRequest
from fakecp.sdk.plugin import PluginContext

HookKey = tuple[str, str]


@dataclass
class _Reinvocation:
    """What the first round leaves for the second, which is the last."""

    up_to_date: set[HookKey] = field(default_factory=set)
    """Those with `IfNeeded` that have seen the object as it is."""
    due: set[HookKey] = field(default_factory=set)
    output: Object = field(default_factory=dict)

    def note_change(self) -> None:
        self.due |= self.up_to_date
        self.up_to_date.clear()


async def mutate(context: PluginContext, request: AdmissionRequest, configurations: Sequence[Object]) -> None:
    is_repeat, state = request.reinvoke is not None, request.reinvoke or _Reinvocation()
    if is_repeat and state.output != request.object:
        state.note_change()
    for key, hook in _hooks(request, configurations):
        if (is_repeat and key not in state.due) or not (view := await _wanted(context, request, hook)):
            continue
        operations = await _ask(context, hook, view, mutating=True)
        if operations and await _patch(context, hook, view, operations):
            state.note_change()
            request.reinvoke = state
        if hook["reinvocationPolicy"] == "IfNeeded":
            state.up_to_date.add(key)
    if request.reinvoke:
        state.output = meta.clone(request.object)


async def validate(context: PluginContext, request: AdmissionRequest, configurations: Sequence[Object]) -> None:
    views = [(hook, await _wanted(context, request, hook)) for _, hook in _hooks(request, configurations)]
    calls = [_ask(context, hook, view, mutating=False) for hook, view in views if view]
    for outcome in await asyncio.gather(*calls, return_exceptions=True):
        if isinstance(outcome, BaseException):
            raise outcome


def _hooks(request: AdmissionRequest, configurations: Sequence[Object]) -> Iterator[tuple[HookKey, Object]]:
    # No webhook can stand in the way of its own removal.
    if request.resource.group != MUTATING_WEBHOOKS.group:
        for configuration in configurations:
            for hook in configuration.get("webhooks", ()):
                yield (meta.name(configuration), hook["name"]), hook


async def _wanted(context: PluginContext, request: AdmissionRequest, hook: Object) -> View | None:
    resource = matching.by_rules(context, request, hook.get("rules", ()), hook["matchPolicy"])
    if resource is None or not matching.by_selectors(context, request, hook):
        return None
    try:
        view = await View.of(context, request, resource)
    except StatusError as error:
        raise InternalError.of(error) from None
    return view if "matchConditions" not in hook or _conditions_hold(context, hook, view) else None


def _conditions_hold(context: PluginContext, hook: Object, view: View) -> bool:
    from fakecp.cel import admission, values

    try:
        return admission.conditions_hold(hook["matchConditions"], view.inputs(context))
    except values.EvalError as error:
        if hook["failurePolicy"] == "Ignore":
            return False
        raise Forbidden.of(view.request.resource, view.request.name, error) from None


async def _ask(context: PluginContext, hook: Object, view: View, *, mutating: bool) -> list[Object]:
    if context.webhooks.skips(hook["clientConfig"]):
        view.request.remarks.append(f"Skipped: webhook {quote(hook['name'])} has no process")
        return []
    try:
        return await reviews.ask(context.webhooks, hook, view, mutating=mutating)
    except CallError as error:
        failure = f"failed calling webhook {quote(hook['name'])}: {error}"
        if hook["failurePolicy"] != "Ignore":
            raise InternalError.of(failure) from None
        view.request.remarks.append(f"Ignored: {failure}")
        if isinstance(error, NoProcess):
            view.request.warnings.append(f"ignored by its failurePolicy: {failure}")
        return []


async def _patch(context: PluginContext, hook: Object, view: View, operations: list[Object]) -> bool:
    """Whether that has changed the object."""
    request = view.request
    if not view.object:
        attempt = f"admission webhook {quote(hook['name'])} attempted to modify the object"
        raise InternalError.of(f"{attempt}, which is not supported for this operation")
    patched = context.kinds.patched(view.resource, request.subresource, view.object, operations)
    request.object = await context.kinds.convert(patched, view.resource, request.resource)
    request.credit(f"webhook {hook['name']}")
    return patched != view.object
