from fakecp.admission.openshift.validator import Validator, on_writes
from fakecp.api import field
from fakecp.api.field import Errors
from fakecp.api.meta import Object
from fakecp.gocompat import times
from fakecp.sdk.admission import AdmissionRequest

MIN_INACTIVITY_SECONDS = 300


class ValidateOAuth(Validator):
    rule = on_writes("oauths.config.openshift.io")

    def check(self, request: AdmissionRequest, spec: Object, old: Object | None) -> Errors:
        seen = set()
        for index, provider in enumerate(spec.get("identityProviders", ())):
            if (name := provider.get("name", "")) in seen:
                yield field.invalid(f"spec.identityProviders[{index}].name", name, "must have a unique name")
            seen.add(name)
        tokens = spec.get("tokenConfig", {})
        if (timeout := tokens.get("accessTokenInactivityTimeout")) is not None and (
            problem := _timeout_problem(timeout)
        ):
            yield field.invalid("spec.tokenConfig.accessTokenInactivityTimeout", timeout, problem)
        if (max_age := tokens.get("accessTokenMaxAgeSeconds", 0)) < 0:
            yield field.invalid("spec.tokenConfig.accessTokenMaxAgeSeconds", max_age, "must be a positive integer or 0")


def _timeout_problem(timeout: str) -> str | None:
    try:
        too_short = times.parse_duration(timeout) < MIN_INACTIVITY_SECONDS
    except ValueError as error:
        return str(error)
    return f"the minimum acceptable token timeout value is {MIN_INACTIVITY_SECONDS} seconds" if too_short else None
