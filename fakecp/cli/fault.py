import argparse
import json

from fakecp.cli import connecting


def add_arguments(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", required=True)
    add = actions.add_parser("add", help="make requests fail, and print the fault's id")
    close = actions.add_parser("close-watches", help="end open watches, and print how many")
    add.add_argument("--verb", help="get, list, watch, create, update, patch, delete or deletecollection")
    for each in (add, close):
        each.add_argument("--resource", default="", help="a plural: pods, deployments.apps, pods/status")
        for option in ("--namespace", "--name", "--user"):
            each.add_argument(option, default="")
    add.add_argument("--status", type=int, metavar="CODE", help="answer with this code")
    add.add_argument("--retry-after", type=int, metavar="SECONDS")
    add.add_argument("--delay", type=float, default=0, metavar="SECONDS", help="in real time")
    add.add_argument("--drop", choices=("before", "after"), help="hang up before or after the commit")
    add.add_argument("--times", type=int, metavar="N", help="default: until cleared")
    add.add_argument("--hold", action="store_true", help="watches get no events until the fault is cleared")
    add.add_argument("--lag", type=float, default=0, metavar="SECONDS", help="their events come late")
    add.add_argument("--stale", action="store_true", help="lists show the present state for as long as they may")
    actions.add_parser("list", help="print each fault as JSON, with its hits")
    actions.add_parser("clear", help="remove every fault")
    actions.add_parser("compact", help="end every watch, so that it resumes with 410")
    connecting.add_option(*actions.choices.values())


def run(arguments: argparse.Namespace) -> int:
    given = {name: value for name, value in vars(arguments).items() if name not in ("action", "kubeconfig", "run")}
    with connecting.connected(arguments) as cluster:
        if arguments.action == "add":
            print(cluster.faults.add(**given).id)
        elif arguments.action == "close-watches":
            print(cluster.faults.close_watches(**given))
        elif arguments.action == "list":
            for fault in cluster.faults.list():
                print(json.dumps(fault))
        else:
            getattr(cluster.faults, arguments.action)()
    return 0
