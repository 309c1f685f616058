"""What kube-apiserver's flags say about who may come in. The defaults are those of `fakecp up`."""

from dataclasses import dataclass

ISSUER = "https://kubernetes.default.svc.cluster.local"


@dataclass(frozen=True)
class AuthFlags:
    """Keys and certificates are PEM."""

    client_authorities: str = ""
    """Trusted besides the cluster's own."""
    is_bare: bool = False
    """As kube-apiserver alone: it publishes no authority of its own, and grants no rights to an absent kubelet."""
    issuers: tuple[str, ...] = (ISSUER,)
    """Of service accounts' tokens. The first is written into new ones."""
    audiences: tuple[str, ...] = ()
    """Those that mean the API server, if they are not the issuers."""
    signing_key: str = ""
    """In the place of the cluster's own."""
    always_allow: bool = False
    """No request is refused for who makes it."""
