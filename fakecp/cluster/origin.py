"""The options that made the cluster in a data file. They cannot shape it again, so other ones are refused."""

import hashlib

import orjson

from fakecp.api.errors import UsageError
from fakecp.cluster.config import Config
from fakecp.schema import releases
from fakecp.storage.log import RevisionLog


def check(config: Config, log: RevisionLog) -> None:
    if (preset := log.setting("populated")) not in (None, config.preset):
        raise UsageError(f"{config.data} holds a cluster of the preset {preset}: add --preset {preset}")
    if config.data is None:
        return
    given = _shaping_options(config)
    if preset is None or (recorded := log.setting("origin")) is None:
        # A file of an earlier release has no record, and is taken to come from the options that first open it.
        log.set_setting("origin", orjson.dumps(given).decode())
    elif other := [option for option, value in given.items() if orjson.loads(recorded).get(option) != value]:
        raise UsageError(f"{config.data} holds a cluster already, which {other[0]} cannot change: leave it out")


def select_release(config: Config, log: RevisionLog) -> None:
    """With its gates. A data file's objects may have fields that only its own release and gates allow."""
    asked = None if config.kubernetes_version is None else releases.named(str(config.kubernetes_version))
    if not log.setting("populated"):
        releases.select(asked or releases.DEFAULT, config.feature_gates)
        log.set_setting("kubernetes", releases.served().minor)
        log.set_setting("gates", " ".join(releases.switched()))
        return
    held = releases.named(log.setting("kubernetes") or releases.OF_UNMARKED_FILES)
    if asked not in (None, held):
        raise UsageError(f"{config.data} holds a cluster of Kubernetes {held.minor}: leave --kubernetes-version out")
    gates = (log.setting("gates") or "").split()
    releases.select(held, config.feature_gates or gates)
    if releases.switched() != gates:
        raise UsageError(f"{config.data} holds a cluster already, which --feature-gates cannot change: leave it out")


def _shaping_options(config: Config) -> dict[str, str]:
    dump = None
    if config.load:
        from fakecp.files import manifests

        dump = manifests.read_file(config.load)
    given = {"--nodes": config.nodes, "nodePools": config.node_pools or None, "--load": dump}
    return {name: hashlib.sha256(orjson.dumps(value)).hexdigest() for name, value in given.items() if value is not None}
