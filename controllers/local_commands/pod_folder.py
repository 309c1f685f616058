"""What the programs of one pod share, and what outlasts their restarts: the volumes that they can write to."""

import tempfile
from collections.abc import Iterable
from pathlib import Path

from fakecp.api import meta
from fakecp.api.meta import Object, ObjectKey
from fakecp.api.resources import PODS
from fakecp.sdk.controller import Context, Controller, Host, Watch


class PodFolder(Controller[ObjectKey]):
    """It acts for the kubelet, where a program's own context has only the rights of the pod."""

    def __init__(self, context: Context, pod: Object) -> None:
        super().__init__(context)
        self._uid = meta.uid(pod)
        self._folder = tempfile.TemporaryDirectory(prefix="fakecp-volumes-", ignore_cleanup_errors=True)
        self.path = Path(self._folder.name)

    @classmethod
    def of(cls, host: Host, pod: Object) -> "PodFolder":
        if known := [each for each in host.running(cls) if each._uid == meta.uid(pod)]:
            return known[0]
        host.host("pod-folder", lambda context: cls(context, pod), host.client, "kubelet")
        return cls.of(host, pod)

    def watches(self) -> Iterable[Watch[ObjectKey]]:
        yield Watch(PODS, lambda old, new: [meta.key(old)] if old and meta.uid(old) == self._uid else [])

    async def reconcile(self, key: ObjectKey) -> None:
        pod = self.client.find(PODS, key)
        if pod is None or meta.uid(pod) != self._uid:
            self.context.worker.stop()

    def rewind(self, since: float) -> bool:
        return True

    def stop(self) -> None:
        self._folder.cleanup()
