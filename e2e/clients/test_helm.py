import json
import os
import subprocess

import pytest

from e2e import manifests

pytestmark = pytest.mark.needs("helm")


@pytest.fixture
def helm(fake_cluster, tmp_path):
    homes = {f"HELM_{what}_HOME": str(tmp_path / what) for what in ("CACHE", "CONFIG", "DATA")}
    environment = os.environ | homes | {"KUBECACHEDIR": str(tmp_path / "kube")}

    def run(*arguments):
        command = ["helm", f"--kubeconfig={fake_cluster.kubeconfig}", "--namespace=shop", *map(str, arguments)]
        done = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run


@pytest.fixture
def chart(tmp_path, widget_crd):
    widget = {"apiVersion": f"{widget_crd['spec']['group']}/v1", "kind": "Widget", "metadata": {"name": "a"}}
    files = {
        "Chart.yaml": "{apiVersion: v2, name: shop, version: 1.0.0}",
        "values.yaml": "{tag: 1, widget: true}",
        "crds/widgets.yaml": json.dumps(widget_crd),
        "templates/web.yaml": json.dumps(manifests.deployment("web", 2)).replace("app:1", "app:{{ .Values.tag }}"),
        "templates/widget.yaml": "{{ if .Values.widget }}" + json.dumps(widget) + "{{ end }}",
    }
    for name, text in files.items():
        (tmp_path / "chart" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "chart" / name).write_text(text)
    return tmp_path / "chart"


@pytest.mark.parametrize("side", ["--server-side=true", "--server-side=false"])
def test_a_release_is_installed_upgraded_rolled_back_and_uninstalled(fake_cluster, helm, chart, side):
    def state():
        fake_cluster.settle()
        images = [pod["spec"]["containers"][0]["image"] for pod in fake_cluster.list("pods", namespace="shop")]
        return images, len(fake_cluster.list("widgets", namespace="shop"))

    helm("install", "shop", chart, "--create-namespace", "--wait", "--timeout=60s", side)
    assert state() == (["app:1", "app:1"], 1)
    helm("upgrade", "shop", chart, "--set=tag=2,widget=false", "--wait", "--timeout=60s")
    assert state() == (["app:2", "app:2"], 0)
    helm("rollback", "shop")
    assert state() == (["app:1", "app:1"], 1)
    helm("uninstall", "shop")
    assert state() == ([], 0)
    assert fake_cluster.list("secrets", namespace="shop") == []
