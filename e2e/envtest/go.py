"""Run the tests of examples/go-operator."""

import os
import re
import subprocess
from pathlib import Path

MODULE = Path(__file__).parents[2] / "examples" / "go-operator"


def passed(*arguments, **environment):
    """The names of the tests, all of which must pass. `make vet` does the vetting."""
    command = ["go", "test", "-v", "-count=1", "-vet=off", "-ldflags=-s -w", *arguments]
    patient = {f"KUBEBUILDER_CONTROLPLANE_{step}_TIMEOUT": "2m" for step in ("START", "STOP")}
    done = subprocess.run(command, cwd=MODULE, env=os.environ | patient | environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return re.findall(r"^--- PASS: (\w+)", done.stdout, re.M)
