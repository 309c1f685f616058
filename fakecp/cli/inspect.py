import argparse
import json
import urllib.parse

from fakecp.api.errors import UsageError
from fakecp.api.meta import Object
from fakecp.cli import connecting


def add_arguments(parser: argparse.ArgumentParser) -> None:
    connecting.add_option(parser)
    parser.add_argument("pod", nargs="+", metavar="pod NAME", help="or pod/NAME")
    parser.add_argument("-n", "--namespace", default="default")
    parser.add_argument("--json", action="store_true", help="as the control API has it")


def run(arguments: argparse.Namespace) -> int:
    kind, _, name = "/".join(arguments.pod).partition("/")
    if kind not in ("pod", "pods", "po") or not name or "/" in name:
        raise UsageError("name one pod: fakecp inspect pod NAME")
    namespace, quoted = (urllib.parse.quote(part, safe="") for part in (arguments.namespace, name))
    with connecting.connected(arguments) as cluster:
        view = cluster.request("GET", f"/fakecp/v1/namespaces/{namespace}/pods/{quoted}/runtime")
    print(json.dumps(view, indent=2) if arguments.json else _as_text(name, view))
    return 0


def _as_text(name: str, view: Object) -> str:
    """A row for each value, and a column for the pod and each container."""
    levels = {"(pod)": view["pod"]} | view["containers"]
    columns = {level: _flat(values) for level, values in levels.items() if values}
    fields = dict.fromkeys(field for values in reversed(columns.values()) for field in values)
    rows = [["", *columns], *([field, *(values.get(field, "") for values in columns.values())] for field in fields)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    table = ["   ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip() for row in rows]
    system = (
        f"{view['os']}, {view['isolation']} isolation, {view['mapping']} mapping" if "mapping" in view else view["os"]
    )
    return "\n".join([f"{name}: {view['qos_class']} on {view['node']} ({system})", *table])


def _flat(values: Object) -> dict[str, str]:
    merged = {field: value for field, value in values.items() if field != "cgroup"} | values.get("cgroup", {})
    listed = {field: ", ".join(value) or "none" for field, value in merged.items() if isinstance(value, list)}
    return {field: "unset" if value is None else str(value) for field, value in (merged | listed).items()}
