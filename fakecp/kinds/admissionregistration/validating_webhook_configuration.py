from typing import Any

from fakecp.api import field, meta, names
from fakecp.api.field import Errors
from fakecp.api.meta import Object
from fakecp.calls import webhooks
from fakecp.kinds import checks, client_config
from fakecp.kinds.admissionregistration import matching
from fakecp.kinds.strategy import Strategy, age

_SIDE_EFFECTS = ("None", "NoneOnDryRun")


class WebhookConfigurationStrategy(Strategy):
    unconditional_update = False
    generation_follows = ("webhooks",)
    empty_is_a_change = True

    def default(self, obj: Object) -> None:
        for hook in obj.get("webhooks", ()):
            hook.setdefault("failurePolicy", "Fail")
            hook.setdefault("timeoutSeconds", 10)
            matching.default(hook, ["rules"])
            client_config.default(hook["clientConfig"])

    def validate(self, obj: Object) -> Errors:
        yield from super().validate(obj)
        seen: set[str] = set()
        for at, hook in checks.each("", obj, "webhooks"):
            yield from _validate_hook(at, hook)
            if hook["name"]:
                yield from checks.repeated(f"{at}.name", hook["name"], seen)

    def validate_update(self, new: Object, old: Object) -> Errors:
        return self.validate(new)

    def cells(self, obj: Object, now: float) -> list[Any]:
        return [meta.name(obj), len(obj.get("webhooks", ())), age(obj, now)]


def _fully_qualified(name: str) -> list[str]:
    if problems := names.dns_subdomain(name):
        return [",".join(problems)]
    return [] if name.count(".") > 1 else ["should be a domain with at least three segments separated by dots"]


def _validate_hook(path: str, hook: Object) -> Errors:
    yield from checks.required_syntax(path, hook, "name", _fully_qualified)
    for at, rule in checks.each(path, hook, "rules"):
        yield from matching.validate_rule(at, rule)
    yield from checks.one_of(path, hook, "failurePolicy", matching.FAILURE_POLICIES)
    yield from checks.one_of(path, hook, "matchPolicy", matching.MATCH_POLICIES)
    if hook.get("sideEffects") is None:
        yield field.required(f"{path}.sideEffects", f"must specify one of {', '.join(_SIDE_EFFECTS)}")
    yield from checks.one_of(path, hook, "sideEffects", _SIDE_EFFECTS)
    if not 1 <= (timeout := hook["timeoutSeconds"]) <= 30:
        yield field.invalid(f"{path}.timeoutSeconds", timeout, "the timeout value must be between 1 and 30 seconds")
    yield from matching.validate_selectors(path, hook)
    yield from checks.one_of(path, hook, "reinvocationPolicy", ("IfNeeded", "Never"))
    yield from client_config.validate(f"{path}.clientConfig", hook["clientConfig"])
    if "matchConditions" in hook:
        from fakecp.kinds.admissionregistration import expressions

        yield from expressions.validate_conditions(path, hook, has_params=False)
    missing, name = f"must specify one of {', '.join(webhooks.REVIEW_VERSIONS)}", "admissionReviewVersions"
    yield from client_config.validate_review_versions(f"{path}.{name}", hook.get(name), missing)


STRATEGY = WebhookConfigurationStrategy()
