"""The seeded cases. Each is a pod as a plugin gets it, with all that the plugin reads of the cluster.

The verdicts beside this file were recorded for exactly these cases, so a change here needs new ones.
"""

import copy
import random

from fakecp.admission.openshift.scc import definitions
from fakecp.openshift import MCS, SUPPLEMENTAL_GROUPS, UID_RANGE
from fakecp.openshift.seeds import sccs

COUNT = 2000
POD_SECCOMP, CONTAINER_SECCOMP = (
    "seccomp.security.alpha.kubernetes.io/pod",
    "container.seccomp.security.alpha.kubernetes.io/",
)
PROFILE_NAMES = [
    "runtime/default",
    "docker/default",
    "unconfined",
    "localhost/a",
    "localhost/b",
    "localhost/",
    "odd",
    "",
]
PROFILES = [{"type": "RuntimeDefault"}, {"type": "Unconfined"}, {"type": "Localhost", "localhostProfile": "a"}]
CAPABILITIES = ["NET_BIND_SERVICE", "NET_ADMIN", "SETUID", "KILL", "MKNOD", "CAP_SYS_ADMIN", "ALL"]
IDS = [0, 1, 1000, 4999, 5000, 5099, 5100, 7000, 65534, 65535]
SE_LINUX = [
    *({"level": level} for level in ("s0:c26,c5", "s0:c5,c26", "s0:c1,c0", "s0", "c5:s0,c26")),
    *({"type": "spc_t"}, {"level": "s0:c26,c5", "type": "container_engine_t"}, {"user": "u", "role": "r"}, {}),
]
SYSCTLS = [
    *("kernel.shm_rmid_forced", "kernel.msgmax", "net.core.somaxconn"),
    *(f"net.ipv4.{name}" for name in ("ip_local_port_range", "ip_local_reserved_ports", "ip_unprivileged_port_start")),
    *(f"net.ipv4.tcp_{name}" for name in ("rmem", "wmem", "mem", "syncookies", "fin_timeout")),
    *(f"net.ipv4.tcp_keepalive_{name}" for name in ("time", "intvl", "probes", "other")),
    "net.ipv4.ping_group_range",
]
TOKEN = [
    {"serviceAccountToken": {"expirationSeconds": 3607, "path": "token"}},
    {"configMap": {"name": "kube-root-ca.crt", "items": [{"key": "ca.crt", "path": "ca.crt"}]}},
    {
        "downwardAPI": {
            "items": [{"path": "namespace", "fieldRef": {"apiVersion": "v1", "fieldPath": "metadata.namespace"}}]
        }
    },
]
VOLUMES = [
    *({"emptyDir": {}}, {"secret": {"secretName": "s"}}, {"configMap": {"name": "c"}}, {"hostPath": {"path": "/"}}),
    *({"image": {"reference": "i"}}, {"nfs": {"server": "s", "path": "/"}}, {"csi": {"driver": "d"}}),
    *({"cephfs": {"monitors": ["m"]}}, {"vsphereVolume": {"volumePath": "v"}}, {"storageos": {}}),
    *({"flexVolume": {"driver": driver}} for driver in "ab"),
    {"projected": {"sources": TOKEN}},
    {"projected": {"sources": [*TOKEN, {"secret": {"name": "s"}}]}},
    {
        "projected": {
            "sources": [{"serviceAccountToken": {"expirationSeconds": 3607, "path": "token", "audience": "vault"}}]
        }
    },
]


class Dice(random.Random):
    """Built on `random()` alone, whose numbers are the same in every version of Python."""

    def one(self, options):
        return copy.deepcopy(options[int(self.random() * len(options))])

    def several(self, options, most=2):
        return [self.one(options) for _ in range(1 + int(self.random() * most))]

    def some(self, chance, **fields):
        """Each field is there by this chance, with one of its values."""
        return {name: self.one(options) for name, options in fields.items() if self.random() < chance}


def constrained_pod(seed):
    dice = Dice(seed)
    chance = dice.one([0.02, 0.06, 0.15])
    own = [_constraint(dice, name) for name in dice.one([[], [], ["own"], ["own", "other"]])]
    names = [*sccs.STOCK, *(scc["metadata"]["name"] for scc in own for _ in range(8))]
    ranges = {UID_RANGE: dice.one(["5000/100", "5000-5099"]), MCS: "s0:c26,c5"}
    ranges |= dice.some(0.3, **{SUPPLEMENTAL_GROUPS: ["7000/10", "7000/10,1000-1001"]})
    ranges |= dice.some(
        0.008,
        **{
            key: ["", "many", "5000", "5000/", "5000:9", "5000-x", " 5000/100 more"]
            for key in (UID_RANGE, SUPPLEMENTAL_GROUPS, MCS)
        },
    )
    annotations = dice.some(
        chance,
        **{POD_SECCOMP: PROFILE_NAMES, CONTAINER_SECCOMP + "a": PROFILE_NAMES},
        **{"openshift.io/required-scc": [*names, "absent"], "openshift.io/scc": names},
    )
    context = dice.some(
        chance,
        runAsUser=IDS,
        runAsNonRoot=[True, False],
        fsGroup=IDS,
        seLinuxOptions=SE_LINUX,
        seccompProfile=PROFILES,
        supplementalGroups=[dice.several(IDS)],
        sysctls=[[{"name": name, "value": "1"} for name in dice.several(SYSCTLS)]],
    )
    volumes = [{"name": f"v{index}"} | source for index, source in enumerate(dice.several(VOLUMES))]
    spec = {"containers": [_container(dice, chance, name) for name in dice.one(["a", "a", "ab"])]}
    spec |= {"securityContext": context}
    spec |= dice.some(0.25, volumes=[volumes], hostUsers=[False, False, True])
    spec |= dice.some(0.15, initContainers=[[_container(dice, chance, "i")]])
    spec |= dice.some(chance / 2, hostNetwork=[True], hostPID=[True], hostIPC=[True])
    spec |= dice.some(0.01, os=[{"name": "windows"}, {"name": "linux"}])
    if account := dice.one(["default", "default", "robot", "robot", "robot", ""]):
        spec |= {"serviceAccountName": account, "serviceAccount": account}
    subjects = ("dev", "team", "system:serviceaccount:shop:robot", "system:serviceaccounts:shop")
    granted = dice.some(0.35, **{subject: [dice.several(names, 3)] for subject in subjects})
    later = [
        {"labels": {"a": "b"}},
        {
            "annotations": {
                dice.one(["k8s.ovn.org/pod-networks", "openshift.io/required-scc", POD_SECCOMP]): "unconfined"
            }
        },
        {"subresource": "ephemeralcontainers", "ephemeral": [_container(dice, chance, "e")]},
    ]
    return {
        "sccs": [*sccs.objects(), *own],
        "namespace": {"metadata": {"name": "shop", "annotations": ranges}},
        "user": "dev",
        "groups": ["system:authenticated", *dice.one([[], [], ["team"], ["team"], ["system:cluster-admins"]])],
        "use": {"system:authenticated": ["restricted-v2", "restricted-v3"]} | granted,
        "pod": _pod(annotations, spec),
    } | dice.some(0.4, then=later)


def _container(dice, chance, name):
    capabilities = dice.some(0.6, add=[dice.several(CAPABILITIES)], drop=[dice.several(CAPABILITIES)])
    switches = ("runAsNonRoot", "privileged", "allowPrivilegeEscalation", "readOnlyRootFilesystem")
    context = dice.some(
        chance,
        **{switch: [True, False] for switch in switches},
        runAsUser=IDS,
        capabilities=[capabilities],
        seLinuxOptions=SE_LINUX,
        seccompProfile=PROFILES,
    )
    container = {"name": name, "image": "app", "resources": {}}
    container |= dice.some(chance / 2, ports=[[{"containerPort": 80}, {"containerPort": 81, "hostPort": 8081}]])
    return container | ({"securityContext": context} if context or dice.random() < 0.1 else {})


def _constraint(dice, name):
    """A stock SCC with changes, as it would be stored."""
    groups = [sccs.ANY, sccs.MUST, sccs.MUST | {"ranges": [{"min": 1000, "max": 4999}, {"min": 7000, "max": 7000}]}]
    users = [sccs.ANY, sccs.MUST | {"uid": 1000}, {"type": "MustRunAsNonRoot"}, {"type": "MustRunAsRange"}]
    volumes = [["*"], ["secret"], ["none"], ["flexVolume", "emptyDir", "cephFS"], ["projected", "vsphere", "storageOS"]]
    scc = dice.one(list(sccs.STOCK.values())) | dice.some(
        0.3,
        **{flag: [True, False] for flag in (*sccs.HOST_ACCESS, "allowPrivilegedContainer", "readOnlyRootFilesystem")},
        priority=[None, 0, 5, 10, 20],
        runAsUser=[*users, {"type": "MustRunAsRange", "uidRangeMin": 0, "uidRangeMax": 1000}],
        seLinuxContext=[sccs.ANY, *(sccs.MUST | {"seLinuxOptions": options} for options in SE_LINUX)],
        fsGroup=groups,
        supplementalGroups=groups,
        allowedCapabilities=[["*"], ["all"], dice.several(CAPABILITIES)],
        defaultAddCapabilities=[dice.several(CAPABILITIES)],
        requiredDropCapabilities=[None, dice.several(CAPABILITIES)],
        defaultAllowPrivilegeEscalation=[True, False],
        seccompProfiles=[None, ["*"], ["*", "localhost/a"], ["docker/default"], ["localhost/*", "unconfined"]],
        allowedUnsafeSysctls=[["kernel.msgmax"], ["net.*"]],
        forbiddenSysctls=[["*"], ["net.ipv4.tcp_*"], ["kernel.shm_rmid_forced"]],
        volumes=volumes,
        allowedFlexVolumes=[[{"driver": "a"}]],
        users=[["dev"], ["system:serviceaccount:shop:robot"]],
        groups=[["team"], ["system:authenticated"]],
    )
    scc |= dice.some(0.01, runAsUser=[sccs.MUST, {"type": "MustRunAsRange", "uidRangeMin": 1}])
    return scc | {"metadata": {"name": name}, "volumes": definitions.allowed_volumes(scc)}


def partitioned_pod(seed):
    dice = Dice(seed)
    target, cores = "target.workload.openshift.io/", "management.workload.openshift.io/cores"
    effect = '{"effect": "PreferredDuringScheduling"}'
    odd = [
        "",
        "{",
        "[]",
        "null",
        "{}",
        '{"effect": 1}',
        '{"effect": "Required"}',
        '{"effect": "a", "b": "c"}',
        "{a}",
        "x",
    ]
    annotations = dice.some(0.9, **{target + "management": [*[effect] * 60, *odd]})
    annotations |= dice.some(
        0.02,
        **{target + "other": [effect], target: [effect], "workload.openshift.io/management": [effect]},
        **{"resources.workload.openshift.io/a": ['{"cpushares": 5}'], "workload.openshift.io/warning": ["mine"]},
        **{"kubernetes.io/config.source": ["api", "file"], "debug.openshift.io/source-resource": ["pod"]},
    )

    def container(name):
        cpus = ["0", "1m", "10m", "400m", "1", "2500m", "300", "1500u", "1Ki", "1e3"]
        amounts = {"cpu": cpus, "memory": ["0", "64Mi", "64Mi", "1Gi"]}
        requests = dice.some(dice.one([0, 0.7, 1]), **amounts) | dice.some(0.02, **{cores: ["5"]})
        limits = dice.one([{}, {}, requests, dice.some(0.6, **amounts)])
        sides = {"requests": limits | requests, "limits": limits}
        return {"name": name, "image": "app", "resources": {side: given for side, given in sides.items() if given}}

    spec = {"containers": [container(name) for name in dice.one(["a", "a", "ab"])], "securityContext": {}}
    spec |= dice.some(0.2, initContainers=[[container("i")]])
    topologies = ["SingleReplica", "SingleReplica", "HighlyAvailable"]
    status = {"cpuPartitioning": dice.one(["AllNodes", "AllNodes", "AllNodes", "None"])}
    status |= dice.some(0.9, controlPlaneTopology=topologies, infrastructureTopology=topologies)
    allocatable = [{"cpu": "4"}, {"cpu": "4", cores: "4k"}, {cores: "0"}]
    allowed = [*["management"] * 12, "other,management", "other", "other, management", ""]
    return {
        "namespace": {
            "metadata": {"name": "shop", "annotations": dice.some(0.93, **{"workload.openshift.io/allowed": allowed})}
        },
        "nodes": [
            {"metadata": {"name": name}, "status": {"allocatable": dice.one(allocatable)}}
            for name in dice.one([*["m"] * 20, *["mn"] * 20, ""])
        ],
        "user": "dev",
        "groups": [],
        "pod": _pod(annotations, spec),
    } | dice.some(0.98, infrastructure=[{"metadata": {"name": "cluster"}, "status": dice.one([*[status] * 40, {}])}])


def _pod(annotations, spec):
    metadata = {"name": "p", "namespace": "shop"} | ({"annotations": annotations} if annotations else {})
    return {"metadata": metadata, "spec": spec}
