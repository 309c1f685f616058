"""Write the file through which clients find the cluster."""

import base64
import json
import os
import tempfile
from pathlib import Path

from fakecp.api.errors import UsageError


def write(path: Path, server: str, authority: str, token: str) -> None:
    """Atomically, and for its owner alone. JSON is YAML, so every client reads it."""
    cluster = {"server": server, "certificate-authority-data": base64.b64encode(authority.encode()).decode()}
    content = {
        "apiVersion": "v1",
        "kind": "Config",
        "current-context": "fakecp",
        "clusters": [{"name": "fakecp", "cluster": cluster}],
        "users": [{"name": "fakecp", "user": {"token": token}}],
        "contexts": [{"name": "fakecp", "context": {"cluster": "fakecp", "user": "fakecp", "namespace": "default"}}],
    }
    try:
        with tempfile.NamedTemporaryFile("w", dir=path.parent, delete=False) as draft:
            json.dump(content, draft, indent=2)
        os.replace(draft.name, path)
    except OSError as error:
        raise UsageError(f"cannot write the kubeconfig {path}: {error.strerror}") from None
