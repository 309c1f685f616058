"""Print a folder for KUBEBUILDER_ASSETS. Its `kube-apiserver` comes back here, with the same options and its flags."""

import argparse
import dataclasses
import os
import sys
from pathlib import Path

import uvloop

from fakecp.api.errors import UsageError
from fakecp.cli import options, signals
from fakecp.cluster import lifecycle
from fakecp.cluster.config import Config
from fakecp.control import explaining
from fakecp.envtest import api_server, assets
from fakecp.envtest.flags import Flags

CHOSEN_BY_ENVTEST = {"data": "--data", "host": "--host", "port": "--port", "tls_names": "--tls-name"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = (
        "Use it as in: KUBEBUILDER_ASSETS=$(fakecp envtest) go test ./... "
        "Without --preset or --config, the suite gets a bare API server: no nodes and no controllers."
    )
    options.add_cluster_options(parser)
    parser.add_argument(assets.AS_API_SERVER, dest="folder", type=Path, help=argparse.SUPPRESS)
    parser.add_argument("flags", nargs="*", help=argparse.SUPPRESS)


def run(arguments: argparse.Namespace) -> int:
    is_bare = not (arguments.preset or arguments.config)
    if arguments.folder is not None:
        flags = Flags.parse(arguments.flags).resolved()
        try:
            os.chdir(arguments.folder)
        except OSError as error:
            raise UsageError(f"{arguments.folder}: {error.strerror}. Run `fakecp envtest` again") from None
        uvloop.run(_serve(_config(arguments, is_bare), flags, is_bare))
        return 0
    if arguments.flags or "--" in sys.argv:
        raise UsageError("envtest runs no command. Use it as in: KUBEBUILDER_ASSETS=$(fakecp envtest) go test ./...")
    config = _config(arguments, is_bare)
    if given := sys.argv[2:]:
        uvloop.run(_try_out(config))
    print(assets.write(given))
    return 0


def _config(arguments: argparse.Namespace, is_bare: bool) -> Config:
    config, plain = options.config_from(arguments), Config()
    for name, option in CHOSEN_BY_ENVTEST.items():
        if getattr(config, name) != getattr(plain, name):
            raise UsageError(f"{option} cannot be set here: envtest chooses that for each suite")
    if not is_bare:
        return config
    if config.programs and not arguments.controllers:
        raise UsageError("no pod runs on the bare API server, so --program needs a --preset")
    return dataclasses.replace(
        config, preset="kubernetes", nodes=config.nodes or 0, controllers=arguments.controllers or ["none"]
    )


async def _try_out(config: Config) -> None:
    """envtest hides why a server did not start, so a mistake in the options or their files is told here."""
    async with lifecycle.running(dataclasses.replace(config, kubeconfig=None, programs={})):
        pass


async def _serve(config: Config, flags: Flags, is_bare: bool) -> None:
    stop = signals.stop_signal()
    async with api_server.running(config, flags, is_bare=is_bare) as cluster:
        print(f"fakecp: watch it at {explaining.page_link(cluster.plane)}", file=sys.stderr)
        print(f"fakecp: export KUBECONFIG={cluster.kubeconfig}", file=sys.stderr)
        await stop.wait()
