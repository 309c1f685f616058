"""`/metrics`: those of kube-apiserver's series that say something about its clients and its objects."""

import contextlib
import time
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from starlette.requests import Request as HttpRequest
from starlette.responses import Response
from starlette.routing import Route

from fakecp.registry.handler import Backend
from fakecp.registry.request import Request
from fakecp.schema import builtin, releases
from fakecp.sdk import modules
from fakecp.sdk.protocols import PatchType

Series = tuple[str, str, str, str, str, str, str]
_SERIES = ("verb", "group", "version", "resource", "subresource", "scope", "component")
_VERBS = {
    **{verb: verb.upper() for verb in ("get", "list", "watch", "patch", "delete")},
    "create": "POST",
    "update": "PUT",
    "deletecollection": "DELETE",
}
_CONNECTIONS = frozenset(("log", "exec", "attach", "portforward", "proxy"))
_NOTHING = contextlib.nullcontext()
_MEDIA = "text/plain; version=0.0.4; charset=utf-8"


class Metrics:
    """Counting is one step in a dict. The library comes in only when somebody reads."""

    def __init__(self, backend: Backend) -> None:
        self._backend, self._started = backend, time.time()
        self._requests: Counter[tuple[Series, bool, int]] = Counter()
        self._open: Counter[Series] = Counter()
        backend.resets.call(self._requests.clear, on_restore=False)

    def counting(self, request: Request | None, name: str, code: int) -> contextlib.AbstractContextManager[None]:
        """Goes around the sending of a reply. As upstream, a request that reached no handler is not counted.

        `name` is the one that was authorized, which a watch may take from its field selector.
        """
        if request is not None:
            series = _series_of(request, request.name)
            if series[0] in ("WATCH", "CONNECT"):
                return self._counting_at_end(series, _series_of(request, name), code)
            self._requests[series, request.dry_run, code] += 1
        return _NOTHING

    @contextlib.contextmanager
    def _counting_at_end(self, series: Series, while_open: Series, code: int) -> Iterator[None]:
        self._open[while_open] += 1
        try:
            yield
        finally:
            self._open[while_open] -= 1
            self._requests[series, False, code] += 1

    def count_probe(self, method: str, path: str, code: int) -> None:
        self._requests[(method, "", "", "", path, "", ""), False, code] += 1

    def route(self) -> Route:
        async def scrape(request: HttpRequest) -> Response:
            import prometheus_client

            registry = prometheus_client.CollectorRegistry()
            registry.register(self)
            # Go prints a whole number without a point, and shell scripts count on that.
            return Response(prometheus_client.generate_latest(registry).replace(b".0\n", b"\n"), media_type=_MEDIA)

        return Route("/metrics", scrape)

    def collect(self) -> Iterator[Any]:
        from prometheus_client.core import Metric

        def family(kind: str, name: str, text: str, samples: Iterable[tuple[Mapping[str, str], float]]) -> Metric:
            metric = Metric(name.removesuffix("_total"), text, kind)
            for labels, value in samples:
                metric.add_sample(name, dict(labels), value)
            return metric

        store, catalog = self._backend.store, self._backend.catalog
        requests = (
            (_labels(series) | {"dry_run": "All" * dry_run, "code": str(code)}, count)
            for (series, dry_run, code), count in sorted(self._requests.items())
        )
        running = ((_labels(series), count) for series, count in sorted((+self._open).items()))
        objects = (({"resource": s.collection}, len(store.collection(s.collection).list(""))) for s in catalog.stored())
        gates = (({"name": name, "stage": stage}, releases.enabled(name)) for name, stage in releases.stages().items())
        build = {modules.snake_case(name): value for name, value in builtin.table("version").items()}
        build = {name: value for name, value in build.items() if not name.startswith(("emulation", "min_"))}
        yield family("counter", "apiserver_request_total", "Requests that were answered over HTTP.", requests)
        yield family("gauge", "apiserver_longrunning_requests", "Watches and connections that are open.", running)
        yield family("gauge", "apiserver_storage_objects", "Objects that are stored.", objects)
        yield family("gauge", "kubernetes_build_info", "The release that is served.", [(build, 1)])
        yield family("gauge", "kubernetes_feature_enabled", "Whether each feature gate is on.", gates)
        yield family("gauge", "process_start_time_seconds", "When the server started.", [({}, self._started)])


def _series_of(request: Request, name: str) -> Series:
    resource, subresource = request.served.resource, request.subresource
    verb = "APPLY" if request.patch_type is PatchType.APPLY else _VERBS.get(request.verb, "other")
    scope = "resource" if name or request.verb == "create" else "namespace" if request.namespace else "cluster"
    where = (resource.group, resource.version, resource.plural, subresource, scope, "apiserver")
    return ("CONNECT" if subresource in _CONNECTIONS else verb, *where)


def _labels(series: Series) -> dict[str, str]:
    return dict(zip(_SERIES, series, strict=True))
