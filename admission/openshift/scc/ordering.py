"""SCCs are tried by priority, and then the most restrictive first."""

from fakecp.api import meta
from fakecp.api.meta import Object

HOST_POINTS = {"allowPrivilegedContainer": 1_600_000, "allowHostPorts": 800_000, "allowHostNetwork": 400_000}
STRATEGY_POINTS = {"RunAsAny": 40_000, "MustRunAsNonRoot": 30_000, "MustRunAsRange": 20_000, "MustRunAs": 10_000}
HARMLESS_VOLUMES = {"secret", "configMap", "emptyDir", "downwardAPI", "projected", "none"}


def rank(scc: Object) -> tuple[int, int, str]:
    points = sum(worth for name, worth in HOST_POINTS.items() if scc.get(name))
    points += sum(STRATEGY_POINTS.get(meta.dig(scc, name, "type"), 0) for name in ("runAsUser", "seLinuxContext"))
    return -(scc.get("priority") or 0), points + _volume_points(scc) + _capability_points(scc), meta.name(scc)


def _volume_points(scc: Object) -> int:
    volumes = set(scc.get("volumes") or ())
    return 200_000 if volumes & {"hostPath", "*"} else 100_000 if volumes - HARMLESS_VOLUMES else 0


def _capability_points(scc: Object) -> int:
    allowed, dropped = (
        [name.upper() for name in scc.get(side) or ()] for side in ("allowedCapabilities", "requiredDropCapabilities")
    )
    points = 5000 + 300 * len(scc.get("defaultAddCapabilities") or ())
    points += 4000 if "*" in allowed or "ALL" in allowed else 10 * len(allowed)
    points -= 3000 if "ALL" in dropped else 50 * len(dropped)
    return min(max(points, 0), 9999)
