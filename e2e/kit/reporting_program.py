"""Stands in for an operator: it prints what it was given, and stays."""

import json
import os
import signal
import sys
from pathlib import Path

root = Path(os.environ["FAKECP_ROOT"])
files = {str(file.relative_to(root)): file.read_text() for file in root.rglob("*") if file.is_file()}
given = {"arguments": sys.argv[1:], "level": os.environ.get("LEVEL"), "kubeconfig": os.environ["KUBECONFIG"]}
print(json.dumps(given | {"files": files, "pid": os.getpid(), "environment": dict(os.environ)}))
if "--exit" in sys.argv:
    sys.exit(3)
signal.pause()
