"""Write the file through which clients find the cluster."""

import base64
import json
from pathlib import Path

from fakecp.files import private_files


def write(path: Path, server: str, authority: str, token: str, namespace: str = "default") -> None:
    """JSON is YAML, so every client reads it."""
    trust = {"certificate-authority-data": base64.b64encode(authority.encode()).decode()} if authority else {}
    content = {
        "apiVersion": "v1",
        "kind": "Config",
        "current-context": "fakecp",
        "clusters": [{"name": "fakecp", "cluster": {"server": server} | trust}],
        "users": [{"name": "fakecp", "user": {"token": token}}],
        "contexts": [{"name": "fakecp", "context": {"cluster": "fakecp", "user": "fakecp", "namespace": namespace}}],
    }
    private_files.write(path, json.dumps(content, indent=2))
