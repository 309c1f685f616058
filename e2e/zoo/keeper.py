"""The zoo: operators with one bug each, their corrected twins, and the one scenario that all of them get."""

import functools
import subprocess
import sys
import tempfile
from pathlib import Path

from fakecp.testing import exploring

HERE = Path(__file__).parent
CLUSTER = {"preset": "kubernetes", "nodes": 0, "manifests": [HERE / "widgets.yaml"]}
TWIN = "none"
BUGS = {
    ("plain", "first-child-means-done"): "kill:create:secrets:1",
    ("plain", "finalizer-goes-first"): "kill:patch:widgets:2",
    ("plain", "never-retries"): "error:update:configmaps:1",
    ("plain", "no-finalizer"): "compact:delete:widgets:1",
    ("plain", "password-in-memory"): "down:patch:widgets:2",
    ("plain", "stamps-each-pass"): "undisturbed",
    ("plain", "no-owner-reference"): "check:deletion-leaves-nothing",
    ("plain", "watches-no-children"): "check:repairs-children",
    ("plain", "wipes-foreign-fields"): "check:keeps-others-fields",
    ("plain", "lacks-a-right"): "check:nothing-denied",
    ("kopf", "create-is-not-repeatable"): "kill:create:configmaps:1",
    ("kopf", "random-child-name"): "lost-reply:patch:configmaps:1",
    ("kopf", "cleans-up-on-the-event"): "compact:delete:widgets:1",
    ("kopf", "leaves-status-to-kopf"): "kill:patch:widgets:2",
    ("kopf", "trusts-kopf-to-go-on"): "lost-reply:patch:widgets:1",
    ("go", "counts-in-its-cache"): "lag:create:configmaps:1",
    ("go", "ignores-conflicts"): "conflict:update:widgets/status:2",
    ("go", "reports-before-it-works"): "kill:update:widgets/status:1",
}
"""Each with one of the runs that find it."""
CHECKS = {
    "plain": exploring.CHECKS,
    # kopf is about events: an operator on it repairs nothing unless it is written to.
    "kopf": ["restart-writes-nothing", "keeps-others-fields", "deletion-leaves-nothing"],
    "go": exploring.CHECKS,
}


def widget(name="a", text="hello"):
    spec = {"text": text, "workers": 1}
    return {"apiVersion": "example.com/v1", "kind": "Widget", "metadata": {"name": name}, "spec": spec}


def scenario(cluster):
    """It asserts nothing, and knows of no bug."""
    cluster.apply(widget())
    cluster.apply(widget(text="bye"))
    cluster.delete("widget/a")
    cluster.apply(widget("b"))


@functools.cache
def _built():
    folder = tempfile.TemporaryDirectory()
    subprocess.run(["go", "build", "-ldflags=-s -w", "-o", f"{folder.name}/zoo", "."], cwd=HERE / "go", check=True)
    return folder


def command(framework, bug=TWIN):
    if framework == "go":
        return [f"{_built().name}/zoo", bug]
    if framework == "kopf":
        # kopf imports the official client if it can, though this operator has no use for it.
        main = "import sys; sys.modules['kubernetes'] = None; import kopf.cli; kopf.cli.main()"
        kopf = [sys.executable, "-c", main, "run", "--standalone", "--all-namespaces", str(HERE / "on_kopf.py")]
        return ["env", f"BUG={bug}", *kopf]
    return [sys.executable, "-S", str(HERE / "plain.py"), bug]


def plain_after(code):
    """The command of the plain twin, with this code run before it."""
    script = f"import runpy, sys; {code}; sys.argv = {command('plain')[2:]!r}; runpy.run_path(sys.argv[0])"
    return [sys.executable, "-S", "-c", script]


def deployment(image, *arguments, replicas=1, **container):
    """For an operator that runs as the program of this image."""
    labels = {"app": "widgets"}
    containers = [{"name": "manager", "image": image, "args": list(arguments)} | container]
    template = {"metadata": {"labels": labels}, "spec": {"serviceAccountName": "widgets", "containers": containers}}
    spec = {"replicas": replicas, "selector": {"matchLabels": labels}, "template": template}
    return {"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "widgets"}, "spec": spec}


def start(cluster, framework, bug=TWIN, **options):
    return cluster.operator(command(framework, bug), service_account="default/widgets", **options)
