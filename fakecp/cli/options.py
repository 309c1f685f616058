"""The options that `up` and `run` share."""

import argparse
import dataclasses
import typing
from pathlib import Path

from fakecp.cluster import config
from fakecp.cluster.config import Config, PresetName


def comma_list(text: str) -> list[str]:
    return [item.strip() for item in text.split(",") if item.strip()]


class Pairs(argparse.Action):
    """A repeatable KEY=VALUE."""

    def __call__(
        self, parser: argparse.ArgumentParser, namespace: argparse.Namespace, text: object, option: str | None = None
    ) -> None:
        key, _, value = str(text).partition("=")
        if not (key and value):
            raise argparse.ArgumentError(self, f"expected {self.metavar}")
        setattr(namespace, self.dest, (getattr(namespace, self.dest) or {}) | {key: value})


def add_cluster_options(parser: argparse.ArgumentParser) -> None:
    """Each option's destination is a field of Config."""
    add = parser.add_argument
    add("--preset", choices=typing.get_args(PresetName), help="the kind of cluster (default: default)")
    add("--kubernetes-version", metavar="MINOR", help="the release to serve (default: the data file's, or the newest)")
    add("--feature-gates", type=comma_list, action="extend", metavar="LIST", help="as in kube-apiserver")
    add("--runtime-config", type=comma_list, action="extend", metavar="LIST", help="as in kube-apiserver")
    add("--event-ttl", metavar="DURATION", help="how long events stay (default: 1h); 0 keeps them")
    add("--audit-log-path", type=Path, metavar="FILE", help="append an audit log to this file; - is standard output")
    add("--audit-policy-file", type=Path, metavar="FILE", help="what it holds (default: the metadata of each request)")
    add("--nodes", type=int, metavar="N", help="number of workers")
    add("--controllers", type=comma_list, metavar="LIST", help="'*' (default), names, -name, or none")
    add("--enable-admission-plugins", type=comma_list, metavar="LIST", help="as in kube-apiserver")
    add("--disable-admission-plugins", type=comma_list, metavar="LIST", help="as in kube-apiserver")
    add("--extension", dest="extensions", action="append", metavar="MODULE:NAME", help="your plugins and controllers")
    add("-f", "--filename", dest="manifests", type=Path, action="append", metavar="PATH", help="manifests to apply")
    add("--load", type=Path, metavar="FILE", help="a dump of another cluster, with statuses, UIDs and placements")
    add("--program", dest="programs", action=Pairs, metavar="IMAGE=COMMAND", help="runs in the place of that image")
    add("--program-env", action="append", metavar="NAME", help="pass this variable of yours on to programs")
    add("--program-network", choices=("auto", "shared", "private"), help="whether programs share this machine's")
    add(
        "--map-service",
        "--webhook-service",
        dest="webhook_services",
        action=Pairs,
        metavar="NS/NAME=PORT",
        help="lead that Service to this local port",
    )
    skipped = "pass over its webhooks and APIServices while it has no process; '*' is every Service"
    add("--skip-service", dest="skip_services", action="append", metavar="NS/NAME", help=skipped)
    add("--config", type=Path, metavar="FILE", help="these options as YAML, and node pools")
    add("--data", type=Path, metavar="FILE", help="keep the cluster in this SQLite file (default: in memory)")
    add("--kubeconfig", type=Path, metavar="FILE", help="where to write the kubeconfig (default: a temporary file)")
    add("--host", help="address to listen on (default: 127.0.0.1)")
    add("--allow-remote", action="store_const", const=True, help="let --host be an address beyond loopback")
    add("--tls-name", dest="tls_names", action="append", metavar="NAME", help="one more name in the certificate")
    add("--port", type=int, help="0 picks a free one (default: that of the data file, else a free one)")
    add("--real-delays", action="store_const", const=True, help="keep the delays of pods' probes and hooks")
    add("--seed", type=int, metavar="N", help="repeatable names, UIDs and tie-breaks")


def config_from(arguments: argparse.Namespace) -> Config:
    """An option on the command line goes before the same one in the file."""
    given = {field.name: getattr(arguments, field.name, None) for field in dataclasses.fields(Config)}
    base = config.read(arguments.config) if arguments.config else Config()
    return dataclasses.replace(base, **{name: value for name, value in given.items() if value is not None})
