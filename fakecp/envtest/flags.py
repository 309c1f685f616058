"""kube-apiserver's flags. Each is honoured, cannot change an answer, or is refused by name."""

import dataclasses
import os
import re
import ssl
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from cryptography import x509
from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.types import PublicKeyTypes

from fakecp.api.errors import UsageError
from fakecp.auth import jwt
from fakecp.auth.flags import AuthFlags
from fakecp.cluster.config import Config
from fakecp.kinds import pem
from fakecp.schema import releases

HONOURED = frozenset(
    """api-audiences authorization-mode bind-address cert-dir client-ca-file disable-admission-plugins
    enable-admission-plugins etcd-servers feature-gates runtime-config secure-port service-account-issuer
    service-account-key-file service-account-signing-key-file service-cluster-ip-range tls-cert-file
    tls-private-key-file""".split()  # noqa: SIM905
)
WITHOUT_EFFECT = re.compile(
    "v|vmodule|log-.*|logging-format|(contention-)?profiling|shutdown-.*|livez-grace-period|permit-.*-sharing"
    "|etcd-.*-(interval|period|timeout)|storage-(backend|media-type)|watch-cache(-sizes)?|delete-collection-workers"
    "|lease-reuse-duration-seconds|max-(mutating-)?requests-inflight|enable-priority-and-fairness|goaway-chance"
    "|disable-http2-serving|http2-max-streams-per-connection|advertise-address"
)
"""They tune a process that is not there: its logs, its etcd, its load and its place in the network."""
FIXED = {
    "allow-privileged": "true",
    "anonymous-auth": "true",
    "default-not-ready-toleration-seconds": "300",
    "default-unreachable-toleration-seconds": "300",
    "enable-bootstrap-token-auth": "false",
    "enable-garbage-collector": "true",
    "service-account-extend-token-expiration": "true",
    "service-account-lookup": "true",
    "service-node-port-range": "30000-32767",
}
"""The one value of each that is implemented."""


@dataclass(frozen=True)
class Flags:
    given: dict[str, list[str]]

    @classmethod
    def parse(cls, arguments: Sequence[str]) -> "Flags":
        given: dict[str, list[str]] = {}
        rest = [argument for argument in arguments if argument]
        while rest:
            flag, equals, value = rest.pop(0).partition("=")
            if not flag.startswith("-"):
                raise UsageError(f"kube-apiserver takes only flags, and {flag!r} is none")
            if not equals:
                value = rest.pop(0) if rest and not rest[0].startswith("-") else "true"
            _check(name := flag.lstrip("-"), value)
            given.setdefault(name, []).append(value)
        return cls(given)

    def resolved(self) -> "Flags":
        """With paths that stay right in another working folder."""
        paths = (name for name in self.given if name.endswith(("-file", "-dir")))
        return Flags(self.given | {name: [p and os.path.abspath(p) for p in self.given[name]] for name in paths})

    def last(self, name: str, default: str = "") -> str:
        return self.given.get(name, [default])[-1]

    def items(self, name: str) -> list[str]:
        return [item.strip() for value in self.given.get(name, ()) for item in value.split(",") if item.strip()]

    def address(self) -> tuple[str, int]:
        if not (port := self.last("secure-port", "6443")).isdecimal():
            raise UsageError(f"--secure-port takes a number, not {port!r}")
        return self.last("bind-address", "127.0.0.1"), int(port)

    def applied_to(self, config: Config, *, is_bare: bool) -> Config:
        """Where an option of `fakecp envtest` and a flag disagree, the option wins."""
        kept = {*config.enable_admission_plugins}
        # envtest turns this one off because its cluster has no controller to make the accounts.
        kept |= set() if is_bare else {"ServiceAccount"}
        disabled = [name for name in self.items("disable-admission-plugins") if name not in kept]
        if both := sorted({*disabled} & {*self.items("enable-admission-plugins")}):
            raise UsageError(f"[{' '.join(both)}] in enable-admission-plugins and disable-admission-plugins overlapped")
        is_own_range = config.service_cluster_ip_range != Config.service_cluster_ip_range
        asked_range = self.last("service-cluster-ip-range", "10.0.0.0/24")
        return dataclasses.replace(
            config,
            enable_admission_plugins=[*self.items("enable-admission-plugins"), *config.enable_admission_plugins],
            disable_admission_plugins=[*disabled, *config.disable_admission_plugins],
            feature_gates=[*self.items("feature-gates"), *config.feature_gates],
            runtime_config=[*self.items("runtime-config"), *config.runtime_config],
            service_cluster_ip_range=config.service_cluster_ip_range if is_own_range else asked_range,
        )

    def serving_pem(self) -> str:
        files = [
            Path(self.last(flag) or Path(self.last("cert-dir"), name))
            for flag, name in (("tls-cert-file", "apiserver.crt"), ("tls-private-key-file", "apiserver.key"))
        ]
        certificate, key = map(_read, files)
        if problem := pem.key_pair_problem(certificate.encode(), key.encode()):
            raise UsageError(f"{files[0]} and {files[1]}: {problem}")
        return f"{key}\n{certificate}"

    def auth(self, *, is_bare: bool) -> AuthFlags:
        modes = self.items("authorization-mode") or ["AlwaysAllow"]
        if odd := [mode for mode in modes if mode not in ("RBAC", "AlwaysAllow")]:
            raise UsageError(f"--authorization-mode={odd[0]} is not implemented; these are: RBAC, AlwaysAllow")
        return AuthFlags(
            client_authorities=self._client_authorities(),
            is_bare=is_bare,
            issuers=tuple(self.given.get("service-account-issuer", AuthFlags.issuers)),
            audiences=tuple(self.items("api-audiences")),
            signing_key=self._signing_key(),
            always_allow="AlwaysAllow" in modes,
        )

    def _client_authorities(self) -> str:
        if not (path := self.last("client-ca-file")):
            return ""
        text = _read(Path(path))
        found = [body for label, body in pem.blocks(text.encode()) if label == "CERTIFICATE"]
        bundle = "".join(map(ssl.DER_cert_to_PEM_cert, found))
        if problem := pem.chain_problem(bundle.encode()):
            raise UsageError(f"{path}: {problem}")
        return bundle

    def _signing_key(self) -> str:
        if not (path := self.last("service-account-signing-key-file")):
            return ""
        key = _read(Path(path))
        try:
            public = jwt.Signer(key).public_key()
            for path in self.given.get("service-account-key-file", ()):
                if (keys := _public_keys(_read(Path(path)))) != [public] * max(len(keys), 1):
                    raise ValueError(
                        "a --service-account-key-file for other keys than the signing one is not implemented"
                    )
        except (ValueError, TypeError, UnsupportedAlgorithm) as error:
            raise UsageError(f"{path}: {error}") from None
        return key


def _check(name: str, value: str) -> None:
    if name in FIXED:
        meant = {True: "true", False: "false", None: value}[releases.boolean(value)]
        if meant != FIXED[name]:
            raise UsageError(f"kube-apiserver's --{name} is implemented only as {FIXED[name]}, not as {value}")
    elif name not in HONOURED and not WITHOUT_EFFECT.fullmatch(name):
        raise UsageError(f"kube-apiserver's --{name} is not implemented; these are: {', '.join(sorted(HONOURED))}")


def _read(path: Path) -> str:
    try:
        return path.read_text("utf-8-sig", errors="replace")
    except OSError as error:
        raise UsageError(f"cannot read {path}: {error.strerror}") from None


def _public_keys(text: str) -> list[PublicKeyTypes]:
    keys: list[PublicKeyTypes] = []
    for label, body in pem.blocks(text.encode()):
        if label == "CERTIFICATE":
            keys.append(x509.load_der_x509_certificate(body).public_key())
        elif label.endswith("PUBLIC KEY"):
            keys.append(serialization.load_der_public_key(body))
        elif label.endswith("PRIVATE KEY"):
            keys.append(
                serialization.load_der_private_key(body, None, unsafe_skip_rsa_key_validation=True).public_key()
            )
    return keys
