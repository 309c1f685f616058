"""A lean HTTPS client. It shares the cores with the server, so a heavier one would mostly measure itself."""

import base64
import json
import socket
import ssl
import urllib.parse
from pathlib import Path
from typing import Any

import httptools
import orjson

JSON, MERGE, APPLY = "application/json", "application/merge-patch+json", "application/apply-patch+yaml"
TLS_RECORD_BYTES = 1 << 14
"""One read never brings more, and a larger buffer would be allocated for each."""


class Link:
    """One connection that is kept alive."""

    def __init__(self, kubeconfig: Path) -> None:
        config = json.loads(kubeconfig.read_bytes())
        cluster, token = config["clusters"][0]["cluster"], config["users"][0]["user"]["token"]
        url = urllib.parse.urlsplit(cluster["server"])
        tls = ssl.create_default_context(cadata=base64.b64decode(cluster["certificate-authority-data"]).decode())
        self.socket = tls.wrap_socket(socket.create_connection((url.hostname, url.port)), server_hostname=url.hostname)
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._headers = (
            f"Host: {url.netloc}\r\nAuthorization: Bearer {token}\r\nUser-Agent: bench\r\nAccept: {JSON}\r\n"
        )
        self._parser = httptools.HttpResponseParser(self)
        self._chunks: list[bytes] = []
        self._complete = False

    def on_body(self, chunk: bytes) -> None:
        self._chunks.append(chunk)

    def on_message_complete(self) -> None:
        self._complete = True

    def send(self, method: str, path: str, body: Any = None, content_type: str = JSON) -> None:
        payload = b"" if body is None else orjson.dumps(body)
        head = f"{method} {path} HTTP/1.1\r\n{self._headers}Content-Type: {content_type}\r\n"
        self._complete = False
        self.socket.sendall(f"{head}Content-Length: {len(payload)}\r\n\r\n".encode() + payload)

    def receive(self) -> bytes:
        """As much of the body as one read brings."""
        data = self.socket.recv(TLS_RECORD_BYTES)
        assert data, "the server hung up"
        self._parser.feed_data(data)
        chunks, self._chunks = self._chunks, []
        return b"".join(chunks)

    def request(self, method: str, path: str, body: Any = None, content_type: str = JSON) -> bytes:
        self.send(method, path, body, content_type)
        parts = []
        while not self._complete:
            parts.append(self.receive())
        assert self._parser.get_status_code() < 300, b"".join(parts)
        return b"".join(parts)

    def get(self, path: str) -> Any:
        return orjson.loads(self.request("GET", path))

    def control(self, route: str, **body: Any) -> None:
        self.request("POST", f"/fakecp/v1/{route}", body or None)

    def settle(self) -> None:
        self.control("settle", timeoutSeconds=3600)
