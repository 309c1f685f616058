import json

import pytest

from e2e import manifests
from fakecp import ClusterError

pytestmark = pytest.mark.needs("kubectl")


@pytest.fixture
def feed(fake_cluster):
    return lambda obj, *arguments: fake_cluster.kubectl(*arguments, "-f", "-", stdin=json.dumps(obj))


def web(*variables):
    container = manifests.container() | {"env": [{"name": name, "value": "1"} for name in variables]}
    return manifests.deployment("web", containers=[container])


def variables(cluster):
    return [
        variable["name"] for variable in cluster.get("deploy/web")["spec"]["template"]["spec"]["containers"][0]["env"]
    ]


@pytest.mark.parametrize("side", ["--server-side=false", "--server-side=true"])
def test_apply_removes_what_it_set_and_keeps_what_others_added(fake_cluster, feed, side):
    feed(web("A", "B"), "apply", side)
    fake_cluster.kubectl("set", "env", "deploy/web", "THEIRS=1")
    feed(web("B", "C"), "apply", side)
    assert sorted(variables(fake_cluster)) == ["B", "C", "THEIRS"]


def test_server_side_apply_conflicts_with_scale_until_it_is_forced(fake_cluster, feed):
    feed(web("A"), "apply", "--server-side", "--field-manager=ci")
    assert fake_cluster.kubectl("scale", "deploy/web", "--replicas=3") == "deployment.apps/web scaled\n"
    with pytest.raises(ClusterError, match=r'conflict with "kubectl" with subresource "scale".*: \.spec\.replicas'):
        feed(web("A"), "apply", "--server-side", "--field-manager=ci")
    feed(web("A"), "apply", "--server-side", "--field-manager=ci", "--force-conflicts")
    assert fake_cluster.get("deploy/web")["spec"]["replicas"] == 1


def test_server_side_apply_takes_over_from_client_side_apply(fake_cluster, feed):
    feed(web("A", "B"), "apply")
    feed(web("B"), "apply", "--server-side")
    assert variables(fake_cluster) == ["B"]
    assert "kubectl-client-side-apply" not in json.dumps(fake_cluster.get("deploy/web")["metadata"]["managedFields"])


def test_apply_takes_a_list_and_prunes_what_it_leaves_out(fake_cluster, feed):
    fake_cluster.apply(manifests.namespace("shop"))
    for names in ("ab", "b"):
        items = [manifests.config_map(name) for name in names]
        pruning = ("--prune", "--all", "--prune-allowlist=core/v1/ConfigMap", "--namespace=shop")
        printed = feed({"apiVersion": "v1", "kind": "List", "items": items}, "apply", *pruning)
    assert printed.splitlines()[1:] == ["configmap/a pruned"]


def test_apply_refuses_a_misspelt_field_unless_told_not_to_validate(feed):
    misspelt = manifests.config_map("a") | {"date": {}}
    with pytest.raises(ClusterError, match='strict decoding error: unknown field "date"'):
        feed(misspelt, "apply")
    assert feed(misspelt, "apply", "--validate=false") == "configmap/a created\n"


@pytest.mark.needs("diff")
@pytest.mark.parametrize("side", ["--server-side=false", "--server-side=true"])
def test_diff_shows_a_change_without_making_it(fake_cluster, feed, side):
    feed(manifests.config_map("a", mode="old"), "apply", side)
    assert feed(manifests.config_map("a", mode="old"), "diff", side) == ""
    with pytest.raises(ClusterError, match=r"-  mode: old\n\+  mode: new"):
        feed(manifests.config_map("a", mode="new"), "diff", side)
    assert fake_cluster.get("cm/a")["data"] == {"mode": "old"}


def test_edit_sends_what_the_editor_changed(fake_cluster, monkeypatch):
    fake_cluster.apply(web("A"))
    monkeypatch.setenv("KUBE_EDITOR", "perl -pi -e s/app:1/app:2/")
    assert fake_cluster.kubectl("edit", "deploy/web") == "deployment.apps/web edited\n"
    assert fake_cluster.get("deploy/web")["spec"]["template"]["spec"]["containers"][0]["image"] == "app:2"


def test_explain_knows_built_in_fields(fake_cluster):
    words = " ".join(fake_cluster.kubectl("explain", "deployment.spec.strategy", "--recursive").split())
    assert "maxSurge <IntOrString>" in words
    assert "type <string> enum: Recreate, RollingUpdate" in words


def test_a_custom_resource_is_explained_applied_and_scaled(fake_cluster, feed, widget):
    assert "How many there are." in fake_cluster.kubectl("explain", "widgets.spec.size")
    feed(widget, "apply")
    fake_cluster.kubectl("scale", "wd/a", "--current-replicas=1", "--replicas=4")
    assert fake_cluster.kubectl("get", "wd/a", "--subresource=scale", "--no-headers").split()[:3] == ["a", "4", "0"]


def test_get_follows_pages_and_delete_follows_a_selector(fake_cluster):
    maps = [manifests.config_map(name) for name in "abcde"]
    for each in maps[:3]:
        each["metadata"]["labels"] = {"old": "yes"}
    fake_cluster.apply(maps)
    assert fake_cluster.kubectl("get", "cm", "-l", "old", "--chunk-size=1", "-o", "name").split() == [
        f"configmap/{name}" for name in "abc"
    ]
    fake_cluster.kubectl("delete", "cm", "-l", "old")
    assert {each["metadata"]["name"] for each in fake_cluster.list("cm")} & set("abcde") == {"d", "e"}


@pytest.mark.parametrize(
    "command",
    [
        "deployment a --image=app:1 --replicas=0 --port=80 -- sleep 1",
        "cronjob a --image=app:1 --schedule=@daily",
        "secret generic a --from-literal=k=é --from-literal=empty=",
        "quota a --hard=cpu=1500m,pods=0",
        "poddisruptionbudget a --selector=app=a --min-available=50%",
        "ingress a --rule=shop.example.com/*=web:80,tls=certificate",
        "priorityclass a --value=-5",
    ],
)
def test_an_object_sent_as_protobuf_is_the_one_that_its_json_gives(fake_cluster, command):
    def created(dry_run):
        return fake_cluster.kubectl("create", f"--dry-run={dry_run}", "-o", "json", *command.split())

    from_json = fake_cluster.kubectl("create", "--dry-run=server", "-o", "json", "-f", "-", stdin=created("client"))
    assert json.loads(created("server")) | {"metadata": None} == json.loads(from_json) | {"metadata": None}
