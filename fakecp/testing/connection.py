"""JSON requests to the cluster of a kubeconfig that fakecp wrote."""

import base64
import http.client
import json
import ssl
import urllib.parse
from pathlib import Path
from typing import Any

TIMEOUT_SECONDS = 600


class ClusterError(Exception):
    """The cluster did not start, or refused a request. `status` is the Status of a refusal."""

    def __init__(self, message: str, status: dict[str, Any] | None = None) -> None:
        super().__init__(message)
        self.status = status


class Connection:
    def __init__(self, kubeconfig: Path) -> None:
        config = json.loads(kubeconfig.read_bytes())
        cluster = config["clusters"][0]["cluster"]
        tls = ssl.create_default_context(cadata=base64.b64decode(cluster["certificate-authority-data"]).decode())
        address = urllib.parse.urlsplit(cluster["server"]).netloc
        self._link = http.client.HTTPSConnection(address, context=tls, timeout=TIMEOUT_SECONDS)
        self._headers = {"Authorization": f"Bearer {config['users'][0]['user']['token']}", "User-Agent": "fakecp"}

    def close(self) -> None:
        self._link.close()

    def request(self, method: str, path: str, body: Any = None, content_type: str = "application/json") -> Any:
        payload = None if body is None else json.dumps(body).encode()
        self._link.request(method, path, payload, self._headers | {"Content-Type": content_type})
        response = self._link.getresponse()
        answer = json.loads(response.read())
        if response.status >= 400:
            raise ClusterError(answer["message"], answer)
        return answer

    def control(self, method: str, route: str, body: Any = None) -> Any:
        return self.request(method, f"/fakecp/v1/{route}", body)
