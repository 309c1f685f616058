import argparse
import json
from collections.abc import Iterator

from fakecp.api.errors import UsageError
from fakecp.api.meta import Object
from fakecp.cli import connecting, terminal
from fakecp.files import yaml_text


def add_arguments(parser: argparse.ArgumentParser) -> None:
    connecting.add_option(parser)
    parser.add_argument("account", nargs="?", metavar="NS/NAME", help="default: each that has made a request")
    parser.add_argument("--whole-run", action="store_true", help="count from the start, not from the last reset")
    parser.add_argument("--json", action="store_true", help="one JSON object for each account")


def run(arguments: argparse.Namespace) -> int:
    with connecting.connected(arguments) as cluster:
        seen = cluster.request("GET", "/fakecp/v1/rbac" + "?wholeRun=true" * arguments.whole_run)
        if not seen or arguments.account not in (None, *seen):
            others = f"; these have: {', '.join(seen)}" if seen else ""
            raise UsageError(f"no request has come from {arguments.account or 'a service account'}{others}")
        for account in [arguments.account] if arguments.account else seen:
            review = cluster.rbac(account, whole_run=arguments.whole_run)
            if arguments.json:
                print(json.dumps(review))
            else:
                print(*(f"# {terminal.line(remark)}" for remark in _remarks(review)), sep="\n")
                print(*(f"---\n{yaml_text.dump(role)}" for role in review["roles"]), sep="", end="")
    return 0


def _remarks(review: Object) -> Iterator[str]:
    yield f"Service account {review['serviceAccount']}"
    for right in review["denied"]:
        place = f"in namespace {right['namespace']}" if right["namespace"] else "in the cluster"
        yield f"Denied: {right['verb']} {_qualified(right['resource'], right['group'])} {place}"
    for grant in review["unused"]:
        for rule in grant["rules"]:
            resources = ", ".join(_qualified(resource, rule["apiGroups"][0]) for resource in rule["resources"])
            yield f"Unused: {', '.join(rule['verbs'])} on {resources} ({grant['role']}, by {grant['binding']})"
    yield "The smallest roles that cover what it asked for:"


def _qualified(resource: str, group: str) -> str:
    plural, slash, subresource = resource.partition("/")
    return ".".join(filter(None, (plural, group))) + slash + subresource
