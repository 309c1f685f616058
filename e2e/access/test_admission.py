"""What the recorded scenarios cannot hold: cluster-wide defaults, plugins that are off by default, and the journal."""

import base64

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from kubernetes import client

import fakecp
from e2e import manifests
from e2e.users import refused

OTHER_PLUGINS = [
    "--enable-admission-plugins=AlwaysPullImages,OwnerReferencesPermissionEnforcement",
    "--disable-admission-plugins=DefaultTolerationSeconds,EventRateLimit",
]
REQUESTS = "/apis/certificates.k8s.io/v1/certificatesigningrequests"


def named(api_version, kind, name, annotations=None, **fields):
    metadata = {"name": name, "annotations": annotations or {}}
    return {"apiVersion": api_version, "kind": kind, "metadata": metadata} | fields


def limit_range(**limit):
    return named("v1", "LimitRange", "limits", spec={"limits": [{"type": "Container"} | limit]})


def allow(cluster, name, group, resource, *verbs, **rule):
    rules = [{"apiGroups": [group], "resources": [resource], "verbs": verbs} | rule]
    granted = {"roleRef": {"kind": "ClusterRole", "name": name}, "subjects": [{"kind": "User", "name": "dev"}]}
    rbac = "rbac.authorization.k8s.io/v1"
    cluster.apply([named(rbac, "ClusterRole", name, rules=rules), named(rbac, "ClusterRoleBinding", name, **granted)])


def forbidden(text):
    return pytest.raises(client.ApiException, match=f"(?s)403.*{text}")


def signing_request(organization):
    subject = x509.Name([x509.NameAttribute(x509.NameOID.ORGANIZATION_NAME, organization)])
    key = ec.generate_private_key(ec.SECP256R1())
    signed = x509.CertificateSigningRequestBuilder().subject_name(subject).sign(key, hashes.SHA256())
    text = base64.b64encode(signed.public_bytes(serialization.Encoding.PEM)).decode()
    spec = {"request": text, "signerName": "kubernetes.io/kube-apiserver-client", "usages": ["client auth"]}
    return {"metadata": {"name": "c"}, "spec": spec}


def admission_of(story):
    return [each for each in story["decisions"] if each["component"] == "admission"]


def test_the_story_of_a_pod_says_who_made_it_and_what_each_plugin_changed(fake_cluster):
    fake_cluster.apply([limit_range(default={"cpu": "1"}), manifests.deployment("web")])
    (pod,) = fake_cluster.list("pods")
    story = fake_cluster.why(pod["metadata"]["name"])
    (admitted,) = admission_of(story)
    changes = admitted["details"]["changes"]
    assert {plugin: sorted(change["path"] for change in made) for plugin, made in changes.items()} == {
        "LimitRanger": [
            "metadata.annotations",
            "spec.containers[0].resources.limits",
            "spec.containers[0].resources.requests",
        ],
        "ServiceAccount": [
            "spec.containers[0].volumeMounts",
            "spec.serviceAccount",
            "spec.serviceAccountName",
            "spec.volumes",
        ],
        "Priority": ["spec.preemptionPolicy", "spec.priority"],
        "DefaultTolerationSeconds": ["spec.tolerations"],
    }
    assert {"path": "spec.serviceAccountName", "to": "default"} in changes["ServiceAccount"]
    assert "system:serviceaccount:kube-system:replicaset-controller created it." in story["text"]


@pytest.mark.parametrize(
    ("plugin", "spec"), [("Priority", {"priority": 1}), ("RuntimeClass", {"overhead": {"cpu": "1"}})]
)
def test_the_story_of_a_refused_pod_names_the_plugin_of_either_phase(fake_cluster, plugin, spec):
    with refused(403):
        fake_cluster.apply(manifests.pod("web", **spec))
    story = fake_cluster.why("web")
    assert story["state"] == "Refused"
    assert [each["details"]["plugin"] for each in admission_of(story)] == [plugin]


def test_a_dry_run_leaves_no_story(fake_cluster):
    fake_cluster.request("POST", "/api/v1/namespaces/default/pods?dryRun=All", manifests.pod("web"))
    with refused(404):
        fake_cluster.why("web")


def test_the_audit_level_of_pod_security_goes_into_the_story(fake_cluster):
    labels = {"pod-security.kubernetes.io/audit": "baseline"}
    fake_cluster.patch("namespace/default", {"metadata": {"labels": labels}})
    fake_cluster.apply(manifests.pod("web", hostPID=True))
    assert 'would violate PodSecurity "baseline:latest": host namespaces' in fake_cluster.why("web")["text"]


def test_one_priority_class_is_the_default(fake_cluster):
    def default_class(name):
        return named("scheduling.k8s.io/v1", "PriorityClass", name, value=7, globalDefault=True)

    fake_cluster.apply([default_class("usual"), manifests.pod("web")])
    spec = fake_cluster.get("pod/web")["spec"]
    assert (spec["priorityClassName"], spec["priority"]) == ("usual", 7)
    with refused(403, "PriorityClass usual is already marked as default"):
        fake_cluster.apply(default_class("second"))


def test_a_claim_gets_the_newest_default_class_unless_it_asks_for_none(fake_cluster):
    def class_of_claim(name, **spec):
        spec |= {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}}
        return fake_cluster.apply(named("v1", "PersistentVolumeClaim", name, spec=spec))[0]["spec"]["storageClassName"]

    marked = {"storageclass.kubernetes.io/is-default-class": "true"}
    for name in ("older", "younger"):
        fake_cluster.clock.advance(seconds=2)
        fake_cluster.apply(named("storage.k8s.io/v1", "StorageClass", name, marked, provisioner="example.com/p"))
    assert class_of_claim("silent") == "younger"
    assert class_of_claim("classless", storageClassName="") == ""


def test_an_ingress_gets_the_default_class(fake_cluster):
    marked, networking = {"ingressclass.kubernetes.io/is-default-class": "true"}, "networking.k8s.io/v1"
    fake_cluster.apply(named(networking, "IngressClass", "usual", marked, spec={"controller": "example.com/c"}))
    fake_cluster.apply(named(networking, "Ingress", "web", spec={"rules": [{"host": "example.com"}]}))
    assert fake_cluster.get("ingress/web")["spec"]["ingressClassName"] == "usual"


def test_no_client_certificate_is_requested_for_the_masters(fake_cluster):
    with refused(403, "with system:masters group is not allowed"):
        fake_cluster.request("POST", REQUESTS, signing_request("system:masters"))


def test_approving_takes_a_right_on_the_signer(fake_cluster):
    fake_cluster.request("POST", REQUESTS, signing_request("team"))
    allow(fake_cluster, "approval", "certificates.k8s.io", "certificatesigningrequests/approval", "patch")
    approve = client.CertificatesV1Api(fake_cluster.client_as("dev")).patch_certificate_signing_request_approval
    approved = {"status": {"conditions": [{"type": "Approved", "status": "True"}]}}
    with forbidden("user not permitted to approve requests with signerName"):
        approve("c", approved)
    allow(fake_cluster, "signer", "certificates.k8s.io", "signers", "approve", resourceNames=["kubernetes.io/*"])
    assert approve("c", approved).status.conditions[0].type == "Approved"


@pytest.mark.fake_cluster(arguments=OTHER_PLUGINS)
def test_images_are_always_pulled_on_request(fake_cluster):
    fake_cluster.apply(manifests.pod("web"))
    (admitted,) = admission_of(fake_cluster.why("web"))
    change = {"path": "spec.containers[0].imagePullPolicy", "from": "IfNotPresent", "to": "Always"}
    assert admitted["details"]["changes"]["AlwaysPullImages"] == [change]
    assert fake_cluster.get("pod/web")["spec"]["containers"][0]["imagePullPolicy"] == "Always"


@pytest.mark.fake_cluster(arguments=OTHER_PLUGINS)
def test_blocking_an_owner_takes_a_right_on_its_finalizers_on_request(fake_cluster):
    (owner,) = fake_cluster.apply(manifests.deployment("web"))
    assert len(fake_cluster.list("pods")) == 1
    reference = {"apiVersion": "apps/v1", "kind": "Deployment", "name": "web", "uid": owner["metadata"]["uid"]}
    child = {"metadata": {"name": "child", "ownerReferences": [reference | {"blockOwnerDeletion": True}]}}
    allow(fake_cluster, "children", "", "configmaps", "create")
    create = client.CoreV1Api(fake_cluster.client_as("dev")).create_namespaced_config_map
    with forbidden("cannot set blockOwnerDeletion"):
        create("default", child)
    allow(fake_cluster, "owners", "apps", "deployments/finalizers", "update")
    assert create("default", child).metadata.owner_references[0].block_owner_deletion


@pytest.mark.fake_cluster(arguments=OTHER_PLUGINS)
def test_a_disabled_plugin_does_nothing(fake_cluster):
    (pod,) = fake_cluster.apply(manifests.pod("web"))
    assert "tolerations" not in pod["spec"]


@pytest.mark.parametrize("option", ["--enable-admission-plugins=EventRateLimit", "--disable-admission-plugins=Typo"])
def test_a_plugin_that_is_not_there_is_refused_by_name(option):
    with pytest.raises(fakecp.ClusterError, match=f"{option.partition('=')[2]}' is not implemented"):
        fakecp.Cluster(arguments=[option])
