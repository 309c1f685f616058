"""The operand's command line, the same in a pod and in `fakecp descheduler`."""

import argparse
from collections.abc import Sequence
from typing import NoReturn

from fakecp.api.errors import UsageError
from fakecp.api.field import quote
from fakecp.gocompat import times

BACKGROUND_GATE = "EvictionsInBackground"
WITHOUT_EFFECT = (
    "client-connection-qps",
    "client-connection-burst",
    "tls-cipher-suites",
    "tls-min-version",
    "tls-sni-cert-key",
    "leader-elect-resource-lock",
    "otel-collector-endpoint",
    "otel-transport-ca-cert",
    "otel-service-name",
    "otel-trace-namespace",
    "otel-sample-rate",
)
SWITCHES_WITHOUT_EFFECT = ("enable-http2", "otel-fallback-no-op-on-error")


def boolean(text: str) -> bool:
    """Go's strconv.ParseBool."""
    if text not in ("1", "t", "T", "true", "True", "TRUE", "0", "f", "F", "false", "False", "FALSE"):
        raise ValueError(f"strconv.ParseBool: parsing {quote(text)}: invalid syntax")
    return text[0] in "1tT"


def duration(text: str) -> float:
    if (seconds := times.parse_duration(text)) < 0:
        raise ValueError(text)
    return seconds


def port(text: str) -> int:
    if not 0 <= int(text) <= 65535:
        raise ValueError(text)
    return int(text)


def gates(text: str) -> dict[str, bool]:
    pairs = [item.partition("=") for item in text.split(",") if item]
    for name, _, _ in pairs:
        if name.strip() != BACKGROUND_GATE:
            raise argparse.ArgumentTypeError(f"unrecognized feature gate: {name}")
    return {name.strip(): boolean(value.strip()) for name, _, value in pairs}


def add_to(parser: argparse.ArgumentParser) -> None:
    def switch(name: str, text: str) -> None:
        add(name, type=boolean, nargs="?", const=True, default=False, metavar="BOOL", help=text)

    add = parser.add_argument
    add("subcommand", nargs="?", choices=["version"], help="print the version and end")
    add("--kubeconfig", "--client-connection-kubeconfig", metavar="FILE", help="the cluster and the user")
    add("--policy-config-file", metavar="FILE", help="a DeschedulerPolicy, v1alpha2 or v1alpha1")
    add("--descheduling-interval", type=duration, default=0.0, metavar="DURATION", help="default: one cycle")
    switch("--dry-run", "say what would be evicted, and evict nothing")
    add("-v", "--v", dest="verbosity", type=int, default=0, metavar="LEVEL", help="4 says why pods are spared")
    add("--logging-format", choices=["text", "json"], default="text")
    add("--feature-gates", type=gates, default={}, metavar=f"{BACKGROUND_GATE}=BOOL")
    switch("--disable-metrics", "serve no /metrics")
    add("--bind-address", default="127.0.0.1", metavar="ADDRESS", help="for /metrics and /healthz")
    add("--secure-port", type=port, default=0, metavar="PORT", help="serve /metrics and /healthz here")
    add("--tls-cert-file", metavar="FILE", help="default: a self-signed certificate")
    add("--tls-private-key-file", metavar="FILE")
    switch("--leader-elect", "run only while holding a Lease")
    for name, seconds in (("lease-duration", 137), ("renew-deadline", 107), ("retry-period", 26)):
        add(f"--leader-elect-{name}", type=duration, default=seconds, metavar="DURATION", help=f"default: {seconds}s")
    add("--leader-elect-resource-name", default="descheduler", metavar="NAME")
    add("--leader-elect-resource-namespace", default="kube-system", metavar="NAMESPACE")
    for name in WITHOUT_EFFECT:
        add(f"--{name}", help=argparse.SUPPRESS)
    for name in SWITCHES_WITHOUT_EFFECT:
        switch(f"--{name}", argparse.SUPPRESS)


def without_effect(options: argparse.Namespace) -> list[str]:
    """Upstream's flags that were given and change nothing here."""
    names = (*WITHOUT_EFFECT, *SWITCHES_WITHOUT_EFFECT)
    return [f"--{name}" for name in names if getattr(options, name.replace("-", "_"))]


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UsageError(message)


def parse(arguments: Sequence[str]) -> argparse.Namespace:
    """Raises UsageError."""
    parser = _Parser(add_help=False, allow_abbrev=False)
    add_to(parser)
    options, unknown = parser.parse_known_args(arguments)
    if unknown:
        raise UsageError(f"unknown flag: {unknown[0].partition('=')[0]}")
    return options
