"""Which plugins run, in upstream's order."""

from collections.abc import Collection

from fakecp.admission import kubernetes, openshift
from fakecp.admission.plugin import Registration
from fakecp.api.errors import UsageError

CONTROL_ANNOTATIONS = Registration(
    "fakecp.test/ControlAnnotations", "fakecp.controllers.kubelet.annotation_check:ControlAnnotations"
)
ALL = (*kubernetes.PLUGINS, *openshift.PLUGINS, CONTROL_ANNOTATIONS, *kubernetes.LAST_PLUGINS)


def choose(*, with_openshift: bool, enable: Collection[str], disable: Collection[str]) -> list[Registration]:
    known = [registration.name for registration in ALL]
    for name in (*enable, *(name for name in disable if name not in kubernetes.ABSENT_PLUGINS)):
        if name not in known:
            raise UsageError(f"admission plugin {name!r} is not implemented; these are: {', '.join(known)}")
    return [
        plugin
        for plugin in ALL
        if plugin.name not in disable
        and (plugin.name in enable or (plugin.on_by_default and (with_openshift or plugin not in openshift.PLUGINS)))
    ]
