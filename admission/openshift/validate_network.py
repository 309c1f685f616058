import re

from fakecp.admission.openshift.validator import Validator, on_writes
from fakecp.api import field
from fakecp.api.field import Errors
from fakecp.api.meta import Object
from fakecp.sdk.admission import AdmissionRequest

PATH = "spec.serviceNodePortRange"
DEFAULT_RANGE = "30000-32767"


class ValidateNetwork(Validator):
    """The node port range may grow but not shrink, since Services may hold any port of the old one."""

    rule = on_writes("networks.config.openshift.io")

    def check(self, request: AdmissionRequest, spec: Object, old: Object | None) -> Errors:
        if old is None:
            return
        ranges = []
        for which, source in (("old", old), ("new", spec)):
            text = source.get("serviceNodePortRange") or DEFAULT_RANGE
            try:
                ranges.append(_parse(text))
            except ValueError as error:
                yield field.invalid(PATH, text, f"failed to parse the {which} port range: {error}")
                return
        (old_low, old_high), (low, high) = ranges
        if low > old_low or high < old_high:
            detail = f"does not completely cover the previous range {old_low}-{old_high}"
            yield field.invalid(
                PATH, spec.get("serviceNodePortRange", ""), f"new service node port range {low}-{high} {detail}"
            )


def _parse(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"([0-9]{1,5})-([0-9]{1,5})", text)
    if match is None:
        raise ValueError(f"unable to parse port range: {text}")
    if int(match[2]) < int(match[1]):
        raise ValueError(f"end port cannot be less than start port: {text}")
    return int(match[1]), int(match[2])
