"""`fakecp bundle install`, and the controller behind it."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

import fakecp
from e2e.users import refused

pytestmark = pytest.mark.fake_cluster(preset="openshift")
SAMPLE = Path(__file__).with_name("bundle")
CSV_FILE, CSV = "manifests/widgets.clusterserviceversion.yaml", "csv/widgets.v1.0.0"
WIDGET = {"apiVersion": "example.com/v1", "kind": "Widget", "metadata": {"name": "w"}}


def install(cluster, *options, folder=SAMPLE):
    command = [sys.executable, "-m", "fakecp", "bundle", "install", folder, "--kubeconfig", cluster.kubeconfig]
    done = subprocess.run([*command, *options], capture_output=True, text=True)
    return done.returncode, done.stdout + done.stderr


@pytest.fixture
def edited(tmp_path):
    """A copy of the sample, with a function applied to its ClusterServiceVersion."""

    def copy(change):
        folder = shutil.copytree(SAMPLE, tmp_path / "bundle", dirs_exist_ok=True)
        csv = yaml.safe_load((folder / CSV_FILE).read_text())
        change(csv)
        (folder / CSV_FILE).write_bytes(b"\xef\xbb\xbf---\r\n" + yaml.safe_dump(csv).replace("\n", "\r\n").encode())
        return folder

    return copy


def pod_spec(csv):
    return csv["spec"]["install"]["spec"]["deployments"][0]["spec"]["template"]["spec"]


def may_list(cluster, home, namespace, resource="widgets", group="example.com"):
    access = {"verb": "list", "group": group, "resource": resource, "namespace": namespace}
    review = {"spec": {"user": f"system:serviceaccount:{home}:widget-operator", "resourceAttributes": access}}
    return cluster.request("POST", "/apis/authorization.k8s.io/v1/subjectaccessreviews", review)["status"]["allowed"]


def test_the_operator_runs_and_its_webhook_is_called_for_the_namespace_that_it_watches():
    program = f"example.com/widget-operator={sys.executable} {Path(__file__).with_name('widget_operator.py')}"
    with fakecp.Cluster(preset="sno", arguments=["--program", program]) as cluster:
        assert install(cluster, "--install-mode=SingleNamespace=shop") == (0, "widgets.v1.0.0 in widgets: Succeeded\n")
        with refused(400, 'admission webhook "vwidget.example.com" denied the request: watching shop'):
            cluster.apply(WIDGET, namespace="shop")
        cluster.apply(WIDGET)
        assert [may_list(cluster, "widgets", each) for each in ("widgets", "shop", "default")] == [True, True, False]
        assert may_list(cluster, "widgets", "", "nodes", "")


@pytest.mark.fake_cluster(preset="default")
def test_an_installation_is_kept_up_and_goes_with_its_csv(fake_cluster):
    home = {"namespace": "openshift-operators"}

    def everything():
        kinds = ("clusterroles", "clusterrolebindings", "rolebindings", "validatingwebhookconfigurations", "secrets")
        return {(kind, each["metadata"]["name"]) for kind in kinds for each in fake_cluster.list(kind, namespace=None)}

    before = everything()
    for _ in range(2):
        assert install(fake_cluster) == (0, "widgets.v1.0.0 in openshift-operators: Succeeded\n")
    assert may_list(fake_cluster, home["namespace"], "default")
    assert any("widgets" in rule["resources"] for rule in fake_cluster.get("clusterrole/edit")["rules"])
    installed, (first,) = everything(), fake_cluster.list("pods", **home)
    fake_cluster.delete("secret/widget-operator-service-cert", **home)
    (second,) = fake_cluster.list("pods", **home)
    assert second["metadata"]["annotations"]["olmcahash"] != first["metadata"]["annotations"]["olmcahash"]
    authority = fake_cluster.get("secret/widget-operator-service-cert", **home)["data"]["olmCAKey"]
    assert (
        fake_cluster.list("validatingwebhookconfigurations")[0]["webhooks"][0]["clientConfig"]["caBundle"] == authority
    )
    assert everything() == installed
    fake_cluster.delete(CSV, **home)
    assert everything() == before
    assert [each["metadata"]["name"] for each in fake_cluster.list("configmaps", **home)] == ["kube-root-ca.crt"]
    assert fake_cluster.list("widgets") == fake_cluster.list("pods", **home) == []


def test_a_pod_that_no_scc_allows_fails_the_installation(fake_cluster, edited):
    code, said = install(
        fake_cluster, folder=edited(lambda csv: pod_spec(csv).update(securityContext={"runAsUser": 65532}))
    )
    assert code == 1
    assert "runAsUser: Invalid value: 65532: must be in the ranges" in said
    fake_cluster.clock.advance(seconds=301)
    status = fake_cluster.get(CSV, namespace="openshift-operators")["status"]
    assert (status["phase"], status["message"]) == ("Failed", "install timeout")
    assert install(fake_cluster)[0] == 0


def test_a_missing_crd_keeps_it_pending(fake_cluster, edited):
    needed = [{"name": "gadgets.example.com", "version": "v1", "kind": "Gadget"}]
    code, said = install(
        fake_cluster, folder=edited(lambda csv: csv["spec"]["customresourcedefinitions"].update(required=needed))
    )
    assert (code, said.splitlines()[0]) == (1, "widgets.v1.0.0 in openshift-operators: Pending")
    assert "CustomResourceDefinition gadgets.example.com: CRD is not present" in said
    assert fake_cluster.list("deployments", namespace="openshift-operators") == []
    spec = fake_cluster.get("crd/widgets.example.com")["spec"] | {"names": {"plural": "gadgets", "kind": "Gadget"}}
    head = {"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition"}
    fake_cluster.apply(head | {"metadata": {"name": "gadgets.example.com"}, "spec": spec})
    assert fake_cluster.get(CSV, namespace="openshift-operators")["status"]["phase"] == "Succeeded"


def test_a_conversion_webhook_is_for_operators_of_all_namespaces_only(fake_cluster, edited):
    def converting(csv):
        csv["spec"]["webhookdefinitions"][0] |= {"type": "ConversionWebhook", "conversionCRDs": ["widgets.example.com"]}

    def conversion():
        return fake_cluster.get("crd/widgets.example.com")["spec"]["conversion"]

    code, said = install(fake_cluster, folder=edited(converting))
    assert code == 1
    assert "CSVs with conversion webhooks must support only AllNamespaces" in said
    only_all = {"spec": {"installModes": [{"type": "AllNamespaces", "supported": True}]}}
    fake_cluster.patch(CSV, only_all, namespace="openshift-operators")
    assert conversion()["webhook"]["clientConfig"]["service"]["name"] == "widget-operator-service"
    fake_cluster.delete(CSV, namespace="openshift-operators")
    assert conversion() == {"strategy": "None"}


def test_a_second_installation_may_not_upgrade_or_overlap_the_first(fake_cluster, edited):
    assert install(fake_cluster)[0] == 0
    code, said = install(fake_cluster, folder=edited(lambda csv: csv["metadata"].update(name="widgets.v2.0.0")))
    assert (code, said.partition(": delete")[0]) == (2, "fakecp: fakecp does not implement upgrades")
    code, said = install(fake_cluster, "--install-mode=OwnNamespace")
    assert code == 1
    assert "InterOperatorGroupOwnerConflict: intersecting operatorgroups provide the same apis" in said


@pytest.mark.parametrize(
    ("file", "text", "option", "message"),
    [
        ("manifests/index.json", '{"schema": "olm.package"}{"schema": "olm.channel"}', "-nx", "is a catalog"),
        ("manifests/more.yaml", "{apiVersion: v1, kind: Pod}", "-nx", "a Pod, which OLM does not take in a bundle"),
        ("metadata/dependencies.yaml", "dependencies: [{value: {packageName: gears}}]", "-nx", "depends on gears"),
        ("README", "", "--install-mode=MultiNamespace=a,b", "MultiNamespace InstallModeType not supported"),
    ],
)
def test_what_cannot_be_installed_is_refused_before_any_write(fake_cluster, edited, file, text, option, message):
    folder = edited(lambda csv: None)
    (folder / file).write_text(text)
    code, said = install(fake_cluster, option, folder=folder)
    assert code == 2
    assert message in said
    assert fake_cluster.list("operatorgroups", namespace=None) == []
