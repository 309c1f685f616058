"""How a webhook is reached, in a webhook configuration or in a CRD's conversion."""

import re
import urllib.parse

from fakecp.api import field, names
from fakecp.api.field import Errors
from fakecp.api.meta import Object
from fakecp.calls import webhooks
from fakecp.gocompat import formats

_FORM = "; desired format: https://host[/path]"


def default(config: Object) -> None:
    if "service" in config:
        config["service"].setdefault("port", 443)


def validate(path: str, config: Object) -> Errors:
    if ("url" in config) == ("service" in config):
        yield field.required(path, "exactly one of url or service is required")
    elif "url" in config:
        yield from _validate_url(f"{path}.url", config["url"])
    else:
        yield from _validate_service(f"{path}.service", config["service"])


def validate_review_versions(path: str, versions: list[str] | None, when_missing: str) -> Errors:
    if not versions:
        yield field.required(path, when_missing)
        return
    for index, version in enumerate(versions):
        problems = ["duplicate version"] if version in versions[:index] else names.dns_1035_label(version)
        yield from field.each_invalid(f"{path}[{index}]", version, problems)
    if not set(versions) & set(webhooks.REVIEW_VERSIONS):
        yield field.invalid(path, versions, f"must include at least one of {', '.join(webhooks.REVIEW_VERSIONS)}")


def _validate_url(path: str, text: str) -> Errors:
    problem = formats.uri_problem(text.partition("#")[0])
    try:
        if problem not in ("", "empty url", "invalid URI for request"):
            raise ValueError(problem)
        url = urllib.parse.urlsplit(text)
    except ValueError as error:
        yield field.required(path, f"url must be a valid URL: parse {field.quote(text)}: {error}{_FORM}")
        return
    user, has_user, host = url.netloc.rpartition("@")
    if url.scheme != "https":
        yield field.invalid(path, url.scheme, f"'https' is the only allowed URL scheme{_FORM}")
    if not host:
        yield field.invalid(path, "", f"host must be specified{_FORM}")
    if has_user:
        yield field.invalid(path, user, "user information is not permitted in the URL")
    if url.fragment:
        yield field.invalid(path, url.fragment, "fragments are not permitted in the URL")
    if url.query:
        yield field.invalid(path, url.query, "query parameters are not permitted in the URL")


def _validate_service(path: str, service: Object) -> Errors:
    # Upstream passes the two in the wrong order, so each is blamed for the other.
    for blamed, missing in (("name", "namespace"), ("namespace", "name")):
        if not service[missing]:
            yield field.required(f"{path}.{blamed}")
    if problems := names.port_number(service["port"]):
        yield field.invalid(f"{path}.port", service["port"], f"port is not valid: {', '.join(problems)}")
    if (text := service.get("path", "")) in ("", "/"):
        return
    if not text.startswith("/"):
        yield field.invalid(f"{path}.path", text, "must start with a '/'")
    for index, segment in enumerate(re.sub("/$", "", text[1:]).split("/")):
        details = [f": {problem}" for problem in names.dns_subdomain(segment)] if segment else [" may not be empty"]
        yield from (field.invalid(f"{path}.path", text, f"segment[{index}]{detail}") for detail in details)
