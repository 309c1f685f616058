"""What keeps a pod from starting, going by its spec alone."""

import pytest

from e2e.kubelet.stage import container, container_status, mounting, state
from fakecp import ClusterError

SHA = "sha256:" + "a" * 64


def sysctl(name):
    return {"securityContext": {"sysctls": [{"name": name, "value": "1"}]}}


def waiting(pod):
    return container_status(pod)["state"]["waiting"]


@pytest.mark.parametrize(
    ("image", "cause"),
    [
        ("app:", "invalid reference format"),
        ("https://example.com/app", "invalid reference format"),
        ("example.com//app:1", "invalid reference format"),
        ("app:1.0+build", "invalid reference format"),
        ("App:1", "invalid reference format: repository name (library/App) must be lowercase"),
        (f"app@{SHA[:-1]}", "invalid checksum digest length"),
    ],
)
def test_an_image_name_that_cannot_be_parsed_is_not_pulled_until_it_is_corrected(node, image, cause):
    pod = node.run("p", container() | {"image": image})
    message = f'Failed to apply default image tag "{image}": couldn\'t parse image name "{image}": {cause}'
    assert waiting(pod) == {"reason": "InvalidImageName", "message": message}
    assert node.told("p", "InspectFailed") == [("Warning", message)]
    assert state(node.run("p", container() | {"image": "app:1"})) == "running"


def test_unusual_image_names_are_taken(node):
    images = ["Example.com:5000/a__b/c--d.e:V_1.0-x", f"localhost/app:1@{SHA}", "[::1]:5000/app", "a"]
    pod = node.run("p", *(container(f"c{index}") | {"image": image} for index, image in enumerate(images)))
    assert pod["status"]["phase"] == "Running"


def test_a_node_takes_the_safe_sysctls_and_those_that_it_allows(stage):
    stage.add_node({"allowedUnsafeSysctls": ["kernel.msg*"]})
    for index, name in enumerate(("net/ipv4/tcp_syncookies", "kernel.msgmax")):
        assert stage.run(f"p{index}", **sysctl(name))["status"]["phase"] == "Running"
    status = stage.run("unsafe", **sysctl("net.core.somaxconn"))["status"]
    assert (status["phase"], status["reason"]) == ("Failed", "SysctlForbidden")
    assert status["message"] == 'Pod was rejected: forbidden sysctl: "net.core.somaxconn" not allowlisted'
    with pytest.raises(ClusterError, match="not known to be namespaced"):
        stage.add_node({"allowedUnsafeSysctls": ["vm.max_map_count"]})


@pytest.mark.parametrize(
    ("value", "message"),
    [
        ("", "missing value for DIR"),
        ("/etc", "error SubPath `/etc` must not be an absolute path"),
        ("a/../..", "unable to provision SubPath `a/../..`: must not contain '..'"),
    ],
)
def test_a_sub_path_is_checked_once_it_is_expanded(node, value, message):
    mount = {"name": "v", "mountPath": "/v", "subPathExpr": "$(DIR)"}
    app = container() | {"env": [{"name": "DIR", "value": value}], "volumeMounts": [mount]}
    pod = node.run("p", app, volumes=[{"name": "v", "emptyDir": {}}])
    assert waiting(pod) == {"reason": "CreateContainerConfigError", "message": message}


@pytest.mark.parametrize(
    ("user", "words"), [("0", "image will run as root"), ("nginx", "non-numeric user (nginx)"), ("1000:0", None)]
)
def test_run_as_non_root_looks_at_the_images_user(node, user, words):
    pod = node.run("p", securityContext={"runAsNonRoot": True}, steer={"image-user": user})
    assert words in waiting(pod)["message"] if words else state(pod) == "running"


@pytest.mark.parametrize(
    ("volume", "words"),
    [
        ({"emptyDir": {"medium": "memory"}}, 'unknown storage medium "memory"'),
        ({"emptyDir": {"medium": "HugePages"}}, "there is no resource request for huge pages"),
        ({"csi": {"driver": "x.example.com"}}, 'mode "Ephemeral" not supported by driver x.example.com (no CSIDriver'),
        ({"gitRepo": {"repository": "r"}}, "git-repo volume plugin has been disabled"),
        ({"glusterfs": {"endpoints": "e", "path": "p"}}, "no volume plugin matched"),
    ],
)
def test_a_volume_that_no_node_could_mount_holds_up_only_a_pod_that_uses_it(node, volume, words):
    node.cluster.patch(
        "namespace/default", {"metadata": {"labels": {"pod-security.kubernetes.io/enforce": "privileged"}}}
    )
    assert state(node.run("p", mounting("v"), volumes=[{"name": "v"} | volume])) == "ContainerCreating"
    ((_, message),) = node.told("p", "FailedMount")
    assert words in message
    assert state(node.run("unused", volumes=[{"name": "v"} | volume])) == "running"


def test_a_staged_mount_error_lasts_until_it_is_removed(node):
    node.run("p", mounting("v"), volumes=[{"name": "v", "hostPath": {"path": "/x"}}], steer={"mount-error.v": "no"})
    assert node.told("p", "FailedMount") == [("Warning", 'MountVolume.SetUp failed for volume "v" : no')]
    assert state(node.steer("p", {"mount-error.v": None})) == "running"


def test_a_pod_waits_for_the_account_and_the_runtime_class_that_went_after_its_admission(stage):
    account = {"apiVersion": "v1", "kind": "ServiceAccount", "metadata": {"name": "app"}}
    stage.cluster.apply(account)
    stage.run("p", serviceAccountName="app", **stage.overhead(cpu="1m"))
    stage.cluster.delete("serviceaccount/app")
    stage.cluster.delete("runtimeclass/heavy")
    stage.add_node()
    assert stage.told("p", "FailedMount")[0][1].endswith('failed to fetch token: serviceaccounts "app" not found')
    stage.cluster.apply(account)
    absent = 'Failed to create pod sandbox: runtimeclass.node.k8s.io "heavy" not found'
    assert stage.told("p", "FailedCreatePodSandBox") == [("Warning", absent)]
    stage.overhead(cpu="1m")
    assert state(stage.pod("p")) == "running"


@pytest.mark.parametrize(("length", "expected"), [(36, "running"), (37, "ContainerCreating")])
def test_a_hostname_as_fqdn_may_have_64_characters(node, length, expected):
    assert state(node.run("p" * length, subdomain="s", setHostnameAsFQDN=True)) == expected


def test_a_pod_that_went_round_the_scheduler_waits_for_its_devices(node):
    assert state(node.run("p", resourceClaims=[{"name": "gpu", "resourceClaimName": "gpu"}])) == "ContainerCreating"
    head = {"apiVersion": "resource.k8s.io/v1", "kind": "ResourceClaim", "metadata": {"name": "gpu"}}
    node.cluster.apply(head | {"spec": {"devices": {}}})
    absent, unreserved = (message for _, message in node.told("p", "FailedPrepareDynamicResources"))
    assert absent.endswith('"gpu" not found')
    assert "is not allowed to use ResourceClaim gpu" in unreserved


def test_a_missing_pull_secret_is_only_worth_a_warning(node):
    assert state(node.run("p", imagePullSecrets=[{"name": "a"}, {"name": "b"}])) == "running"
    message = "Unable to retrieve some image pull secrets (a, b); attempting to pull the image may not succeed."
    assert node.told("p", "FailedToRetrieveImagePullSecret") == [("Warning", message)]


@pytest.mark.parametrize(("size", "expected"), [("1Gi", (137, "OOMKilled")), ("32Mi", "running")])
def test_an_empty_dir_in_memory_counts_as_memory_up_to_its_size(node, size, expected):
    app = mounting("v") | {"resources": {"limits": {"memory": "128Mi"}}}
    volume = {"name": "v", "emptyDir": {"medium": "Memory", "sizeLimit": size}}
    node.run("p", app, volumes=[volume], restartPolicy="Never", steer={"volume-usage.v": "65Mi"})
    node.wait(seconds=30)
    assert state(node.pod("p")) == expected
