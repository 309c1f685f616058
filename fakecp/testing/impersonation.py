"""The official client as another user."""

from collections.abc import Sequence
from typing import Any

from kubernetes.client import ApiClient
from urllib3 import HTTPHeaderDict


def impersonating(client: ApiClient, user: str, groups: Sequence[str]) -> ApiClient:
    # Each group needs a header line of its own, which the client's dict of default headers cannot hold.
    pool = client.rest_client.pool_manager
    send = pool.urlopen

    def urlopen(method: str, url: str, **options: Any) -> Any:
        headers = HTTPHeaderDict(options.pop("headers", None))
        headers.extend([("Impersonate-User", user), *(("Impersonate-Group", group) for group in groups)])
        return send(method, url, headers=headers, **options)

    pool.urlopen = urlopen
    return client
