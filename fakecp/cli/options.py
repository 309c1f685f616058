"""The options that `up` and `run` share."""

import argparse
import dataclasses
import typing
from pathlib import Path

from fakecp.cluster import config
from fakecp.cluster.config import Config, PresetName


def comma_list(text: str) -> list[str]:
    return [item.strip() for item in text.split(",") if item.strip()]


def add_cluster_options(parser: argparse.ArgumentParser) -> None:
    """Each option's destination is a field of Config."""
    add = parser.add_argument
    add("--preset", choices=typing.get_args(PresetName), help="the kind of cluster (default: default)")
    add("--nodes", type=int, metavar="N", help="number of workers")
    add("--controllers", type=comma_list, metavar="LIST", help="'*' (default), names, -name, or none")
    add("--enable-admission-plugins", type=comma_list, metavar="LIST", help="as in kube-apiserver")
    add("--disable-admission-plugins", type=comma_list, metavar="LIST", help="as in kube-apiserver")
    add("-f", "--filename", dest="manifests", type=Path, action="append", metavar="PATH", help="manifests to apply")
    add("--config", type=Path, metavar="FILE", help="these options as YAML, and node pools")
    add("--data", type=Path, metavar="FILE", help="keep the cluster in this SQLite file (default: in memory)")
    add("--kubeconfig", type=Path, metavar="FILE", help="where to write the kubeconfig (default: a temporary file)")
    add("--host", help="address to listen on (default: 127.0.0.1)")
    add("--port", type=int, help="0 picks a free one (default: that of the data file, else a free one)")
    add("--seed", type=int, metavar="N", help="repeatable names, UIDs and tie-breaks")


def config_from(arguments: argparse.Namespace) -> Config:
    """An option on the command line goes before the same one in the file."""
    given = {field.name: getattr(arguments, field.name, None) for field in dataclasses.fields(Config)}
    base = config.read(arguments.config) if arguments.config else Config()
    return dataclasses.replace(base, **{name: value for name, value in given.items() if value is not None})
